// OpenSSL's headers for providers. The module takes only types and constants from them, and links
// no libcrypto, so that one build serves every OpenSSL from 3.5 on.
#pragma once

#include <openssl/core.h>
#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/params.h>
#include <openssl/prov_ssl.h>
#include <openssl/proverr.h>

// Headers from 3.0 on will do. They may lack these constants, whose values are part of the ABI.
#ifndef OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT 27
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_UPDATE 28
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_FINAL 29
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT 30
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_UPDATE 31
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_FINAL 32
#endif
#ifndef PROV_R_WRONG_CIPHERTEXT_SIZE
#define PROV_R_WRONG_CIPHERTEXT_SIZE 251
#endif

// The names of parameters that are newer than OpenSSL 3.0.
namespace ringmill::provider::names {

constexpr char kSeed[] = "seed";
constexpr char kSecurityCategory[] = "security-category";
constexpr char kRecipientType[] = "ri-type";
constexpr char kRecipientKdf[] = "kemri-kdf-alg";
constexpr char kKemCoins[] = "ikme";
constexpr char kContext[] = "context-string";
constexpr char kSigningCoins[] = "test-entropy";
constexpr char kDeterministic[] = "deterministic";
constexpr char kMessageEncoding[] = "message-encoding";
constexpr char kMu[] = "mu";
constexpr char kSignature[] = "signature";

}  // namespace ringmill::provider::names
