// ML-DSA, as provider-signature(7) and EVP_SIGNATURE-ML-DSA(7) describe it.
#include "entry.hpp"
#include "key.hpp"
#include "mu.hpp"
#include "operations.hpp"
#include "params.hpp"

namespace ringmill::provider {
namespace {

struct Signer {
  explicit Signer(const Scheme& scheme) : key(scheme) {}
  const ErrorQueue& errors() const { return key.errors(); }

  Key key;
  std::vector<uint8_t> context;
  SecretBytes coins;  // empty unless they were given
  bool is_deterministic = false;
  bool encodes_message = true;
  bool takes_mu = false;
  std::optional<MuStream> stream;  // from the first piece of a message on
  std::vector<uint8_t> signature;  // for verify_message_final
};

// ---- Parameters

constexpr OSSL_PARAM kSettable[] = {bytes_named(names::kContext),
                                    bytes_named(names::kSigningCoins),
                                    integer_named(names::kDeterministic),
                                    integer_named(names::kMessageEncoding),
                                    integer_named(names::kMu),
                                    bytes_named(names::kSignature),
                                    kEnd};

void set_params(Signer& signer, const OSSL_PARAM* params) {
  const ringmill_algorithm& sizes = signer.key.sizes();
  const auto context = read_bytes(params, names::kContext);
  const auto encodes = read_flag(params, names::kMessageEncoding);
  const auto takes_mu = read_flag(params, names::kMu);
  if (signer.stream && (context || encodes || takes_mu))
    throw Error(PROV_R_INVALID_STATE, "set the context and the encoding before the message starts");
  if (context) {
    if (context->size() > sizes.max_context_size)
      throw Error(PROV_R_LENGTH_TOO_LARGE, "context-string: expected at most 255 bytes");
    signer.context.assign(context->begin(), context->end());
  }
  if (const auto coins = read_bytes(params, names::kSigningCoins)) {
    require_size(names::kSigningCoins, coins->size(), sizes.coins_size, PROV_R_INVALID_SEED_LENGTH);
    signer.coins.assign(coins->begin(), coins->end());
  }
  if (const auto signature = read_bytes(params, names::kSignature))
    signer.signature.assign(signature->begin(), signature->end());
  signer.is_deterministic =
      read_flag(params, names::kDeterministic).value_or(signer.is_deterministic);
  signer.encodes_message = encodes.value_or(signer.encodes_message);
  signer.takes_mu = takes_mu.value_or(signer.takes_mu);
}

constexpr OSSL_PARAM kGettable[] = {bytes_named(OSSL_SIGNATURE_PARAM_ALGORITHM_ID), kEnd};

void get_params(const Signer& signer, OSSL_PARAM* params) {
  // The AlgorithmIdentifier of 2.16.840.1.101.3.4.3.arc, in DER.
  const auto arc = static_cast<uint8_t>(signer.key.algorithm->number);
  const uint8_t identifier[] = {0x30, 0x0b, 0x06, 0x09, 0x60, 0x86, 0x48,
                                0x01, 0x65, 0x03, 0x04, 0x03, arc};
  write_bytes(params, OSSL_SIGNATURE_PARAM_ALGORITHM_ID, identifier);
}

// ---- Starting

template <size_t kAlgorithm>
Signer* create_signer(Context& context, const char* /*properties*/) {
  return create<Signer, kAlgorithm>(context);
}

// Signing may start with a public key, since EVP_PKEY_digestsign_supports_digest starts it only to
// ask a question.
void start(Signer& signer, const Key* key, const OSSL_PARAM* params) {
  signer.key.start_with(key, /*needs_secret=*/false);
  signer.stream.reset();
  signer.signature.clear();
  signer.takes_mu = false;
  set_params(signer, params);
}

void start_digest(Signer& signer, const char* digest, const Key* key, const OSSL_PARAM* params) {
  if (digest != nullptr && digest[0] != '\0')
    throw Error(PROV_R_INVALID_DIGEST, "ML-DSA hashes the message itself, so name no digest");
  start(signer, key, params);
}

// ---- Messages

MuStream start_stream(const Signer& signer) {
  if (signer.takes_mu) throw Error(PROV_R_INVALID_STATE, "mu must be given in one call");
  return {signer.key, signer.encodes_message ? std::optional<Bytes>(signer.context) : std::nullopt};
}

void update(Signer& signer, const uint8_t* piece, size_t size) {
  if (!signer.stream) signer.stream.emplace(start_stream(signer));
  signer.stream->update({piece, size});
}

// What the C ABI signs or verifies: a message with its context, or mu.
class Message {
 public:
  // The message is the pieces so far.
  explicit Message(const Signer& signer) {
    set_mu(signer.stream ? signer.stream->finish() : start_stream(signer).finish());
  }

  Message(const Signer& signer, Bytes whole) : bytes(whole) {
    if (signer.stream)
      throw Error(PROV_R_INVALID_STATE, "a message in pieces needs the final call");
    if (signer.takes_mu) {
      require_size("mu", whole.size(), RINGMILL_MU_SIZE, PROV_R_BAD_LENGTH);
      framing.external_mu = 1;
    } else if (signer.encodes_message) {
      framing.context = signer.context.data();
      framing.context_size = signer.context.size();
    } else {
      MuStream stream = start_stream(signer);
      stream.update(whole);
      set_mu(stream.finish());
    }
  }

