// Number-theoretic transforms modulo a p below 2^30: Cooley-Tukey forward, from natural to
// bit-reversed order, and Gentleman-Sande back. The butterflies are Harvey's lazy ones over Shoup's
// product: values stay below 4p going forward and below 2p coming back.
//
// Each pass over memory holds kLanes Words in registers and runs up to log2(kLanes) layers on them.
// In the wide layers all lanes share their twiddles. For the narrow ones a tile is turned so that
// each lane has a run of neighbours and twiddles of its own. host/ntt_plan.hpp describes the
// tables. CT: leaks nothing.
#pragma once

#include "ring/host/ntt_plan.hpp"
#include "ring/methods/residues.hpp"

namespace ringmill::RINGMILL_TARGET::rings {

struct Factors {
  Word w, quotient;
};

// From below 4p to below 2p.
RINGMILL_TEAM Word halve_range(Word x, const Network& network) {
  return smaller(x + network.minus_twice, x);
}

// Bit l of `layers` asks for layer l, where 0 is the widest. twiddle(l, k) serves its group k.
template <bool Back, class Twiddle>
RINGMILL_TEAM void butterflies(Word (&v)[kLanes], const Network& network, unsigned layers,
                               Twiddle twiddle) {
  const uint32_t p = network.p;
  RINGMILL_UNROLL
  for (int step = 0; step < kLanesLog; ++step) {
    const int layer = Back ? kLanesLog - 1 - step : step, apart = kLanes / 2 >> layer;
    if ((layers >> layer & 1) == 0) continue;
    RINGMILL_UNROLL
    for (int pair = 0; pair < kLanes / 2; ++pair) {
      const auto factor = twiddle(layer, pair / apart);
      Word &x = v[pair + pair / apart * apart], &y = v[pair + pair / apart * apart + apart];
      if constexpr (Back) {
        const Word difference = x - y + network.twice;
        x = halve_range(x + y, network), y = times_lazily(difference, factor, p);
      } else {
        const Word left = halve_range(x, network), right = settled(times_lazily(y, factor, p));
        x = left + right, y = left - right + network.twice;
      }
    }
  }
}

// The layers whose distances are from 2^bottom up to the next pass's, or to the transform's widest.
template <bool Back, class Layout>
RINGMILL_TEAM void wide_pass(uint32_t* x, const Network& network, int bottom) {
  const int top = bottom + kLanesLog < network.log ? bottom + kLanesLog : network.log;
  const int low = top > 2 * kLanesLog ? top - kLanesLog : kLanesLog;  // the Words are 2^low apart
  const unsigned layers = ((1U << (top - bottom)) - 1) << (low + kLanesLog - top);
  const auto* heap = reinterpret_cast<const Factor*>(Back ? network.backward : network.forward);
  const int pitch = Layout::place(1 << low);
  team::each(network.span >> kLanesLog, [&](int t) {
    const int group = t >> low;
    const uint32_t node = (network.span >> (low + kLanesLog)) + group;
    uint32_t* at = x + Layout::place((group << (low + kLanesLog)) + (t & ((1 << low) - 1)));
    Word v[kLanes];
    RINGMILL_UNROLL
    for (int j = 0; j < kLanes; ++j) v[j] = get(at + j * pitch);
    butterflies<Back>(v, network, layers, [&](int layer, int k) {
      return constant(heap + (size_t{node} << layer) + k);
    });
    RINGMILL_UNROLL
    for (int j = 0; j < kLanes; ++j) put(at + j * pitch, v[j]);
  });
  team::sync();
}

template <bool Back>
RINGMILL_TEAM void narrow_layers(Word (&v)[kLanes], const Network& network, int run) {
  const uint32_t* rows = (Back ? network.backward : network.forward) +
                         (network.span >> (kLanesLog - 1)) + 2 * kLanes * (run & -kLanes) +
                         (run & (kLanes - 1));
  butterflies<Back>(v, network, ~0U, [&](int layer, int k) {
    const uint32_t* row = rows + 2 * kLanes * ((1 << layer) + k);
    return Factors{constants(row), constants(row + kLanes)};
  });
}

// A spectrum that is only to be multiplied is kept in the order that is fastest.
enum class Order { bit_reversed, kept };

// In place, from words below 4p to words below 4p. Ends with a sync.
template <class Layout>
RINGMILL_TEAM_STAGE void transform(uint32_t* words, Network network, Order order) {
  uint32_t* x = Layout::base(words);
  RINGMILL_ROLLED
  for (int bottom = (network.log - 1) / kLanesLog * kLanesLog; bottom > 0; bottom -= kLanesLog) {
    wide_pass<false, Layout>(x, network, bottom);
  }
  team::each(network.span >> kLanesLog, [&](int run) {
    Word v[kLanes];
    Layout::get_runs(v, x, run);
    narrow_layers<false>(v, network, run);
    order == Order::kept ? Layout::put_kept(x, run, v) : Layout::put_runs(x, run, v);
  });
  team::sync();
}

// Montgomery's a b / 2^32, from words below 4p to one below 2p.
RINGMILL_TEAM Word montgomery_product(Word a, Word b, const Network& network) {
  const uint32_t p = network.p;
  const Word x = halve_range(a, network), y = halve_range(b, network);
  return mul_high(x, y) - mul_high(x * y * network.p_inverse, p) + p;
}

// The inverse times the length, as words below 2p: of Montgomery's product of two kept spectra, or
// without them of `words` itself, bit-reversed and below 2p. `words` may be either. Ends with a
// sync.
template <class Layout>
RINGMILL_TEAM_STAGE void transform_back(uint32_t* words, Network network, uint32_t* a = nullptr,
                                        uint32_t* b = nullptr) {
  uint32_t* x = Layout::base(words);
  team::each(network.span >> kLanesLog, [&](int run) {
    Word v[kLanes];
    if (a == nullptr) {
      Layout::get_runs(v, x, run);
    } else {
      RINGMILL_UNROLL
      for (int j = 0; j < kLanes; ++j) {
        v[j] = montgomery_product(Layout::get_kept(Layout::base(a), run, j),
                                  Layout::get_kept(Layout::base(b), run, j), network);
      }
    }
    narrow_layers<true>(v, network, run);
    Layout::put_runs(x, run, v);
  });
  team::sync();
  RINGMILL_ROLLED
  for (int bottom = kLanesLog; bottom < network.log; bottom += kLanesLog) {
    wide_pass<true, Layout>(x, network, bottom);
  }
}

}  // namespace ringmill::RINGMILL_TARGET::rings
