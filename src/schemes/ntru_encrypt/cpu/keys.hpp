// Keys on the CPU: from their bytes to the prepared operands of ring/mod2048/cpu_product.hpp.
#pragma once

#include "engines/algorithm.hpp"
#include "schemes/ntru_encrypt/cpu/sampling.hpp"

namespace ringmill::ntru_encrypt::inline RINGMILL_TARGET {

// An expanded public key is h as a prepared operand. An expanded secret key is that and then F,
// likewise.
size_t expanded_size(const Params& p, KeyKind kind);
void expand_key(const Params& p, KeyKind kind, uint8_t* expanded, Row key);

// Whether a secret key's F has a valid encoding and the right weights. The key must have passed
// secret_key_form. CT: leaks the answer.
bool has_valid_F(const Params& p, Row secret_key);

// Whether f h = 3g for a g that is not zero, with coefficients from -3 to 3. Key generation makes g
// ternary, but such a key decrypts too. Adding 3 to one coefficient of h adds 3F to g, which
// already passes that bound. A trial decryption would not do, since a key that is damaged so
// slightly still decrypts some messages. The key's F must be valid. CT: leaks the answer.
bool halves_agree(const Params& p, Row secret_key);

// These two go through `buffer`, so that they touch no byte past the packed element's end.
void unpack_element(Poly& out, const Params& p, const uint8_t* packed, Poly& buffer);
void pack_element(uint8_t* packed, const Params& p, const Poly& element, Poly& buffer);

// Gives each item's h and F as prepared operands. They come from the job's expanded keys if it has
// them. Otherwise they are prepared on demand, and kept while the following items have the same
// key. The keys must have passed the public checks of layout.hpp. A result is valid until the next
// call of the same function.
class KeyReader {
 public:
  KeyReader(const Params& p, KeyKind kind, const Job& job, CyclicRing& ring, Sampler& sampler,
            Scratch& scratch);

  const void* h(uint64_t item);

  // Clears `ok` if F is malformed.
  const void* F(uint64_t item, ct::Mask& ok);

 private:
  const Params& p_;
  const Job& job_;
  CyclicRing& ring_;
  Sampler& sampler_;
  size_t stride_, F_offset_;
  uint8_t* cache_ = nullptr;
  Poly* polys_ = nullptr;
  uint64_t h_number_ = kNoItem, F_number_ = kNoItem;
  ct::Mask F_ok_ = 0;
};

}  // namespace ringmill::ntru_encrypt::inline RINGMILL_TARGET