  Message(const Message&) = delete;

  Bytes bytes;
  ringmill_framing framing = {sizeof framing, nullptr, 0, nullptr, nullptr, 0};

 private:
  void set_mu(const MuStream::Mu& mu) {
    bytes = mu_ = mu;
    framing.external_mu = 1;
  }

  MuStream::Mu mu_{};
};

// ---- Signing and verifying

// `whole` is the message, unless that came in pieces. With no buffer, this only gives the size.
template <class... Whole>
void sign_message(Signer& signer, uint8_t* signature, size_t* size, size_t room, Whole... whole) {
  if (size == nullptr) throw Error(ERR_R_PASSED_NULL_PARAMETER, "the signature's length is null");
  const Key& key = signer.key;
  if (signature != nullptr) {
    require_room("signature", room, key.output_size());
    const Message message(signer, whole...);
    const bool has_coins = !signer.coins.empty();
    const auto mode =
        signer.is_deterministic && !has_coins ? RINGMILL_DETERMINISTIC : RINGMILL_HEDGED;
    check(ringmill_sign_framed(key.handle, signature, key.output_size(), key.secret_handle(),
                               message.bytes.data(), message.bytes.size(), &message.framing, mode,
                               has_coins ? signer.coins.data() : nullptr, signer.coins.size()),
          PROV_R_FAILED_TO_SIGN);
  }
  *size = key.output_size();
}

// As in the default provider, an invalid signature gives 0, and no error of the provider's own.
bool is_valid(const Key& key, Bytes signature, const Message& message) {
  if (signature.size() != key.output_size()) return false;
  const ringmill_status status =
      ringmill_verify_framed(key.handle, key.public_handle(), signature.data(), signature.size(),
                             message.bytes.data(), message.bytes.size(), &message.framing);
  if (status == RINGMILL_REJECTED) return false;
  check(status, PROV_R_INVALID_DATA);
  return true;
}

void sign(Signer& signer, uint8_t* signature, size_t* size, size_t room, const uint8_t* message,
          size_t message_size) {
  sign_message(signer, signature, size, room, Bytes(message, message_size));
}

void sign_pieces(Signer& signer, uint8_t* signature, size_t* size, size_t room) {
  sign_message(signer, signature, size, room);
}

bool verify(Signer& signer, const uint8_t* signature, size_t size, const uint8_t* message,
            size_t message_size) {
  return is_valid(signer.key, {signature, size}, Message(signer, {message, message_size}));
}

bool verify_pieces(Signer& signer, const uint8_t* signature, size_t size) {
  return is_valid(signer.key, {signature, size}, Message(signer));
}

bool verify_pieces_by_param(Signer& signer) {
  return is_valid(signer.key, signer.signature, Message(signer));
}

template <size_t kAlgorithm>
const OSSL_DISPATCH* functions() noexcept {
  if (kAlgorithms[kAlgorithm].kind != Kind::ml_dsa) return nullptr;
  static const OSSL_DISPATCH table[] = {
      entry<create_signer<kAlgorithm>>(OSSL_FUNC_SIGNATURE_NEWCTX),
      entry<duplicate<Signer>>(OSSL_FUNC_SIGNATURE_DUPCTX),
      plain_entry(OSSL_FUNC_SIGNATURE_FREECTX, destroy<Signer>),
      entry<set_params>(OSSL_FUNC_SIGNATURE_SET_CTX_PARAMS),
      plain_entry(OSSL_FUNC_SIGNATURE_SETTABLE_CTX_PARAMS, operation_params<kSettable>),
      entry<get_params>(OSSL_FUNC_SIGNATURE_GET_CTX_PARAMS),
      plain_entry(OSSL_FUNC_SIGNATURE_GETTABLE_CTX_PARAMS, operation_params<kGettable>),

      entry<start>(OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT),
      entry<sign>(OSSL_FUNC_SIGNATURE_SIGN),
      entry<update>(OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_UPDATE),
      entry<sign_pieces>(OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_FINAL),
      entry<start>(OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT),
      entry<verify>(OSSL_FUNC_SIGNATURE_VERIFY),
      entry<update>(OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_UPDATE),
      entry<verify_pieces_by_param>(OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_FINAL),

      entry<start_digest>(OSSL_FUNC_SIGNATURE_DIGEST_SIGN_INIT),
      entry<sign>(OSSL_FUNC_SIGNATURE_DIGEST_SIGN),
      entry<update>(OSSL_FUNC_SIGNATURE_DIGEST_SIGN_UPDATE),
      entry<sign_pieces>(OSSL_FUNC_SIGNATURE_DIGEST_SIGN_FINAL),
      entry<start_digest>(OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_INIT),
      entry<verify>(OSSL_FUNC_SIGNATURE_DIGEST_VERIFY),
      entry<update>(OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_UPDATE),
      entry<verify_pieces>(OSSL_FUNC_SIGNATURE_DIGEST_VERIFY_FINAL),
      {}};
  return table;
}

}  // namespace

const OSSL_ALGORITHM* signatures() noexcept {
  static const auto list = list_algorithms([](auto index) { return functions<index>(); });
  return list.data();
}

}  // namespace ringmill::provider
