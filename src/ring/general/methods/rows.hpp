// Reads a caller's rows of integers as residues, and writes residues back as integers.
// CT: leaks only whether a row breaks its declared bound.
#pragma once

#include "batch/job.hpp"
#include "ring/general/methods/modular.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// The rows of one operand that a WorkUnit reads.
struct Source {
  template <class T>
  RINGMILL_KERNEL_FN const T* row(int r) const {
    return reinterpret_cast<const T*>(data + r * stride);
  }

  const uint8_t* data;
  uint64_t stride;  // in bytes
  int rows;
  IntegerFormat format;
  uint64_t first_item;     // the index of row 0 in the job
  uint64_t* first_failed;  // receives the index of a row that breaks its bound
};

// The rows that a WorkUnit writes.
struct Sink {
  uint8_t* data;
  uint64_t stride;  // in bytes
  int rows;
  int width;  // bytes in each coefficient: 2, 4 or 8
};

// A unit's rows in a column of the job. A column with a stride of 0 has one row for all items.
RINGMILL_INLINE Source source_of(const Rows& column, const IntegerFormat& format,
                                 const WorkUnit& unit, int rows) {
  const uint64_t item = column.stride == 0 ? 0 : unit.first_item;
  return {.data = column.data + item * column.stride,
          .stride = column.stride,
          .rows = rows,
          .format = format,
          .first_item = item,
          .first_failed = unit.first_failed};
}

RINGMILL_INLINE Sink sink_of(const Rows& column, int width, const WorkUnit& unit) {
  return {.data = column.data + unit.first_item * column.stride,
          .stride = column.stride,
          .rows = unit.rows,
          .width = width};
}

// Rows of residues, padded(n) words apart, in a team's memory or in a table.
RINGMILL_INLINE Source source_of(const uint32_t* words, int n, int rows = 1) {
  return {.data = reinterpret_cast<const uint8_t*>(words),
          .stride = sizeof(uint32_t) * padded(n),
          .rows = rows,
          .format = {},
          .first_item = 0,
          .first_failed = nullptr};
}

RINGMILL_INLINE Sink sink_of(uint32_t* words, int n, int rows = 1) {
  return {.data = reinterpret_cast<uint8_t*>(words),
          .stride = sizeof(uint32_t) * padded(n),
          .rows = rows,
          .width = sizeof(uint32_t)};
}

// Loads one run of a caller's integers and reduces them to [0, q). The row has `left` integers from
// `at` on, and those beyond it are read as zeros.
RINGMILL_KERNEL_FN void read_run(Word (&x)[kLoadsInFlight], const uint8_t* at, int left,
                                 const IntegerFormat& format, const Modulus& m) {
  Word high[kLoadsInFlight];
  const auto fetch = [&](auto type) {
    const auto* first = reinterpret_cast<const decltype(type)*>(at);
    team::unrolled<kLoadsInFlight>(
        [&](int k, int offset) { team::read_row(x[k], high[k], first + offset, left - offset); });
  };
  const auto each = [&](auto f) {
    team::unrolled<kLoadsInFlight>([&](int k, int /*at*/) { x[k] = f(x[k], high[k]); });
  };
  const auto remove_offset = [&](Word x_plus_offset) {
    return sub_mod(x_plus_offset, all(format.sign_offset), m.q);
  };
  if (format.width == 8) {
    fetch(uint64_t{});
    return each([&](Word low, Word upper) {
      return remove_offset(reduce(low, upper ^ format.sign_bit, m));
    });
  }
  if (format.width == 1) {
    fetch(uint8_t{});
    each([&](Word low, Word /*upper*/) { return smaller(low, all(format.largest_byte)); });
  } else {
    format.width == 4 ? fetch(uint32_t{}) : fetch(uint16_t{});
  }
  if ((m.q & (m.q - 1)) != 0) {
    each([&](Word low, Word /*upper*/) { return remove_offset(reduce(low ^ format.sign_bit, m)); });
  } else if (format.sign_bit != 0) {
    each([&](Word low, Word /*upper*/) {
      return ((low ^ format.sign_bit) - format.sign_bit) & (m.q - 1);
    });
  } else {
    each([&](Word low, Word /*upper*/) { return low & (m.q - 1); });
  }
}

