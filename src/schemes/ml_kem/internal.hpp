// The functions of ML-KEM that a larger scheme may call. ml_kem.hpp defines and explains them.
#pragma once

#include "schemes/ml_kem/keys.hpp"

namespace ringmill::ml_kem::inline RINGMILL_TARGET {

struct KeyGenOptions {
  // False if only ek is wanted, as when the caller keeps the seed for a secret key.
  bool writes_dk = true;

  // Optional: a word for each item, zero if the item has its key already. It still gets A_hat.
  RowSpan enabled = {};
};

void keygen_internal(Stages& stages, const DecapsKey& key, RowSlice d, KeyGenOptions options = {});
RowSlice encaps_internal(Stages& stages, RowSlice c, const EncapsKey& key, RowSlice m);
RowSlice decaps_internal(Stages& stages, const DecapsKey& key, RowSlice c);
void expand_encaps_key(Stages& stages, const EncapsKey& key);

}  // namespace ringmill::ml_kem::inline RINGMILL_TARGET
