// What the provider offers to OpenSSL.
#pragma once

#include <utility>

#include "context.hpp"

namespace ringmill::provider {

// Each list ends with an element of nulls.
const OSSL_ALGORITHM* key_managers() noexcept;
const OSSL_ALGORITHM* signatures() noexcept;
const OSSL_ALGORITHM* kems() noexcept;

// Describes the TLS groups or the TLS signature algorithms.
int get_capabilities(const Context& context, const char* capability, OSSL_CALLBACK* callback,
                     void* argument);

// Makes such a list. Table<i>::functions() is the dispatch table for kAlgorithms[i], or null if
// that algorithm lacks the operation.
template <template <size_t> class Table>
const OSSL_ALGORITHM* list_algorithms() noexcept {
  static const auto list = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const OSSL_DISPATCH* tables[] = {Table<kIndex>::functions()...};
    std::array<OSSL_ALGORITHM, kAlgorithms.size() + 1> rows{};
    for (size_t i = 0, count = 0; i < kAlgorithms.size(); ++i) {
      if (tables[i] == nullptr) continue;
      rows[count++] = {kAlgorithms[i].all_names, "provider=ringmill", tables[i], "ringmill"};
    }
    return rows;
  }
  (std::make_index_sequence<kAlgorithms.size()>());
  return list.data();
}

}  // namespace ringmill::provider
