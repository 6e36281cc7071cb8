// ML-KEM and X25519MLKEM768, as provider-kem(7) and EVP_KEM-ML-KEM(7) describe them.
#include <algorithm>

#include "entry.hpp"
#include "key.hpp"
#include "operations.hpp"
#include "params.hpp"

namespace ringmill::provider {
namespace {

struct Kem {
  explicit Kem(const Scheme& scheme) : key(scheme) {}
  const ErrorQueue& errors() const { return key.errors(); }
  size_t shared_size() const { return key.sizes().shared_secret_size + key.x25519_size(); }

  Key key;
  SecretBytes coins;  // for the next encapsulation alone; empty unless they were given
};

constexpr OSSL_PARAM kSettable[] = {bytes_named(names::kKemCoins), kEnd};

void set_params(Kem& kem, const OSSL_PARAM* params) {
  const auto coins = read_bytes(params, names::kKemCoins);
  if (!coins || kem.key.is_hybrid()) return;
  require_size(names::kKemCoins, coins->size(), kem.key.sizes().coins_size,
               PROV_R_INVALID_SEED_LENGTH);
  kem.coins.assign(coins->begin(), coins->end());
}

template <bool kDecapsulates>
void start(Kem& kem, const Key* key, const OSSL_PARAM* params) {
  kem.key.start_with(key, kDecapsulates);
  kem.coins = SecretBytes();
  set_params(kem, params);
}

// A length holds the buffer's size at first, and then the output's. It may be null.
void require_buffer(const char* name, const uint8_t* buffer, const size_t* length, size_t size) {
  if (buffer == nullptr) throw Error(ERR_R_PASSED_NULL_PARAMETER, std::string(name) + ": is null");
  if (length != nullptr) require_room(name, *length, size);
}

void set_length(size_t* length, size_t size) {
  if (length != nullptr) *length = size;
}

// With no buffer for the ciphertext, this only gives the sizes. The caller gets the shared secret
// only once both halves of a hybrid have succeeded.
void encapsulate(Kem& kem, uint8_t* ciphertext, size_t* ciphertext_length, uint8_t* shared,
                 size_t* shared_length) {
  const Key& key = kem.key;
  const ringmill_algorithm& sizes = key.sizes();
  if (ciphertext != nullptr) {
    require_buffer("ciphertext", ciphertext, ciphertext_length, key.output_size());
    require_buffer("shared secret", shared, shared_length, kem.shared_size());
    const SecretBytes coins = std::exchange(kem.coins, SecretBytes());
    SecretBytes secret(kem.shared_size());
    check(ringmill_encapsulate(key.handle, ciphertext, sizes.ciphertext_size, secret.data(),
                               sizes.shared_secret_size, key.public_handle(),
                               coins.empty() ? nullptr : coins.data(), coins.size()),
          PROV_R_INVALID_KEY);
    if (key.is_hybrid()) {
      const auto ephemeral = X25519Key::generate(key.context->default_provider());
      ephemeral.write_public({ciphertext + sizes.ciphertext_size, kX25519Size});
      ephemeral.derive(Output(secret).last(kX25519Size), key.x25519_public());
    }
    std::ranges::copy(secret, shared);
  }
  set_length(ciphertext_length, key.output_size());
  set_length(shared_length, kem.shared_size());
}

// CT: an altered ML-KEM ciphertext gives another secret, and no error. Only a wrong size or an
// X25519 point of low order fails, and anyone can see those in the ciphertext.
void decapsulate(Kem& kem, uint8_t* shared, size_t* shared_length, const uint8_t* ciphertext,
                 size_t ciphertext_size) {
  const Key& key = kem.key;
  const ringmill_algorithm& sizes = key.sizes();
  if (shared != nullptr) {
    require_buffer("shared secret", shared, shared_length, kem.shared_size());
    require_size("ciphertext", ciphertext_size, key.output_size(), PROV_R_WRONG_CIPHERTEXT_SIZE);
    SecretBytes secret(kem.shared_size());
    check(ringmill_decapsulate(key.handle, secret.data(), sizes.shared_secret_size,
                               key.secret_handle(), ciphertext, sizes.ciphertext_size,
                               RINGMILL_REFUSE_REUSE),
          PROV_R_INVALID_DATA);
    if (key.is_hybrid()) {
      key.x25519_secret().derive(Output(secret).last(kX25519Size),
                                 {ciphertext + sizes.ciphertext_size, kX25519Size});
    }
    std::ranges::copy(secret, shared);
  }
  set_length(shared_length, kem.shared_size());
}

template <size_t kAlgorithm>
const OSSL_DISPATCH* functions() noexcept {
  constexpr Kind kKind = kAlgorithms[kAlgorithm].kind;
  constexpr const OSSL_PARAM* kParams = kKind == Kind::hybrid ? &kEnd : kSettable;
  if (kKind == Kind::ml_dsa) return nullptr;
  static const OSSL_DISPATCH table[] = {
      entry<create<Kem, kAlgorithm>>(OSSL_FUNC_KEM_NEWCTX),
      entry<duplicate<Kem>>(OSSL_FUNC_KEM_DUPCTX),
      plain_entry(OSSL_FUNC_KEM_FREECTX, destroy<Kem>),
      entry<set_params>(OSSL_FUNC_KEM_SET_CTX_PARAMS),
      plain_entry(OSSL_FUNC_KEM_SETTABLE_CTX_PARAMS, operation_params<kParams>),
      entry<start<false>>(OSSL_FUNC_KEM_ENCAPSULATE_INIT),
      entry<encapsulate>(OSSL_FUNC_KEM_ENCAPSULATE),
      entry<start<true>>(OSSL_FUNC_KEM_DECAPSULATE_INIT),
      entry<decapsulate>(OSSL_FUNC_KEM_DECAPSULATE),
      {}};
  return table;
}

}  // namespace

const OSSL_ALGORITHM* kems() noexcept {
  static const auto list = list_algorithms([](auto index) { return functions<index>(); });
  return list.data();
}

}  // namespace ringmill::provider
