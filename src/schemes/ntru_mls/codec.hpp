// Fields of bits, most significant first, and the steps of the scheme that concern one coefficient.
// CT: nothing here leaks.
#pragma once

#include "schemes/common/crew.hpp"
#include "schemes/ntru_mls/set.hpp"

namespace ringmill::RINGMILL_TARGET::mls {

using namespace crews;
using namespace ntru_mls;

// Field i of those in `size` bytes. Requires a width of at most 25 and a size of at least 4.
RINGMILL_TEAM uint32_t field_at(const uint8_t* bytes, int size, int width, int i) {
  const int at = i * width / 8 < size - 4 ? i * width / 8 : size - 4;
  return swap_bytes(load<uint32_t>(bytes + at)) << (i * width - 8 * at) >> (32 - width);
}

// Writes value(i) for each i below `count`, and zeros to the end of the byte. There is no sync.
template <class Value>
RINGMILL_TEAM void pack_fields(uint8_t* out, int count, int width, Value value) {
  const int size = ceil_div(count * width, 8), part = kOnGpu ? 1 : size;
  team::each_one(ceil_div(size, part), [&](int k) {
    int i = 8 * k * part / width, held = width * (i + 1) - 8 * k * part;
    uint32_t bits = value(i);
    for (int at = k * part; at < (k + 1) * part; ++at) {
      if (held < 8) bits = bits << width | (++i < count ? value(i) : 0), held += width;
      out[at] = static_cast<uint8_t>(bits >> (held -= 8));
    }
  });
}

// From -1 to 1, for a signed word within 2^22 of zero.
RINGMILL_TEAM Word trit_of(Word x) {
  const Word raised = x + (3 << 22) + 1;
  return raised - 3 * mul_high(raised, 0x55555556U) - 1;
}

RINGMILL_TEAM Word centre_mod_q(const Set& set, Word x) {
  return ((x + set.q() / 2) & (set.q() - 1)) - set.q() / 2;
}

// s0, from a word of the stream.
RINGMILL_TEAM Word masked(const Set& set, Word word, Word sp) {
  return sp + 3 * (mul_high(word, set.masks.size) - set.mask_bound);
}

// s from a signature's field, and back. The factor is the inverse of 3 modulo 2^32.
RINGMILL_TEAM Word s_of(const Set& set, Word field, Word sp) {
  return 3 * (field - set.q() / 6) + sp;
}
RINGMILL_TEAM Word field_of(const Set& set, Word s, Word sp) {
  return (s - sp) * 0xaaaaaaab + set.q() / 6;
}

// The top bit says that the step from a mask is too long, or that it ends outside the bound.
RINGMILL_TEAM Word misstep(Word start, Word step, uint32_t margin, uint32_t bound) {
  return excess(step, margin) | excess(start + step, bound);
}

// The same for a t that is out of bounds or not congruent.
RINGMILL_TEAM Word mismatch(const Set& set, Word t, Word tp) {
  return excess(t, set.t_bound()) | excess(trit_of(t - tp), 0);
}

}  // namespace ringmill::RINGMILL_TARGET::mls
