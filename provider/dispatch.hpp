// Reads the tables of functions that OpenSSL and its providers give each other.
#pragma once

#include <string>

#include "errors.hpp"

namespace ringmill::provider {

// The row of a function that the table must have.
inline const OSSL_DISPATCH* find(const OSSL_DISPATCH* table, int id) {
  for (; table->function_id != 0; ++table) {
    if (table->function_id == id) return table;
  }
  throw Error(PROV_R_NOT_SUPPORTED, "OpenSSL lacks function " + std::to_string(id) + " of a table");
}

}  // namespace ringmill::provider
