#include "api/registry.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/error.hpp"
#include "schemes/bcns/family.hpp"
#include "schemes/glp/family.hpp"
#include "schemes/ml_dsa/family.hpp"
#include "schemes/ml_kem/family.hpp"
#include "schemes/newhope/family.hpp"
#include "schemes/ntru_encrypt/family.hpp"
#include "schemes/ntru_mls/family.hpp"
#include "schemes/swifftx/family.hpp"
#include "schemes/x_wing/family.hpp"

namespace ringmill {
namespace {

struct Registry {
  Registry() {
    ntru_encrypt::add_algorithms(algorithms);
    swifftx::add_algorithms(algorithms);
    ntru_mls::add_algorithms(algorithms);
    glp::add_algorithms(algorithms);
    ml_kem::add_algorithms(algorithms);
    newhope::add_algorithms(algorithms);
    bcns::add_algorithms(algorithms);
    ml_dsa::add_algorithms(algorithms);
    x_wing::add_algorithms(algorithms);

    for (const auto& algorithm : algorithms) {
      const Description& d = algorithm->description;
      entries.push_back({*algorithm,
                         {.name = d.name,
                          .family = d.family,
                          .kind = d.kind,
                          .status = d.status,
                          .caution = d.caution,
                          .security_bits = d.security_bits,
                          .public_key_size = d.public_key_size,
                          .secret_key_size = d.secret_key_size,
                          .ciphertext_size = d.ciphertext_size,
                          .max_message_size = d.max_message_size,
                          .seed_size = d.seed_size,
                          .coins_size = d.coins_size,
                          .digest_size = d.digest_size,
                          .block_size = d.block_size,
                          .salt_size = d.salt_size,
                          .state_size = d.state_size,
                          .signature_size = d.signature_size,
                          .shared_secret_size = d.shared_secret_size,
                          .raw_secret_size = d.raw_secret_size,
                          .expanded_key_size = d.expanded_key_size,
                          .single_use = d.single_use,
                          .max_context_size = d.max_context_size}});
    }
  }

  Algorithms algorithms;
  std::vector<RegistryEntry> entries;
};

char fold_case(char c) {
  return c == '_' ? '-' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

// A name in lower case, without separators, and without the prefixes of the ASN.1 names.
std::string normalise(std::string_view name) {
  for (const std::string_view prefix : {"id-", "alg-"}) {
    if (same_name(name.substr(0, prefix.size()), prefix)) name.remove_prefix(prefix.size());
  }
  std::string result;
  for (const char c : name) {
    if (fold_case(c) != '-') result += fold_case(c);
  }
  return result;
}

// The Levenshtein distance.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t best = std::min({diagonal + (c != b[j]), row[j] + 1, row[j + 1] + 1});
      diagonal = row[j + 1];
      row[j + 1] = best;
    }
  }
  return row.back();
}

}  // namespace

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, fold_case, fold_case);
}

const std::vector<RegistryEntry>& registry() {
  static const auto* const all = new Registry;  // never destroyed, as handles may outlive main
  return all->entries;
}

const RegistryEntry& find_algorithm(std::string_view name, std::string_view kind) {
  name = name.substr(0, 64);
  const std::string wanted = normalise(name);
  const auto has_kind = [&](const RegistryEntry& entry) {
    return kind.empty() || kind == entry.info.kind;
  };
  if (std::ranges::none_of(registry(), has_kind))
    fail(Fault::input, "kind: expected cipher, kem, signer or hash");
  for (const RegistryEntry& entry : registry()) {
    const char* alias = entry.algorithm.description.alias;
    if (normalise(entry.info.name) != wanted && (alias == nullptr || normalise(alias) != wanted))
      continue;
    if (has_kind(entry)) return entry;
    fail(Fault::input, "name: ", entry.info.name, " is a ", entry.info.kind, ", not a ", kind);
  }
  if (wanted.find("kyber") != std::string::npos) {
    fail(Fault::input, "unknown algorithm '", name,
         "': Kyber was standardised as ML-KEM, with changes that make the two incompatible");
  }
  if (wanted.find("dilithium") != std::string::npos) {
    fail(Fault::input, "unknown algorithm '", name,
         "': Dilithium was standardised as ML-DSA, with changes that make the two incompatible");
  }
  // Names that differ in over half of their letters count as equally far. Among names that are
  // equally far, those of the standards come first.
  const size_t far = wanted.size() / 2 + 1;
  std::vector<std::tuple<size_t, bool, const RegistryEntry*>> ranked;
  for (const RegistryEntry& entry : registry()) {
    if (!has_kind(entry)) continue;
    ranked.emplace_back(std::min(edit_distance(wanted, normalise(entry.info.name)), far),
                        std::string_view(entry.info.status) != "standard", &entry);
  }
  std::ranges::sort(ranked);
  const auto name_at = [&](size_t rank) { return std::get<2>(ranked.at(rank))->info.name; };
  fail(Fault::input, "unknown algorithm '", name, "'; ",
       std::get<0>(ranked[0]) < far ? "the nearest are " : "known ones include ", name_at(0), ", ",
       name_at(1), " and ", name_at(2));
}

}  // namespace ringmill
