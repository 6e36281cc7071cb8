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
  // OpenSSL does not announce it if it loads it later by itself, as a fallback.
  DefaultProvider(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core);
  ~DefaultProvider();
  DefaultProvider(const DefaultProvider&) = delete;
  DefaultProvider& operator=(const DefaultProvider&) = delete;

  // Whether it is loaded, and has the algorithm whose first name is `name`.
  bool has(int operation, std::string_view name) const {
    return is_loaded() && look_up(operation, name) != nullptr;
  }

  // These throw if it is not loaded, or lacks the algorithm.
  void* context() const;
  const OSSL_DISPATCH* functions(int operation, std::string_view name) const;

 private:
  static int on_load(const OSSL_CORE_HANDLE* provider, void* self) noexcept;
  bool is_loaded() const { return default_ != nullptr; }
  const OSSL_CORE_HANDLE* loaded() const;
  const OSSL_DISPATCH* look_up(int operation, std::string_view name) const;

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
