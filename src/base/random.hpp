// Randomness from the operating system. No state is kept between calls, so a forked child cannot
// repeat its parent's randomness.
#pragma once

#include "base/compiler.hpp"

namespace ringmill {

// A batch draws one 256-bit seed, and its kernels expand that for each item.
struct Seed {
  uint32_t words[8];
};

// Draws up to 256 bytes. Throws Fault::random if the operating system fails.
void draw_random(void* bytes, size_t size);

inline void draw_seed(Seed& seed) { draw_random(seed.words, sizeof seed.words); }

}  // namespace ringmill
