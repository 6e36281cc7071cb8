// What a kernel is given. A job is a run of items, and has a column for each argument, in which
// each item has a row of bytes. The types are the same on the host and on a GPU and for every
// family, so that one pipeline can move any batch.
#pragma once

#include "base/bits.hpp"
#include "base/random.hpp"

namespace ringmill {

// The size of a row whose length, offsets or key index point outside their buffer. It is too large
// for every kernel, so their size checks refuse such a row before they read it.
constexpr uint64_t kBadSize = ~uint64_t{0};

// "No item", where the index of the first failed item is expected.
constexpr uint64_t kNoItem = ~uint64_t{0};

struct Row {
  uint8_t* data;
  uint64_t size;
};

// Reads an aligned unsigned integer of 4 or 8 bytes. On the host it may be the caller's, which
// another thread may change. The load is atomic so that the compiler cannot repeat it after a
// check.
RINGMILL_INLINE uint64_t read_integer(const void* at, uint64_t size) {
#ifdef __CUDA_ARCH__
  return size == 4 ? *static_cast<const uint32_t*>(at) : *static_cast<const uint64_t*>(at);
#else
  return size == 4 ? __atomic_load_n(static_cast<const uint32_t*>(at), __ATOMIC_RELAXED)
                   : __atomic_load_n(static_cast<const uint64_t*>(at), __ATOMIC_RELAXED);
#endif
}

// One column, in one of the four layouts of ringmill_batch. All but the first are called ragged.
//   fixed      row i is the `width` bytes at data + i * stride; a stride of zero shares one row
//   padded     row i is the first lengths[i] of those bytes
//   packed     row i runs from data + offsets[i] to data + offsets[i + 1], within `width` bytes
//   scattered  row i is the lengths[i] bytes at the address ((uint8_t**)data)[i]; on the host only
struct Rows {
  // Fixed rows with no gaps between them.
  static Rows dense(uint8_t* data, uint64_t width) {
    return {.present = true, .data = data, .width = width, .stride = width};
  }

  // Scattered rows of any size.
  static Rows at(uint8_t** starts, const uint64_t* sizes) {
    return {.present = true,
            .scattered = true,
            .length_size = sizeof *sizes,
            .data = reinterpret_cast<uint8_t*>(starts),
            .width = kBadSize - 1,
            .stride = sizeof *starts,
            .lengths = reinterpret_cast<const uint8_t*>(sizes)};
  }

  // Row i. Its size is kBadSize if it does not lie within the column's bounds.
  RINGMILL_INLINE Row operator[](uint64_t i) const {
    if (offsets != nullptr) {
      const uint64_t begin = read_integer(offsets + i, 8), end = read_integer(offsets + i + 1, 8);
      const bool fits = begin <= end && end <= width && end - begin <= longest;
      return fits ? Row{data + begin, end - begin} : Row{data, kBadSize};
    }
    const uint64_t size = lengths ? read_integer(lengths + i * length_size, length_size) : width;
#ifndef __CUDA_ARCH__
    if (scattered) {
      auto* row = load<uint8_t*>(data + i * stride);
      return {row, size <= width && (row != nullptr || size == 0) ? size : kBadSize};
    }
#endif
    return {data + i * stride, size <= width ? size : kBadSize};
  }

  // On the host, calls each(i, row i) for the first `count` rows, or until it returns false. It is
  // for loops over a whole batch, which must keep up with a GPU.
  template <class Each>
  void for_each(uint64_t count, Each each) const {
    const auto loop = [&](const Rows rows) __attribute__((always_inline)) {
      for (uint64_t i = 0; i < count && each(i, rows[i]); ++i) {
      }
    };
    if (!scattered || length_size != sizeof(uint64_t)) return loop(*this);
    // The layout of lists gets a loop of its own, in which the compiler knows these members.
    loop(Rows{.scattered = true,
              .length_size = sizeof(uint64_t),
              .data = data,
              .width = width,
              .stride = sizeof(uint8_t*),
              .lengths = lengths});
  }

  RINGMILL_INLINE bool ragged() const { return offsets != nullptr || lengths != nullptr; }

