// This follows the standards over the library's portable primitives, one item at a time.
#include "derived_secrets.hpp"

#include <algorithm>

#include "curve25519/ladder.hpp"
#include "curve25519/powers.hpp"
#include "symmetric/aes_gcm.hpp"
#include "symmetric/chacha20_poly1305.hpp"
#include "symmetric/hmac.hpp"
#include "symmetric/shake_stream.hpp"

namespace trust {
namespace {

using namespace ringmill;
using namespace ringmill::portable;
using View = std::span<const uint8_t>;

constexpr size_t kPointSize = 32;
constexpr ItemRange kOneItem = {0, 1};

template <class T>
Bytes bytes_of(const T& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  return {first, first + sizeof value};
}

Bytes joined(std::initializer_list<Bytes> parts) {
  Bytes all;
  for (const Bytes& part : parts) std::ranges::copy(part, std::back_inserter(all));
  return all;
}

// ---- X-Wing.

bool has_x_wing_keys(const Workload& w) { return w.name.ends_with("X-Wing"); }

// d || z || sk_X.
Bytes expanded_seed(View seed) {
  Bytes expanded(3 * kPointSize);
  ShakeStream shake = {};
  shake.absorb(Target::portable, seed.data(), seed.size());
  shake.squeeze(Target::portable, expanded.data(), expanded.size());
  return expanded;
}

// X25519 of the last 32 bytes of each argument.
Bytes x25519(View ends_with_scalar, View ends_with_point) {
  using namespace curve25519;
  Bytes scalar(ends_with_scalar.end() - kPointSize, ends_with_scalar.end()), result;
  Words u;
  for (int i = 0; i < 8; ++i)
    u.of[i] = Limb{} + load<uint32_t>(&ends_with_point.last(kPointSize)[4 * i]);
  const Fraction f = ladder<TenLimbs>({{scalar.data()}, kOneItem}, decode(u));
  const auto quotient = TenLimbs::from(f.x) * inverse(TenLimbs::from(f.z));
  for (const Limb word : encode(TenLimbs::to_reduced(quotient)).of)
    result = joined({result, bytes_of(static_cast<uint32_t>(word[0]))});
  return result;
}

// ---- HPKE (RFC 9180, sections 4 and 5.1).

Bytes text(std::string_view letters) { return {letters.begin(), letters.end()}; }
Bytes two_bytes(size_t n) { return {static_cast<uint8_t>(n >> 8), static_cast<uint8_t>(n)}; }

class KeySchedule {
 public:
  KeySchedule(const Workload& w, size_t item) : suite_(w.suite) {
    const size_t kem_id = has_x_wing_keys(w)        ? 0x647a
                          : w.name.ends_with("512") ? 0x40
                          : w.name.ends_with("768") ? 0x41
                                                    : 0x42;
    prefix_ = joined(
        {text("HPKE-v1HPKE"), two_bytes(kem_id), two_bytes(suite_.kdf), two_bytes(suite_.aead)});
    const Bytes context =
        joined({{0}, extract({}, "psk_id_hash", {}), extract({}, "info_hash", w.info->bytes)});
    const View shared_secret = w.shared_secrets->row(item);
    secret = extract({shared_secret.begin(), shared_secret.end()}, "secret", {});
    key = expand("key", context, suite_.aead == RINGMILL_AES_128_GCM ? 16 : 32);
    nonce = expand("base_nonce", context, 12);
  }

  template <class Cipher>
  typename Cipher::Key expanded_key() const {
    typename Cipher::Key expanded = {};
    Cipher::expand(expanded, reinterpret_cast<const uint32_t*>(key.data()), key.size(),
                   reinterpret_cast<const uint32_t*>(nonce.data()));
    return expanded;
  }

  Bytes secret, key, nonce;

