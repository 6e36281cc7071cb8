#include "default_provider.hpp"

#include <string>

#include "dispatch.hpp"

namespace ringmill::provider {

DefaultProvider::DefaultProvider(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core)
    : handle_(handle),
      name_of_(OSSL_FUNC_provider_name(find(core, OSSL_FUNC_PROVIDER_NAME))),
      context_of_(
          OSSL_FUNC_provider_get0_provider_ctx(find(core, OSSL_FUNC_PROVIDER_GET0_PROVIDER_CTX))),
      dispatch_of_(OSSL_FUNC_provider_get0_dispatch(find(core, OSSL_FUNC_PROVIDER_GET0_DISPATCH))),
      hold_(OSSL_FUNC_provider_up_ref(find(core, OSSL_FUNC_PROVIDER_UP_REF))),
      release_(OSSL_FUNC_provider_free(find(core, OSSL_FUNC_PROVIDER_FREE))),
      unsubscribe_(OSSL_FUNC_provider_deregister_child_cb(
          find(core, OSSL_FUNC_PROVIDER_DEREGISTER_CHILD_CB))) {
  // OpenSSL calls on_load for each provider that is active now, and for each later one.
  const auto subscribe =
      OSSL_FUNC_provider_register_child_cb(find(core, OSSL_FUNC_PROVIDER_REGISTER_CHILD_CB));
  const auto on_unload = [](const OSSL_CORE_HANDLE*, void*) { return 1; };
  const auto on_properties = [](const char*, void*) { return 1; };
  if (subscribe(handle, on_load, on_unload, on_properties, this) <= 0)
    throw Error(ERR_R_INIT_FAIL, "OpenSSL did not list its providers");
}

DefaultProvider::~DefaultProvider() {
  unsubscribe_(handle_);
  if (is_loaded()) release_(default_, /*deactivate=*/0);
}

int DefaultProvider::on_load(const OSSL_CORE_HANDLE* provider, void* self) noexcept {
  auto& that = *static_cast<DefaultProvider*>(self);
  const OSSL_CORE_HANDLE* none = nullptr;
  if (std::string_view(that.name_of_(provider)) == "default" &&
      that.default_.compare_exchange_strong(none, provider)) {
    that.hold_(provider, /*activate=*/0);
  }
  return 1;
}

const OSSL_CORE_HANDLE* DefaultProvider::loaded() const {
  if (is_loaded()) return default_;
  throw Error(PROV_R_NOT_SUPPORTED, "this needs OpenSSL's default provider; activate that too");
}

void* DefaultProvider::context() const { return context_of_(loaded()); }

const OSSL_DISPATCH* DefaultProvider::look_up(int operation, std::string_view name) const {
  const auto query = OSSL_FUNC_provider_query_operation(
      find(dispatch_of_(loaded()), OSSL_FUNC_PROVIDER_QUERY_OPERATION));
  int no_cache = 0;
  const OSSL_ALGORITHM* each = query(context(), operation, &no_cache);
  for (; each != nullptr && each->algorithm_names != nullptr; ++each) {
    const std::string_view names = each->algorithm_names;
    if (names.substr(0, names.find(':')) == name) return each->implementation;
  }
  return nullptr;
}

const OSSL_DISPATCH* DefaultProvider::functions(int operation, std::string_view name) const {
  if (const OSSL_DISPATCH* table = look_up(operation, name)) return table;
  throw Error(PROV_R_NOT_SUPPORTED, "OpenSSL's default provider lacks " + std::string(name));
}

}  // namespace ringmill::provider
