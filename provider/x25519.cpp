#include "x25519.hpp"

#include "dispatch.hpp"
#include "params.hpp"

namespace ringmill::provider {
namespace {

void require(bool succeeded, int reason) {
  if (!succeeded) throw Error(reason, "X25519 failed in the default provider");
}

}  // namespace

X25519Key::X25519Key(const DefaultProvider& provider)
    : provider_(&provider), keymgmt_(provider.functions(OSSL_OP_KEYMGMT, "X25519")) {}

void X25519Key::own(void* key) {
  require(key != nullptr, PROV_R_KEY_SETUP_FAILED);
  key_.reset(key, OSSL_FUNC_keymgmt_free(find(keymgmt_, OSSL_FUNC_KEYMGMT_FREE)));
}

void X25519Key::import(int selection, const char* name, Bytes value) {
  own(OSSL_FUNC_keymgmt_new(find(keymgmt_, OSSL_FUNC_KEYMGMT_NEW))(provider_->context()));
  const OSSL_PARAM params[] = {bytes_param(name, value), kEnd};
  const auto import = OSSL_FUNC_keymgmt_import(find(keymgmt_, OSSL_FUNC_KEYMGMT_IMPORT));
  require(import(key_.get(), selection, params) > 0, PROV_R_INVALID_KEY);
}

X25519Key X25519Key::generate(const DefaultProvider& provider) {
  X25519Key key(provider);
  const auto start = OSSL_FUNC_keymgmt_gen_init(find(key.keymgmt_, OSSL_FUNC_KEYMGMT_GEN_INIT));
  const auto generate = OSSL_FUNC_keymgmt_gen(find(key.keymgmt_, OSSL_FUNC_KEYMGMT_GEN));
  const auto end = OSSL_FUNC_keymgmt_gen_cleanup(find(key.keymgmt_, OSSL_FUNC_KEYMGMT_GEN_CLEANUP));
  const std::unique_ptr<void, decltype(end)> generator(
      start(provider.context(), OSSL_KEYMGMT_SELECT_KEYPAIR, nullptr), end);
  require(generator != nullptr, PROV_R_FAILED_TO_GENERATE_KEY);
  key.own(generate(generator.get(), nullptr, nullptr));
  return key;
}

X25519Key X25519Key::from_public(const DefaultProvider& provider, Bytes point) {
  X25519Key key(provider);
  key.import(OSSL_KEYMGMT_SELECT_PUBLIC_KEY, OSSL_PKEY_PARAM_PUB_KEY, point);
  return key;
}

X25519Key X25519Key::from_secret(const DefaultProvider& provider, Bytes scalar) {
  X25519Key key(provider);
  key.import(OSSL_KEYMGMT_SELECT_KEYPAIR, OSSL_PKEY_PARAM_PRIV_KEY, scalar);
  return key;
}

void X25519Key::write(const char* name, Output value) const {
  OSSL_PARAM params[] = {bytes_param(name, value), kEnd};
  const auto get = OSSL_FUNC_keymgmt_get_params(find(keymgmt_, OSSL_FUNC_KEYMGMT_GET_PARAMS));
  require(get(key_.get(), params) > 0 && params[0].return_size == value.size(),
          PROV_R_FAILED_TO_GET_PARAMETER);
}

void X25519Key::derive(Output shared, Bytes peer) const {
  const OSSL_DISPATCH* table = provider_->functions(OSSL_OP_KEYEXCH, "X25519");
  const auto create = OSSL_FUNC_keyexch_newctx(find(table, OSSL_FUNC_KEYEXCH_NEWCTX));
  const auto start = OSSL_FUNC_keyexch_init(find(table, OSSL_FUNC_KEYEXCH_INIT));
  const auto set_peer = OSSL_FUNC_keyexch_set_peer(find(table, OSSL_FUNC_KEYEXCH_SET_PEER));
  const auto derive = OSSL_FUNC_keyexch_derive(find(table, OSSL_FUNC_KEYEXCH_DERIVE));
  const auto end = OSSL_FUNC_keyexch_freectx(find(table, OSSL_FUNC_KEYEXCH_FREECTX));

  const X25519Key peer_key = from_public(*provider_, peer);
  const std::unique_ptr<void, decltype(end)> exchange(create(provider_->context()), end);
  size_t size = 0;
  require(exchange != nullptr && start(exchange.get(), key_.get(), nullptr) > 0 &&
              set_peer(exchange.get(), peer_key.key_.get()) > 0 &&
              derive(exchange.get(), shared.data(), &size, shared.size()) > 0,
          PROV_R_FAILED_DURING_DERIVATION);
}

}  // namespace ringmill::provider
