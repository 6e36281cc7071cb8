#include "api/framing.hpp"

#include "api/registry.hpp"

namespace ringmill {
namespace {

// In the order of their OIDs, from 1. Each has hashlib's name and NIST's.
constexpr struct {
  const char *name, *alias;
  uint32_t size;
} kHashes[] = {{"sha256", "sha2-256", 32},         {"sha384", "sha2-384", 48},
               {"sha512", "sha2-512", 64},         {"sha224", "sha2-224", 28},
               {"sha512-224", "sha2-512/224", 28}, {"sha512-256", "sha2-512/256", 32},
               {"sha3-224", "sha3-224", 28},       {"sha3-256", "sha3-256", 32},
               {"sha3-384", "sha3-384", 48},       {"sha3-512", "sha3-512", 64},
               {"shake128", "shake-128", 32},      {"shake256", "shake-256", 64}};

Framing for_digests(std::string_view name) {
  for (uint32_t i = 0; i < std::size(kHashes); ++i) {
    if (same_name(name, kHashes[i].name) || same_name(name, kHashes[i].alias))
      return {kHashes[i].size, i + 1};
  }
  std::string known;
  for (const auto& hash : kHashes) known += concat(known.empty() ? "" : ", ", hash.name);
  fail(Fault::input, "prehash: got '", name.substr(0, 32), "', expected one of ", known);
}

}  // namespace

Framing read_framing(const Description& sizes, const ringmill_framing& given) {
  const bool has_context = given.context_size != 0 || given.contexts != nullptr;
  if (sizes.max_context_size == 0 && (has_context || given.prehash || given.external_mu != 0)) {
    fail(Fault::input,
         has_context     ? "context"
         : given.prehash ? "prehash"
                         : "external_mu",
         ": ", sizes.name, " has none; ML-DSA does");
  }
  if (given.context_size > sizes.max_context_size) {
    fail(Fault::input, "context: got ", given.context_size, " bytes, ", sizes.name,
         " takes at most ", sizes.max_context_size);
  }
  if (given.context_size != 0 && given.context == nullptr)
    fail(Fault::input, "context: got a null pointer");
  if (given.context_size != 0 && given.contexts != nullptr)
    fail(Fault::input, "context: expected one for every item or one for each, not both");
  if (given.external_mu == 0) return given.prehash ? for_digests(given.prehash) : Framing{};
  if (has_context || given.prehash != nullptr)
    fail(Fault::input, "external_mu: it takes no context or prehash, since mu covers them");
  return {kMuSize, 0};
}

}  // namespace ringmill
