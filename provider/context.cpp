#include "context.hpp"

namespace ringmill::provider {

Context::Context(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core)
    : errors_(handle, core), default_provider_(handle, core) {
  // OpenSSL asks for one item at a time, so the calling thread does the work, and CUDA never
  // starts.
  const ringmill_config config = {sizeof config, "cpu", /*simd=*/nullptr, /*threads=*/1, 0};
  for (size_t i = 0; i < kAlgorithms.size(); ++i) {
    ringmill_scheme* scheme = nullptr;
    check(ringmill_scheme_open(&scheme, kAlgorithms[i].scheme, &config), ERR_R_INIT_FAIL);
    schemes_[i].reset(scheme);
  }
}

}  // namespace ringmill::provider
