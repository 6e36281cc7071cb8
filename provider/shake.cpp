#include "shake.hpp"

#include "dispatch.hpp"
#include "params.hpp"

namespace ringmill::provider {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw Error(ERR_R_INTERNAL_ERROR, "SHAKE256 failed in the default provider");
}

}  // namespace

Shake256::Shake256(const DefaultProvider& provider)
    : functions_(provider.functions(OSSL_OP_DIGEST, "SHAKE-256")) {
  own(OSSL_FUNC_digest_newctx(find(functions_, OSSL_FUNC_DIGEST_NEWCTX))(provider.context()));
  const unsigned size = sizeof(Digest);
  const OSSL_PARAM params[] = {integer_param(OSSL_DIGEST_PARAM_XOFLEN, &size), kEnd};
  require(OSSL_FUNC_digest_init(find(functions_, OSSL_FUNC_DIGEST_INIT))(state_.get(), params) > 0);
}

Shake256::Shake256(const Shake256& other) : functions_(other.functions_) {
  own(OSSL_FUNC_digest_dupctx(find(functions_, OSSL_FUNC_DIGEST_DUPCTX))(other.state_.get()));
}

void Shake256::own(void* state) {
  require(state != nullptr);
  state_ = {state, OSSL_FUNC_digest_freectx(find(functions_, OSSL_FUNC_DIGEST_FREECTX))};
}

void Shake256::update(Bytes piece) {
  const auto update = OSSL_FUNC_digest_update(find(functions_, OSSL_FUNC_DIGEST_UPDATE));
  require(update(state_.get(), piece.data(), piece.size()) > 0);
}

Shake256::Digest Shake256::digest() const {
  const auto finish = OSSL_FUNC_digest_final(find(functions_, OSSL_FUNC_DIGEST_FINAL));
  const Shake256 copy(*this);
  Digest digest;
  size_t size = 0;
  require(finish(copy.state_.get(), digest.data(), &size, digest.size()) > 0);
  return digest;
}

}  // namespace ringmill::provider