  // The rows from `first` on.
  RINGMILL_INLINE Rows from(uint64_t first) const {
    Rows rest = *this;
    if (offsets != nullptr) rest.offsets += first;
    if (lengths != nullptr) rest.lengths += first * length_size;
    rest.data += first * stride;
    return rest;
  }

  bool present = false;  // whether the job has this column
  bool scattered = false;
  uint32_t length_size = 0;  // of each of `lengths`: 4 or 8
  uint8_t* data = nullptr;
  uint64_t width = 0;
  uint64_t stride = 0;
  const uint64_t* offsets = nullptr;
  uint64_t longest = kBadSize;  // a packed row that is longer than this counts as out of bounds
  const uint8_t* lengths = nullptr;
};

// The positions in Job::columns. Code that serves every operation uses these names. A kernel uses
// its operation's names for the inputs and outputs, such as op::sign::kMessage
// (engines/operations.hpp).
enum Column {
  kKeys,        // a row for each item, one shared row, or a table
  kKeyIndex,    // with a table: each item's row in it
  kRandomness,  // seeds or coins; when absent, Job::seed is expanded
  kInput,
  kSecondInput,
  kThirdInput,
  kFourthInput,
  kOutput,  // this column and those after it are written
  kSecondOutput,
  kVerdicts,  // optional: one byte, 1 for success
  kColumns
};

// A kernel writes every output row of every item. If the item fails, that is zeros, or for a shared
// secret random bytes. The inputs' lengths, offsets and key indices do not change while it runs.
// Only HPKE has ragged outputs. Their offsets may change, so its kernels read them once.
struct Job {
  // The row of kKeys that item i uses. Every item of a shared key gets zero.
  RINGMILL_INLINE uint64_t key_number(uint64_t i) const {
    const Rows& index = columns[kKeyIndex];
    if (index.present) return read_integer(index[i].data, index.width);
    return has_one_key() ? 0 : i;
  }

  RINGMILL_INLINE bool has_one_key() const {
    return !columns[kKeyIndex].present && columns[kKeys].stride == 0 && !columns[kKeys].ragged();
  }

  // The host checks a shared key and the keys of a table. A kernel must check an item's own raw
  // key.
  RINGMILL_INLINE bool keys_are_checked() const {
    return has_one_key() || columns[kKeyIndex].present;
  }

  // The key of item i. Its size is kBadSize if the item's key index is past the table.
  RINGMILL_INLINE Row key(uint64_t i) const {
    const uint64_t number = key_number(i);
    if (columns[kKeyIndex].present && number >= table_size) return {nullptr, kBadSize};
    return columns[kKeys][number];
  }

  RINGMILL_INLINE void set_verdict(uint64_t i, bool ok) const {
    if (columns[kVerdicts].present) *columns[kVerdicts][i].data = ok;
  }

  // Whether the column is a key table, which does not advance with the items.
  RINGMILL_INLINE bool is_table(int column) const {
    return column == kKeys && columns[kKeyIndex].present;
  }

  // The job of the `size` items from `begin` on.
  RINGMILL_INLINE Job slice(uint64_t begin, uint64_t size) const {
    Job part = *this;
    part.first += begin;
    part.count = size;
    for (int c = 0; c < kColumns; ++c) {
      if (!is_table(c)) part.columns[c] = columns[c].from(begin);
    }
    return part;
  }

  uint64_t count = 0;
  // Item 0's index in the whole batch, so that no two items expand `seed` alike.
  uint64_t first = 0;
  Seed seed = {};  // fresh from the operating system, if the operation needs randomness
  Rows columns[kColumns];
  uint64_t table_size = 0;                 // the keys in kKeys, if kKeyIndex is present
  const uint8_t* expanded_keys = nullptr;  // optional: the expanded keys, by key number
  const uint8_t* key_multiples = nullptr;  // optional: see KeyedAlgorithm::multiples_size
  uint32_t variant = 0;                    // which form of the operation, if it has several
  uint32_t threads = 1;  // the most attempts at once for one item; on the CPU, a core each
};

}  // namespace ringmill