// Calls use(i, residues, left) for each run of row r, where i is the run's first index and only the
// first `left` words are within the row. Reports the item if it breaks its bound. There is no sync.
template <class Take>
RINGMILL_KERNEL_FN void read_runs(const Shape& shape, const Source& source, int r, Take use) {
  const Modulus m = shape.modulus;
  const IntegerFormat format = source.format;
  const uint8_t* row = source.row<uint8_t>(r);
  const int n = shape.n;
  Word max_magnitude = {};
  team::each_run<kLoadsInFlight>(n, [&](int i) {
    team::with_remaining<kLoadsInFlight>(i, n, [&](int left) {
      Word x[kLoadsInFlight];
      read_run(x, row + i * format.width, left, format, m);
      if (format.bound != 0) {
        for (const Word residue : x)
          max_magnitude = larger(max_magnitude, smaller(residue, m.q - residue));
      }
      use(i, x, left);
    });
  });
  // This branch reveals a broken bound, which is an error that the caller is told of anyway.
  if (format.bound != 0 && any_nonzero(larger(max_magnitude, all(format.bound)) ^ format.bound)) {
    team::report_failure(source.first_failed, source.first_item + r);
  }
}

// Like read_runs, but calls use(i, residues) for each Word with i < n. Lanes past n hold zeros.
template <class Take>
RINGMILL_KERNEL_FN void read_words(const Shape& shape, const Source& source, int r, Take use) {
  read_runs(shape, source, r, [&](int i, const Word(&x)[kLoadsInFlight], int left) {
    team::unrolled<kLoadsInFlight>([&](int k, int at) {
      if (at < left) use(i + at, x[k]);
    });
  });
}

// team::write_row, for a row of 64-bit integers too.
template <class T>
RINGMILL_KERNEL_FN void write_integers(T* at, int left, Word word) {
#ifdef RINGMILL_ON_CPU
  if constexpr (sizeof(T) == 8) {
    if (left >= kLanes) {
      Word upper = {};
      interleave(word, upper);
      store(at, word), store(at + kLanes / 2, upper);
      return;
    }
  }
#endif
  team::write_row(at, left, word);
}

// Writes the n residues of row r, where f(i) gives the Word at index i. There is no sync.
template <class F>
RINGMILL_KERNEL_FN void write_words(const Sink& sink, int r, int n, F f) {
  const auto write_as = [&](auto type) {
    auto* row = reinterpret_cast<decltype(type)*>(sink.data + r * sink.stride);
    team::each_word(n, [&](int i) { write_integers(row + i, n - i, f(i)); });
  };
  if (sink.width == 8) return write_as(uint64_t{});
  sink.width == 2 ? write_as(uint16_t{}) : write_as(uint32_t{});
}

// Reads row r into an array, and fills the rest of its last Word with zeros. Ends with a sync.
RINGMILL_KERNEL_NOINLINE void read_poly(uint32_t* to, const Shape& shape, const Source& source,
                                        int r = 0) {
  read_words(shape, source, r, [=](int i, Word residue) { put(to + i, residue); });
  team::sync();
}

// Writes an array of n residues to row r. Ends with a sync.
RINGMILL_KERNEL_NOINLINE void write_poly(const Sink& sink, const uint32_t* from, int n, int r = 0) {
  write_words(sink, r, n, [=](int i) { return get(from + i); });
  team::sync();
}

// Sets b[i - n] = b[i] x^n for 0 <= i < n. Afterwards the product x^k b, for 0 <= k <= n, is the n
// words from b - k on. Ends with a sync.
RINGMILL_KERNEL_NOINLINE void extend_below(uint32_t* b, Shape shape) {
  team::generate(b - shape.n, shape.n, [&](int i) { return times_x_to_n(get(b + i), shape); });
}

}  // namespace ringmill::ring::inline RINGMILL_TARGET
