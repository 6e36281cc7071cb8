// HPKE's choice of a KDF and an AEAD, and its sizes (RFC 9180, section 7).
#pragma once

#include "engines/algorithm.hpp"

namespace ringmill::hpke {

enum class Kdf : uint16_t { hkdf_sha256 = 1, hkdf_sha384 = 2, hkdf_sha512 = 3 };
enum class Aead : uint16_t { aes_128_gcm = 1, aes_256_gcm = 2, chacha20_poly1305 = 3 };

// The sizes of a nonce and a tag, which are the same for every AEAD, and the largest digest's.
constexpr uint32_t Nn = 12, Nt = 16, kMaxNh = 64;

constexpr uint64_t kMaxRecordSize = (uint64_t{1} << 36) - 32;  // AES-GCM's limit
constexpr uint64_t kMaxInfoSize = 1 << 24;                     // for the aad too

struct Suite {
  // To and from Job::variant.
  constexpr uint32_t variant() const { return std::bit_cast<uint32_t>(*this); }
  static constexpr Suite of(uint32_t variant) { return std::bit_cast<Suite>(variant); }

  // The sizes of a digest and of the AEAD's key.
  constexpr uint32_t Nh() const {
    return kdf == Kdf::hkdf_sha512 ? 64 : kdf == Kdf::hkdf_sha384 ? 48 : 32;
  }
  constexpr uint32_t Nk() const { return aead == Aead::aes_128_gcm ? 16 : 32; }

  Kdf kdf;
  Aead aead;
};

// The bytes that sealing adds to a record: enc and the tag.
constexpr uint32_t overhead(const Description& kem) { return kem.ciphertext_size + Nt; }

}  // namespace ringmill::hpke
