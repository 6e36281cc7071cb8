// The ring handle, and which methods of multiplying it has.
#pragma once

#include <memory>

#include "api/call/settings.hpp"
#include "ring/general/host/ring.hpp"
#include "ring/general/methods.hpp"
#include "ring/wide/host/ring.hpp"

struct ringmill_ring : ringmill::Settings {
  ringmill_ring(const ringmill_config* config, int n, std::vector<uint64_t> moduli, bool negacyclic,
                bool is_rns);

  // The ring as each engine has it. The 32-bit engine has none if wide.is_narrow is false.
  ringmill::ring::wide::Ring wide;
  std::unique_ptr<ringmill::ring::Ring> narrow;
};

namespace ringmill {

// Throws unless the name is that of a method that serves the ring on its device.
ring::Method find_method(const ringmill_ring& handle, const char* name);

// The index of `name` among `known`, or an error that lists them.
size_t find_method_name(const char* name, std::span<const char* const> known);

// A modulus, for a message.
std::string modulus_text(uint64_t q);

}  // namespace ringmill
