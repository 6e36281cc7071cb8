// The TLS groups and signature algorithms, as provider-base(7) describes them. libssl may drop one
// unless the provider that manages its keys announces it, so every algorithm is listed here.
#include <strings.h>

#include <string>

#include "operations.hpp"
#include "params.hpp"

namespace ringmill::provider {
namespace {

// TLS 1.3 and later, and no DTLS.
constexpr int kMinTls = TLS1_3_VERSION, kAnyVersion = 0, kNever = -1;

int announce_group(const Algorithm& algorithm, OSSL_CALLBACK* callback, void* argument) {
  const unsigned bits = security_bits(algorithm), is_kem = 1;
  const OSSL_PARAM params[] = {text_param("tls-group-name", algorithm.tls_name),
                               text_param("tls-group-name-internal", ""),
                               text_param("tls-group-alg", algorithm.name),
                               integer_param("tls-group-id", &algorithm.tls_code),
                               integer_param("tls-group-sec-bits", &bits),
                               integer_param("tls-group-is-kem", &is_kem),
                               integer_param("tls-min-tls", &kMinTls),
                               integer_param("tls-max-tls", &kAnyVersion),
                               integer_param("tls-min-dtls", &kNever),
                               integer_param("tls-max-dtls", &kNever),
                               kEnd};
  return callback(params, argument);
}

int announce_signature(const Algorithm& algorithm, OSSL_CALLBACK* callback, void* argument) {
  const unsigned bits = security_bits(algorithm);
  const std::string oid = "2.16.840.1.101.3.4.3." + std::to_string(algorithm.number);
  const OSSL_PARAM params[] = {text_param("tls-sigalg-iana-name", algorithm.tls_name),
                               text_param("tls-sigalg-name", algorithm.name),
                               text_param("tls-sigalg-oid", oid.c_str()),
                               integer_param("tls-sigalg-code-point", &algorithm.tls_code),
                               integer_param("tls-sigalg-sec-bits", &bits),
                               integer_param("tls-min-tls", &kMinTls),
                               integer_param("tls-max-tls", &kAnyVersion),
                               integer_param("tls-min-dtls", &kNever),
                               integer_param("tls-max-dtls", &kNever),
                               kEnd};
  return callback(params, argument);
}

}  // namespace

// An unknown capability has no entries, which is not an error.
int get_capabilities(const Context& context, const char* capability, OSSL_CALLBACK* callback,
                     void* argument) {
  const bool groups = strcasecmp(capability, "TLS-GROUP") == 0;
  const bool signatures = strcasecmp(capability, "TLS-SIGALG") == 0;
  for (const Algorithm& algorithm : kAlgorithms) {
    if (algorithm.kind == Kind::hybrid && !context.offers_hybrid()) continue;
    const bool signs = algorithm.kind == Kind::ml_dsa;
    if (groups && !signs && announce_group(algorithm, callback, argument) == 0) return 0;
    if (signatures && signs && announce_signature(algorithm, callback, argument) == 0) return 0;
  }
  return 1;
}

}  // namespace ringmill::provider
