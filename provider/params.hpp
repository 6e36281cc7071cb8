// Reads and writes arrays of OSSL_PARAM, as libcrypto's OSSL_PARAM_get and _set functions would.
#pragma once

#include <optional>

#include "bytes.hpp"
#include "openssl.hpp"

namespace ringmill::provider {

// An array may be null, and may hold names that nobody asks for. A wrong type throws.

std::optional<Bytes> read_bytes(const OSSL_PARAM* params, const char* name);

// Reads an integer as whether it is nonzero.
std::optional<bool> read_flag(const OSSL_PARAM* params, const char* name);

bool is_requested(const OSSL_PARAM* params, const char* name);

// These answer a request, if there is one. A request with no buffer gets only the size.
void write_bytes(OSSL_PARAM* params, const char* name, Bytes value);
void write_text(OSSL_PARAM* params, const char* name, const char* value);
void write_integer(OSSL_PARAM* params, const char* name, uint32_t value);

// These make an element that points to a value, for OpenSSL to read.
OSSL_PARAM bytes_param(const char* name, Bytes value);
OSSL_PARAM text_param(const char* name, const char* value);
OSSL_PARAM integer_param(const char* name, const int* value);
OSSL_PARAM integer_param(const char* name, const unsigned* value);

// These make an element of a list that describes parameters.
constexpr OSSL_PARAM bytes_named(const char* name) {
  return OSSL_PARAM_octet_string(name, nullptr, 0);
}
constexpr OSSL_PARAM text_named(const char* name) {
  return OSSL_PARAM_utf8_string(name, nullptr, 0);
}
constexpr OSSL_PARAM integer_named(const char* name) { return OSSL_PARAM_int(name, nullptr); }

constexpr OSSL_PARAM kEnd = {};

}  // namespace ringmill::provider
