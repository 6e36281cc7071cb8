// What every program is written with: the arrays of one sub-batch, and the simplest stages on them.
#pragma once

#include "kernel/backend.hpp"
#ifdef RINGMILL_ON_CPU
#include "ring/wide/cpu/executor.hpp"
#else
#include "ring/wide/cuda/executor.cuh"
#endif
#include "ring/wide/stages/coefficients.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

template <class T>
struct Steps {
  Steps(Executor& executor, const Ring& ring, Machine machine, uint32_t items)
      : executor(executor),
        ring(ring),
        machine(machine),
        items(items),
        moduli(ring.moduli_on<T>(machine.device)) {}

  // That of `entries` polynomials of the ring, for each item.
  Extent extent(uint32_t entries = 1) const {
    return {items, entries, static_cast<uint32_t>(ring.limbs), ring.n};
  }

  Polys allocate(Extent of) const { return executor.allocate<T>(of); }

  template <class Stage>
  void run(Extent over, const Stage& stage) const {
    executor.run<T>(over, stage);
  }

  // Returns `to`, whose whole length it writes.
  Polys map(UnaryKind kind, const Polys& to, const Polys& from, uint32_t entries = 1) const {
    Extent over = extent(entries);
    over.length = to.length;
    run(over, Unary<T>{kind, to, from, moduli});
    return to;
  }

  Polys map(BinaryKind kind, const Polys& to, const Polys& a, const Polys& b,
            uint32_t entries = 1) const {
    run(extent(entries), Binary<T>{kind, to, a, b, moduli});
    return to;
  }

  // A copy in the workspace, as residues.
  Polys residues(const Polys& from) const { return map(UnaryKind::copy, allocate(extent()), from); }

  // A copy in the form that Unroll writes.
  Polys unrolled(const Polys& from) const {
    const int n = ring.n;
    const Polys both = allocate({items, 1, extent().limbs, 2 * n});
    run(extent(), Unroll<T>{both.part(0, n), both.part(n, n), from, moduli, ring.negacyclic});
    return both;
  }

  // The array in a form that a transform can read: itself, or else its residues, written to `copy`.
  Polys for_transform(const Polys& from, const Polys& copy, uint32_t entries = 1) const {
    if (from.format.width == sizeof(T) && from.length == ring.n) return from;
    Polys residues = map(UnaryKind::copy, copy, from, entries);
    residues.format = Format::residues(sizeof(T));
    return residues;
  }

  // Calls write(array) for `to` if a transform can write that, and otherwise for one that is then
  // copied to it.
  template <class Write>
  void with_output(const Polys& to, uint32_t entries, Write write) const {
    if (to.format.width == sizeof(T)) return write(to);
    const Polys whole = allocate(extent(entries));
    write(whole);
    map(UnaryKind::copy, to, whole, entries);
  }

  // A transform modulo the ring's own moduli, between arrays of any format.
  void transform(Transform<T> given, uint32_t entries = 1) const {
    with_output(Polys(given.to), entries, [&](const Polys& to) {
      given.to = to, given.from = for_transform(given.from, to, entries);
      executor.transform(extent(entries), given);
    });
  }

  Executor& executor;
  const Ring& ring;
  const Machine machine;
  const uint32_t items;
  const Modulus<T>* const moduli;
};

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
