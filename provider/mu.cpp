#include "mu.hpp"

namespace ringmill::provider {

MuStream::MuStream(const Key& key, std::optional<Bytes> context) : scheme_(key.handle) {
  if (context) {
    check(
        ringmill_mu_start(scheme_, &state_, key.public_handle(), context->data(), context->size()),
        PROV_R_INVALID_DATA);
    return;
  }
  // mu = H(tr || M'), where tr = H(pk).
  Shake256 tr(key.context->default_provider());
  tr.update(key.public_key());
  of_encoded_.emplace(key.context->default_provider()).update(tr.digest());
}

void MuStream::update(Bytes piece) {
  if (of_encoded_) return of_encoded_->update(piece);
  check(ringmill_mu_update(scheme_, &state_, piece.data(), piece.size()), PROV_R_INVALID_DATA);
}

MuStream::Mu MuStream::finish() const {
  if (of_encoded_) return of_encoded_->digest();
  Mu mu;
  check(ringmill_mu_finish(scheme_, mu.data(), mu.size(), &state_), PROV_R_INVALID_DATA);
  return mu;
}

}  // namespace ringmill::provider
