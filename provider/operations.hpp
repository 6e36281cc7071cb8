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

// Makes such a list. table_of(std::integral_constant<size_t, i>()) is the dispatch table for
// kAlgorithms[i], or null if that algorithm lacks the operation.
template <class TableOf>
auto list_algorithms(TableOf table_of) noexcept {
  const auto tables = [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{table_of(std::integral_constant<size_t, kIndex>())...};
  }
  (std::make_index_sequence<kAlgorithms.size()>());
  std::array<OSSL_ALGORITHM, kAlgorithms.size() + 1> list{};
  for (size_t i = 0, count = 0; i < kAlgorithms.size(); ++i) {
    if (tables[i] == nullptr) continue;
    list[count++] = {kAlgorithms[i].all_names, "provider=ringmill", tables[i], nullptr};
  }
  return list;
}

}  // namespace ringmill::provider