 private:
  Bytes hmac(Bytes salt, Bytes message) const {
    Bytes out(16 + 16 * suite_.kdf);
    const hmac::Hmac call = {.out = {{out.data()}, static_cast<uint32_t>(out.size())},
                             .key = {{salt.data()}, static_cast<uint32_t>(salt.size())},
                             .first = Rows::dense(message.data(), message.size())};
    suite_.kdf == RINGMILL_HKDF_SHA256 ? hmac::compute<Lanes32>(call, kOneItem)
                                       : hmac::compute<Lanes64>(call, kOneItem);
    return out;
  }

  Bytes extract(const Bytes& salt, std::string_view label, const Bytes& ikm) const {
    return hmac(salt, joined({prefix_, text(label), ikm}));
  }

  Bytes expand(std::string_view label, const Bytes& context, size_t size) const {
    Bytes block = hmac(secret, joined({two_bytes(size), prefix_, text(label), context, {1}}));
    block.resize(size);
    return block;
  }

  ringmill_suite suite_;
  Bytes prefix_;
};

// The round keys of FIPS 197, as the processor's AES instructions take them.
Bytes plain_round_keys(aes::RoundKeys bitsliced) {
  Bytes all;
  for (uint32_t round = 0; round <= bitsliced.rounds; ++round) {
    auto& words = bitsliced.keys[round].words;
    aes::transpose_bits(words);
    for (int column = 0; column < 4; ++column) all = joined({all, bytes_of(words[2 * column])});
  }
  return all;
}

template <class Cipher>
Bytes first_block_decrypted(const KeySchedule& schedule, View ciphertext) {
  Bytes block(aead::kBlockSize);
  Cipher::apply(schedule.expanded_key<Cipher>(), 0, block.data(), ciphertext.data(), block.size());
  return block;
}

}  // namespace

std::vector<Bytes> derived_secrets(const Workload& w) {
  std::vector<Bytes> all;
  if (has_x_wing_keys(w)) {
    const size_t keys = w.seeds->batch.count;
    for (size_t i = 0; i < keys; ++i) all.push_back(expanded_seed(w.seeds->row(i)));
    for (size_t i = 0; i < w.coins->batch.count; ++i)
      all.push_back(x25519(w.coins->row(i), w.public_keys->row(i % keys)));
  }
  for (size_t i = 0; w.info != nullptr && i < w.setup.count; ++i) {
    const KeySchedule schedule(w, i);
    all.insert(all.end(), {schedule.secret, schedule.key, schedule.nonce});
    if (w.suite.aead == RINGMILL_CHACHA20_POLY1305) {
      all.push_back(bytes_of(schedule.expanded_key<aead::ChaCha20Poly1305>()));
    } else {
      const aead::AesGcm::Key key = schedule.expanded_key<aead::AesGcm>();
      all.insert(all.end(),
                 {bytes_of(key), plain_round_keys(key.cipher), bytes_of(key.point.block())});
    }
  }
  return all;
}

void check_derived_secrets(const Workload& w) {
  if (has_x_wing_keys(w)) {
    Bytes base_point(kPointSize);
    base_point[0] = 9;
    expect(std::ranges::equal(x25519(expanded_seed(w.seeds->row(0)), base_point),
                              w.public_keys->row(0).last(kPointSize)),
           w.name + " has the X25519 scalar that is searched for");
  }
  if (w.records == nullptr) return;
  const KeySchedule schedule(w, 0);
  const View ciphertext =
      w.ciphertexts->row(0).subspan(ringmill_scheme_algorithm(w.scheme)->ciphertext_size);
  const Bytes block = w.suite.aead == RINGMILL_CHACHA20_POLY1305
                          ? first_block_decrypted<aead::ChaCha20Poly1305>(schedule, ciphertext)
                          : first_block_decrypted<aead::AesGcm>(schedule, ciphertext);
  expect(std::ranges::equal(block, w.records->row(0).first(block.size())),
         w.name + " has the AEAD key that is searched for");
}

}  // namespace trust
