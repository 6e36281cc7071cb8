// Key management, as provider-keymgmt(7) describes it. The default provider reads and writes key
// files, and OpenSSL moves keys between the two providers by import and export.
#include "entry.hpp"
#include "key.hpp"
#include "operations.hpp"
#include "params.hpp"

namespace ringmill::provider {
namespace {

constexpr int kPublic = OSSL_KEYMGMT_SELECT_PUBLIC_KEY, kSecret = OSSL_KEYMGMT_SELECT_PRIVATE_KEY;

bool selects(int selection, int parts) { return (selection & parts) != 0; }

// ---- Generation

struct Generator : Scheme {
  Generator(const Scheme& scheme, int selection) : Scheme(scheme), selection(selection) {}
  int selection;
  std::optional<SecretBytes> seed;
};

constexpr OSSL_PARAM kGeneratorParams[] = {bytes_named(names::kSeed),
                                           text_named(OSSL_PKEY_PARAM_PROPERTIES), kEnd};
constexpr OSSL_PARAM kHybridGeneratorParams[] = {text_named(OSSL_PKEY_PARAM_PROPERTIES), kEnd};

void set_generator_params(Generator& generator, const OSSL_PARAM* params) {
  const auto seed = read_bytes(params, names::kSeed);
  if (!seed || generator.is_hybrid()) return;
  require_size("seed", seed->size(), generator.sizes().seed_size, PROV_R_INVALID_SEED_LENGTH);
  generator.seed.emplace(seed->begin(), seed->end());
}

template <size_t kAlgorithm>
Generator* start_generator(Context& context, int selection, const OSSL_PARAM* params) {
  auto generator = std::make_unique<Generator>(context.scheme(kAlgorithm), selection);
  set_generator_params(*generator, params);
  return generator.release();
}

// A TLS server asks for "parameters" alone, and then sets the client's share in that empty key.
// As in the default provider, an ML-KEM seed serves one key, and an ML-DSA seed stays.
Key* generate(Generator& generator, OSSL_CALLBACK*, void*) {
  if (!selects(generator.selection, kPublic | kSecret)) return new Key(generator);
  Key* key = new Key(Key::generate(generator, generator.seed));
  if (generator.algorithm->kind != Kind::ml_dsa) generator.seed.reset();
  return key;
}

// ---- Questions about a key

bool has(const Key& key, int selection) {
  if (selects(selection, kSecret)) return key.has_secret();
  return key.has_public() || !selects(selection, kPublic);
}

// A key was checked in full when it was imported.
bool validate(const Key& key, int selection, int /*check_type*/) { return has(key, selection); }

// A secret key determines its public key, so the public keys decide unless they are not selected.
bool match(const Key& key, const Key* other, int selection) {
  if (other == nullptr || key.algorithm != other->algorithm) return false;
  if (!selects(selection, kPublic | kSecret)) return true;
  if (selects(selection, kPublic))
    return key.has_public() && other->has_public() && key.public_key() == other->public_key();
  return key.has_secret() && other->has_secret() &&
         equal_secrets(key.secret_key(), other->secret_key());
}

Key* copy(const Key& key, int selection) {
  if (selects(selection, kSecret)) return new Key(key);
  if (selects(selection, kPublic)) return new Key(key.without_secret());
  return new Key(static_cast<const Scheme&>(key));
}

// ---- Import and export

constexpr OSSL_PARAM kEncodings[] = {bytes_named(names::kSeed),
                                     bytes_named(OSSL_PKEY_PARAM_PRIV_KEY),
                                     bytes_named(OSSL_PKEY_PARAM_PUB_KEY), kEnd};

template <Kind kKind>
const OSSL_PARAM* encodings(int selection) noexcept {
  if (!selects(selection, kPublic | kSecret)) return nullptr;
  return kKind == Kind::hybrid ? kEncodings + 1 : kEncodings;  // a hybrid key has no seed
}

void fill(Key& key, const Encodings& encodings) {
  if (key.has_public()) throw Error(PROV_R_INVALID_STATE, "a key cannot change once it is set");
  key = Key::import(key, encodings);
}

// As in the default provider, an empty encoding counts as absent.
std::optional<Bytes> read_encoding(const OSSL_PARAM* params, const char* name) {
  const auto encoding = read_bytes(params, name);
  return encoding && !encoding->empty() ? encoding : std::nullopt;
}

void import(Key& key, int selection, const OSSL_PARAM* params) {
  if (!selects(selection, kPublic | kSecret))
    throw Error(PROV_R_MISSING_KEY, "these keys have no domain parameters to import");
  Encodings given;
  given.public_key = read_encoding(params, OSSL_PKEY_PARAM_PUB_KEY);
  if (selects(selection, kSecret)) {
    given.secret_key = read_encoding(params, OSSL_PKEY_PARAM_PRIV_KEY);
    if (!key.is_hybrid()) given.seed = read_encoding(params, names::kSeed);
  }
  fill(key, given);
}

int export_key(const Key& key, int selection, OSSL_CALLBACK* callback, void* argument) {
  if (!selects(selection, kPublic | kSecret)) return 0;
  const std::vector<uint8_t> public_key = key.public_key();
  SecretBytes seed, secret_key;
  OSSL_PARAM params[std::size(kEncodings)] = {};
  OSSL_PARAM* next = params;
  if (selects(selection, kSecret) && key.has_secret()) {
    if (key.has_seed()) *next++ = bytes_param(names::kSeed, seed = key.seed());
    *next++ = bytes_param(OSSL_PKEY_PARAM_PRIV_KEY, secret_key = key.secret_key());
  }
  if (selects(selection, kPublic)) *next = bytes_param(OSSL_PKEY_PARAM_PUB_KEY, public_key);
  return callback(params, argument);
}

// ---- Parameters

// Those of every key, and then those of its kind.
template <class... More>
constexpr auto gettable(More... more) {
  return std::array{integer_named(OSSL_PKEY_PARAM_BITS),
                    integer_named(OSSL_PKEY_PARAM_SECURITY_BITS),
                    integer_named(OSSL_PKEY_PARAM_MAX_SIZE),
                    integer_named(names::kSecurityCategory),
                    bytes_named(OSSL_PKEY_PARAM_PRIV_KEY),
                    bytes_named(OSSL_PKEY_PARAM_PUB_KEY),
                    more...,
                    kEnd};
}
constexpr OSSL_PARAM kShare = bytes_named(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY);
constexpr auto kMlDsaGettable =
    gettable(bytes_named(names::kSeed), text_named(OSSL_PKEY_PARAM_MANDATORY_DIGEST));
constexpr auto kMlKemGettable =
    gettable(bytes_named(names::kSeed), kShare, integer_named(names::kRecipientType),
             bytes_named(names::kRecipientKdf));
constexpr auto kHybridGettable = gettable(kShare);

template <Kind kKind>
const OSSL_PARAM* gettable_params(void*) noexcept {
  if (kKind == Kind::ml_dsa) return kMlDsaGettable.data();
  return kKind == Kind::ml_kem ? kMlKemGettable.data() : kHybridGettable.data();
}

// CMS sends to an ML-KEM key by a KEMRecipientInfo, and derives its key with HKDF-SHA256.
void write_cms_params(OSSL_PARAM* params) {
  constexpr int kKemRecipient = 5;  // CMS_RECIPINFO_KEM
  // The AlgorithmIdentifier of 1.2.840.113549.1.9.16.3.28, in DER.
  constexpr uint8_t kHkdfSha256[] = {0x30, 0x0d, 0x06, 0x0b, 0x2a, 0x86, 0x48, 0x86,
                                     0xf7, 0x0d, 0x01, 0x09, 0x10, 0x03, 0x1c};
  write_integer(params, names::kRecipientType, kKemRecipient);
  write_bytes(params, names::kRecipientKdf, kHkdfSha256);
}

void get_params(const Key& key, OSSL_PARAM* params) {
  const Algorithm& algorithm = *key.algorithm;
  const bool signs = algorithm.kind == Kind::ml_dsa;
  write_integer(params, OSSL_PKEY_PARAM_BITS,
                signs ? 8 * key.sizes().public_key_size : algorithm.number);
  write_integer(params, OSSL_PKEY_PARAM_SECURITY_BITS, security_bits(algorithm));
  write_integer(params, OSSL_PKEY_PARAM_MAX_SIZE, key.output_size());
  write_integer(params, names::kSecurityCategory, algorithm.category);
  if (signs) write_text(params, OSSL_PKEY_PARAM_MANDATORY_DIGEST, "");  // which means none
  if (algorithm.kind == Kind::ml_kem) write_cms_params(params);

  if (is_requested(params, OSSL_PKEY_PARAM_PUB_KEY) && key.has_public())
    write_bytes(params, OSSL_PKEY_PARAM_PUB_KEY, key.public_key());
  if (is_requested(params, kShare.key) && key.has_public() && !signs)
    write_bytes(params, kShare.key, key.public_key());
  if (is_requested(params, OSSL_PKEY_PARAM_PRIV_KEY) && key.has_secret())
    write_bytes(params, OSSL_PKEY_PARAM_PRIV_KEY, key.secret_key());
  if (is_requested(params, names::kSeed) && key.has_seed())
    write_bytes(params, names::kSeed, key.seed());
}

constexpr OSSL_PARAM kSettable[] = {kShare, kEnd};

void set_params(Key& key, const OSSL_PARAM* params) {
  Encodings given;
  given.public_key = read_bytes(params, kShare.key);
  if (!given.public_key) return;
  require_size("share", given.public_key->size(), key.sizes().public_key_size + key.x25519_size(),
               PROV_R_INVALID_KEY);
  fill(key, given);
}

template <size_t kAlgorithm>
const OSSL_DISPATCH* functions() noexcept {
  constexpr Kind kKind = kAlgorithms[kAlgorithm].kind;
  constexpr const OSSL_PARAM* kForGenerator =
      kKind == Kind::hybrid ? kHybridGeneratorParams : kGeneratorParams;
  static const OSSL_DISPATCH table[] = {
      entry<create<Key, kAlgorithm>>(OSSL_FUNC_KEYMGMT_NEW),
      entry<copy>(OSSL_FUNC_KEYMGMT_DUP),
      plain_entry(OSSL_FUNC_KEYMGMT_FREE, destroy<Key>),
      entry<start_generator<kAlgorithm>>(OSSL_FUNC_KEYMGMT_GEN_INIT),
      entry<set_generator_params>(OSSL_FUNC_KEYMGMT_GEN_SET_PARAMS),
      plain_entry(OSSL_FUNC_KEYMGMT_GEN_SETTABLE_PARAMS, operation_params<kForGenerator>),
      entry<generate>(OSSL_FUNC_KEYMGMT_GEN),
      plain_entry(OSSL_FUNC_KEYMGMT_GEN_CLEANUP, destroy<Generator>),
      entry<has>(OSSL_FUNC_KEYMGMT_HAS),
      entry<validate>(OSSL_FUNC_KEYMGMT_VALIDATE),
      entry<match>(OSSL_FUNC_KEYMGMT_MATCH),
      entry<import>(OSSL_FUNC_KEYMGMT_IMPORT),
      plain_entry(OSSL_FUNC_KEYMGMT_IMPORT_TYPES, encodings<kKind>),
      entry<export_key>(OSSL_FUNC_KEYMGMT_EXPORT),
      plain_entry(OSSL_FUNC_KEYMGMT_EXPORT_TYPES, encodings<kKind>),
      entry<get_params>(OSSL_FUNC_KEYMGMT_GET_PARAMS),
      plain_entry(OSSL_FUNC_KEYMGMT_GETTABLE_PARAMS, gettable_params<kKind>),
      // Nothing can be set in an ML-DSA key, so its table ends here.
      kKind == Kind::ml_dsa ? OSSL_DISPATCH{} : entry<set_params>(OSSL_FUNC_KEYMGMT_SET_PARAMS),
      plain_entry(OSSL_FUNC_KEYMGMT_SETTABLE_PARAMS, object_params<kSettable>),
      {}};
  return table;
}

}  // namespace

const OSSL_ALGORITHM* key_managers() noexcept {
  static const auto list = list_algorithms([](auto index) { return functions<index>(); });
  return list.data();
}

}  // namespace ringmill::provider
