// Checking a raw key, and saying what is wrong with it. key_table.hpp has the key handle.
#pragma once

#include "api/key_table.hpp"

namespace ringmill {

const char* name_of(KeyKind kind);
uint64_t max_key_size(const Description& d, KeyKind kind);

// Says what is wrong with a key for this scheme, or is empty if nothing is. If the key seems to be
// one for another parameter set, the message names that set.
std::string key_error(const ringmill_scheme& scheme, KeyKind kind, Row key);

}  // namespace ringmill
