#include "params.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "errors.hpp"

namespace ringmill::provider {
namespace {

template <class Param>
Param* locate(Param* params, const char* name) {
  for (; params != nullptr && params->key != nullptr; ++params) {
    if (std::strcmp(params->key, name) == 0) return params;
  }
  return nullptr;
}

void require_type(bool is_right, const char* name, const char* type) {
  if (!is_right)
    throw Error(ERR_R_PASSED_INVALID_ARGUMENT, std::string(name) + ": expected " + type);
}

bool is_integer(const OSSL_PARAM& param) {
  return param.data_type == OSSL_PARAM_INTEGER || param.data_type == OSSL_PARAM_UNSIGNED_INTEGER;
}

Bytes bytes_of(const OSSL_PARAM& param) {
  if (param.data == nullptr && param.data_size != 0)
    throw Error(ERR_R_PASSED_NULL_PARAMETER, std::string(param.key) + ": got a size but no data");
  return {static_cast<const uint8_t*>(param.data), param.data_size};
}

void copy_to(OSSL_PARAM& param, const void* value, size_t size) {
  param.return_size = size;
  if (param.data == nullptr) return;
  require_room(param.key, param.data_size, size);
  std::memcpy(param.data, value, size);
}

}  // namespace

std::optional<Bytes> read_bytes(const OSSL_PARAM* params, const char* name) {
  const OSSL_PARAM* param = locate(params, name);
  if (param == nullptr) return std::nullopt;
  require_type(param->data_type == OSSL_PARAM_OCTET_STRING, name, "an octet string");
  return bytes_of(*param);
}

std::optional<bool> read_flag(const OSSL_PARAM* params, const char* name) {
  const OSSL_PARAM* param = locate(params, name);
  if (param == nullptr) return std::nullopt;
  require_type(is_integer(*param), name, "an integer");
  const Bytes value = bytes_of(*param);
  return std::any_of(value.begin(), value.end(), [](uint8_t byte) { return byte != 0; });
}

bool is_requested(const OSSL_PARAM* params, const char* name) {
  return locate(params, name) != nullptr;
}

void write_bytes(OSSL_PARAM* params, const char* name, Bytes value) {
  OSSL_PARAM* param = locate(params, name);
  if (param == nullptr) return;
  require_type(param->data_type == OSSL_PARAM_OCTET_STRING, name, "an octet string");
  copy_to(*param, value.data(), value.size());
}

void write_text(OSSL_PARAM* params, const char* name, const char* value) {
  OSSL_PARAM* param = locate(params, name);
  if (param == nullptr) return;
  const size_t size = std::strlen(value);
  if (param->data_type == OSSL_PARAM_UTF8_PTR) {
    if (param->data != nullptr) *static_cast<const char**>(param->data) = value;
  } else {
    require_type(param->data_type == OSSL_PARAM_UTF8_STRING, name, "a string");
    copy_to(*param, value, param->data_size > size ? size + 1 : size);  // a zero ends it if it fits
  }
  param->return_size = size;
}

// An integer has the size of its buffer, and the machine's byte order.
void write_integer(OSSL_PARAM* params, const char* name, uint32_t value) {
  OSSL_PARAM* param = locate(params, name);
  if (param == nullptr) return;
  require_type(is_integer(*param), name, "an integer");
  param->return_size = param->data == nullptr ? sizeof(int) : param->data_size;
  if (param->data == nullptr) return;
  const size_t bits = std::bit_width(value) + (param->data_type == OSSL_PARAM_INTEGER ? 1 : 0);
  require_room(name, param->data_size, (bits + 7) / 8);
  const Output bytes(static_cast<uint8_t*>(param->data), param->data_size);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(value), value >>= 8;
  if constexpr (std::endian::native == std::endian::big) std::reverse(bytes.begin(), bytes.end());
}

OSSL_PARAM bytes_param(const char* name, Bytes value) {
  return OSSL_PARAM_octet_string(name, const_cast<uint8_t*>(value.data()), value.size());
}

OSSL_PARAM text_param(const char* name, const char* value) {
  return OSSL_PARAM_utf8_string(name, const_cast<char*>(value), std::strlen(value));
}

OSSL_PARAM integer_param(const char* name, const int* value) {
  return OSSL_PARAM_int(name, const_cast<int*>(value));
}

OSSL_PARAM integer_param(const char* name, const unsigned* value) {
  return OSSL_PARAM_uint(name, const_cast<unsigned*>(value));
}

}  // namespace ringmill::provider
