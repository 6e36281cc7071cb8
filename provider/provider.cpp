// The module's entry point, and the functions of provider-base(7). docs/openssl.md is its manual.
#include <cstdio>
#include <string>
#include <utility>

#include "dispatch.hpp"
#include "entry.hpp"
#include "operations.hpp"
#include "params.hpp"

namespace ringmill::provider {
namespace {

// An older OpenSSL can neither read these keys from files nor sign with them in TLS.
void require_recent_openssl(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core) {
  const char* version = "unknown";
  OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_CORE_VERSION, &version, 0), kEnd};
  OSSL_FUNC_core_get_params(find(core, OSSL_FUNC_CORE_GET_PARAMS))(handle, params);
  int major = 0, minor = 0;
  if (std::sscanf(version, "%d.%d", &major, &minor) != 2 ||
      std::pair(major, minor) < std::pair(3, 5)) {
    throw Error(PROV_R_NOT_SUPPORTED,
                std::string("ringmill needs OpenSSL 3.5 or later, and this is ") + version);
  }
}

constexpr OSSL_PARAM kGettable[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, nullptr, 0),
                                    OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, nullptr, 0),
                                    OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, nullptr, 0),
                                    integer_named(OSSL_PROV_PARAM_STATUS), kEnd};

void get_params(const Context& context, OSSL_PARAM* params) {
  write_text(params, OSSL_PROV_PARAM_NAME, "ringmill");
  write_text(params, OSSL_PROV_PARAM_VERSION, ringmill_version());
  write_text(params, OSSL_PROV_PARAM_BUILDINFO, ringmill_scheme_target(context.scheme(0).handle));
  write_integer(params, OSSL_PROV_PARAM_STATUS, 1);
}

const OSSL_ALGORITHM* query_operation(const Context& context, int operation, int* no_cache) {
  static_assert(kAlgorithms[0].kind == Kind::hybrid);
  *no_cache = 0;
  if (operation == OSSL_OP_SIGNATURE) return signatures();
  if (operation != OSSL_OP_KEYMGMT && operation != OSSL_OP_KEM) return nullptr;
  const OSSL_ALGORITHM* list = operation == OSSL_OP_KEM ? kems() : key_managers();
  return context.offers_hybrid() ? list : list + 1;
}

const OSSL_DISPATCH kFunctions[] = {
    plain_entry(OSSL_FUNC_PROVIDER_TEARDOWN, destroy<Context>),
    plain_entry(OSSL_FUNC_PROVIDER_GETTABLE_PARAMS, object_params<kGettable>),
    entry<get_params>(OSSL_FUNC_PROVIDER_GET_PARAMS),
    entry<query_operation>(OSSL_FUNC_PROVIDER_QUERY_OPERATION),
    entry<get_capabilities>(OSSL_FUNC_PROVIDER_GET_CAPABILITIES),
    {}};

}  // namespace
}  // namespace ringmill::provider

extern "C" [[gnu::visibility("default")]] int OSSL_provider_init(const OSSL_CORE_HANDLE* handle,
                                                                 const OSSL_DISPATCH* in,
                                                                 const OSSL_DISPATCH** out,
                                                                 void** provctx) {
  using namespace ringmill::provider;
  std::optional<ErrorQueue> errors;
  try {
    errors.emplace(handle, in);
    require_recent_openssl(handle, in);
    *provctx = new Context(handle, in);
    *out = kFunctions;
    return 1;
  } catch (...) {
    if (errors) errors->add_current_exception();
    return 0;
  }
}
