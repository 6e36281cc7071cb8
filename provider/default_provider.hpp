// Reaches OpenSSL's default provider, for the two primitives that ringmill's C ABI lacks: X25519
// and bare SHAKE256. Calling its dispatch tables needs no symbol of libcrypto.
#pragma once

#include <atomic>
#include <string_view>

#include "openssl.hpp"

namespace ringmill::provider {

class DefaultProvider {
 public:
  // The default provider may be loaded before or after this one. It is then held until the end.
  DefaultProvider(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core);
  ~DefaultProvider();
  DefaultProvider(const DefaultProvider&) = delete;
  DefaultProvider& operator=(const DefaultProvider&) = delete;

  bool is_loaded() const { return default_ != nullptr; }

  // These throw if it is not loaded. `name` is the algorithm's first name.
  void* context() const;
  const OSSL_DISPATCH* functions(int operation, std::string_view name) const;

 private:
  static int on_load(const OSSL_CORE_HANDLE* provider, void* self) noexcept;
  const OSSL_CORE_HANDLE* loaded() const;

  const OSSL_CORE_HANDLE* handle_;
  OSSL_FUNC_provider_name_fn* name_of_;
  OSSL_FUNC_provider_get0_provider_ctx_fn* context_of_;
  OSSL_FUNC_provider_get0_dispatch_fn* dispatch_of_;
  OSSL_FUNC_provider_up_ref_fn* hold_;
  OSSL_FUNC_provider_free_fn* release_;
  OSSL_FUNC_provider_deregister_child_cb_fn* unsubscribe_;
  std::atomic<const OSSL_CORE_HANDLE*> default_ = nullptr;
};

}  // namespace ringmill::provider
