#include "api/registry.hpp"

#include <algorithm>
#include <numeric>

#include "platform/error.hpp"
#include "schemes/bcns/family.hpp"
#include "schemes/glp/family.hpp"
#include "schemes/ml_dsa/family.hpp"
#include "schemes/ml_kem/family.hpp"
#include "schemes/newhope/family.hpp"
#include "schemes/ntru_encrypt/family.hpp"
#include "schemes/ntru_mls/family.hpp"
#include "schemes/swifftx/family.hpp"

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

    for (const auto& algorithm : algorithms) {
      const Description& d = algorithm->description;
      entries.push_back({*algorithm,
                         {d.name,
                          d.family,
                          d.kind,
                          d.status,
                          d.caution,
                          d.security_bits,
                          d.public_key_size,
                          d.secret_key_size,
                          d.ciphertext_size,
                          d.max_message_size,
                          d.seed_size,
                          d.coins_size,
                          d.digest_size,
                          d.block_size,
                          d.salt_size,
                          d.state_size,
                          d.signature_size,
                          d.shared_secret_size,
                          d.raw_secret_size,
                          d.expanded_key_size,
                          d.single_use,
                          d.max_context_size}});
    }
  }

  Algorithms algorithms;
  std::vector<Entry> entries;
};

char plain(char c) {
  return c == '_' ? '-' : c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

std::string normalise(std::string_view name) {
  std::string result(name);
  std::ranges::transform(result, result.begin(), plain);
  return result;
}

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
  return std::ranges::equal(a, b, {}, plain, plain);
}

const std::vector<Entry>& registry() {
  static const auto* const all = new Registry;  // never destroyed, as handles may outlive main
  return all->entries;
}

const Entry& find_algorithm(std::string_view name) {
  name = name.substr(0, 64);
  const std::string wanted = normalise(name);
  for (const Entry& entry : registry()) {
    if (same_name(entry.info.name, name)) return entry;
  }
  if (wanted.find("kyber") != std::string::npos) {
    fail(Fault::input, "unknown algorithm '", name,
         "': Kyber was standardised as ML-KEM, with changes that make the two incompatible");
  }
  if (wanted.find("dilithium") != std::string::npos) {
    fail(Fault::input, "unknown algorithm '", name,
         "': Dilithium was standardised as ML-DSA, with changes that make the two incompatible");
  }
  std::vector<std::pair<size_t, std::string_view>> ranked;
  for (const Entry& entry : registry()) {
    ranked.emplace_back(edit_distance(wanted, normalise(entry.info.name)), entry.info.name);
  }
  std::ranges::sort(ranked);
  fail(Fault::input, "unknown algorithm '", name, "'; the nearest are ", ranked[0].second, ", ",
       ranked[1].second, " and ", ranked[2].second);
}

}  // namespace ringmill
