// A caller's rows of integers, read as residues and written back.
// CT: shows only whether a row breaks its bound.
#pragma once

#include "platform/job.hpp"
#include "ring/methods/residues.hpp"

namespace ringmill::RINGMILL_TARGET::rings {

// The rows of one turn.
struct Source {
  template <class T>
  RINGMILL_TEAM const T* row(int r) const {
    return reinterpret_cast<const T*>(data + r * stride);
  }

  const uint8_t* data;
  uint64_t stride;
  int rows;
  Format format;
  uint64_t item;  // of the first row
  uint64_t* first_failed;
};

struct Sink {
  uint8_t* data;
  uint64_t stride;
  int rows, width;
};

RINGMILL_INLINE Source source_of(const Rows& column, const Format& format, const Turn& turn,
                                 int rows) {
  const uint64_t item = column.stride == 0 ? 0 : turn.item;
  return {column.data + item * column.stride, column.stride, rows, format, item, turn.first_failed};
}

RINGMILL_INLINE Sink sink_of(const Rows& column, int width, const Turn& turn) {
  return {column.data + turn.item * column.stride, column.stride, turn.rows, width};
}

// Rows of residues in the team's memory or a table, as either.
RINGMILL_INLINE Source source_of(const uint32_t* words, int n, int rows = 1) {
  return {
      reinterpret_cast<const uint8_t*>(words), sizeof(uint32_t) * padded(n), rows, {}, 0, nullptr};
}

RINGMILL_INLINE Sink sink_of(uint32_t* words, int n, int rows = 1) {
  return {reinterpret_cast<uint8_t*>(words), sizeof(uint32_t) * padded(n), rows, sizeof(uint32_t)};
}

// take(i, residues) for row r. Lanes past n hold zeros. There is no sync.
template <class Take>
RINGMILL_TEAM void read(const Shape& shape, const Source& source, int r, Take take) {
  const Modulus m = shape.modulus;
  const Format format = source.format;
  const uint32_t limit = format.bound != 0 ? 2 * format.bound : UINT32_MAX;
  Word beyond = {};
  const auto from = [&](auto type) {
    using T = decltype(type);
    team::fetch(source.row<T>(r), shape.n, [&](int i, Word low, Word high) {
      const Word raised =
          sizeof(T) == 8 ? reduce(low, high ^ format.flip, m) : reduce(low ^ format.flip, m);
      const Word residue = subtract(raised, all(format.offset), m.q);
      const Word size = centre(residue, m) + format.bound;
      beyond |= size ^ smaller(size, all(limit));
      take(i, residue);
    });
  };
  if (format.width == 1) from(uint8_t{});
  if (format.width == 2) from(uint16_t{});
  if (format.width == 4) from(uint32_t{});
  if (format.width == 8) from(uint64_t{});
  // A broken bound is an error that the caller is told of.
  if (format.bound != 0 && any_bits(beyond)) team::report(source.first_failed, source.item + r);
}

// Row r gets the residues f(i). There is no sync.
template <class F>
RINGMILL_TEAM void write(const Sink& sink, int r, int n, F f) {
  uint8_t* row = sink.data + r * sink.stride;
  if (sink.width == 2) return team::deliver(reinterpret_cast<uint16_t*>(row), n, f);
  team::deliver(reinterpret_cast<uint32_t*>(row), n, f);
}

// The two above for an array, each with a sync. `to` gets zeros up to the end of its last Word.
RINGMILL_TEAM_CALL void read_row(uint32_t* to, const Shape& shape, const Source& source,
                                 int r = 0) {
  read(shape, source, r, [=](int i, Word residue) { put(to + i, residue); });
  team::sync();
}

RINGMILL_TEAM_CALL void write_row(const Sink& sink, const uint32_t* from, int n, int r = 0) {
  write(sink, r, n, [=](int i) { return get(from + i); });
  team::sync();
}

// Extends a polynomial b by the n words before it, so that x^k b is the n words from b - k on.
RINGMILL_TEAM_CALL void extend(uint32_t* b, Shape shape) {
  team::generate(b - shape.n, shape.n, [&](int i) { return wrap(get(b + i), shape); });
}

}  // namespace ringmill::RINGMILL_TARGET::rings
