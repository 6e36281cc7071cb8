// The hash functions and XOFs of FIPS 202, for many inputs of one shape. This file only describes
// the work, as plain data. sponge_lanes.hpp runs it on the CPU, with a vector lane for each sponge,
// and sponge_device.cuh on a GPU, with a thread for each. For a few, sponge_warp.cuh takes a warp.
//
//   Hash            inputs of fixed sizes, and an output of a fixed size
//   MessageHash     SHAKE256 of inputs whose sizes differ from item to item
//   UniformSampler  with a Hash: squeezes until enough values are below a bound
//   XofSampler      with a Hash: squeezes until a scheme's own function has enough
#pragma once

#include "batch/job.hpp"
#include "kernel/row_slice.hpp"

namespace ringmill::sponge {

// One of the functions of FIPS 202, section 6.
struct Function {
  int rate;  // in 64-bit words
  // The byte after the message: the domain suffix, which is 01 for SHA-3 and 1111 for SHAKE, and
  // the first bit of pad10*1, lowest bit first.
  uint32_t suffix;
};
constexpr Function kSha3_256 = {.rate = 17, .suffix = 0x06};
constexpr Function kSha3_512 = {.rate = 9, .suffix = 0x06};
constexpr Function kShake128 = {.rate = 21, .suffix = 0x1f};
constexpr Function kShake256 = {.rate = 17, .suffix = 0x1f};

// kShake256 for device code, which cannot refer to a host object.
RINGMILL_INLINE constexpr Function shake256() { return {kShake256.rate, kShake256.suffix}; }

constexpr int kMaxRate = 21;

// The last bit of pad10*1, in the last word of a block.
constexpr uint64_t kPadEnd = uint64_t{1} << 63;

// A little-endian integer of `size` bytes, up to six, that ends each input. It lets an item have a
// grid of sponges with the same seed, as for the entries of a matrix, or a run of nonces. The
// sponge in row r and column c gets first + r * row_step + c * column_step in its low four bytes.
struct Tag {
  RINGMILL_INLINE int sponges() const { return rows * columns; }

  int size = 0;
  uint32_t first = 0;
  int rows = 1, columns = 1;
  uint32_t row_step = 1, column_step = 0;
  RowSpan item_offset = {};  // optional: a word for each item, which is added to its tags
  uint16_t high = 0;         // the fifth and sixth bytes
};

// For each item and each of its tags, function(prefix || first || second || tag). An item's outputs
// lie end to end, row by row of the tags' grid. If an item has only one sponge, its output may
// overwrite its input.
struct Hash {
  // The word that is absorbed after `second`: the tag, and then the suffix.
  RINGMILL_INLINE uint64_t last_word(uint32_t item, int row, int column) const {
    const uint32_t value = tag.first + row * tag.row_step + column * tag.column_step +
                           (tag.item_offset.present() ? tag.item_offset.word(item) : 0);
    return value | uint64_t{tag.high} << 32 | uint64_t{function.suffix} << (8 * tag.size);
  }

  RINGMILL_INLINE uint8_t* output(uint32_t item, int row, int column) const {
    return out.rows[item] + (row * tag.columns + column) * out.size;
  }

  RINGMILL_INLINE bool skips(uint32_t item) const {
    return enabled.present() && enabled.word(item) == 0;
  }

  RowSlice out;  // its size is that of one sponge's output
  Function function;
  uint8_t prefix = 0;  // one byte, or nothing if it is zero
  RowSlice first;
  RowSlice second = {};
  Tag tag = {};
  RowSpan enabled = {};  // optional: a public word for each item, zero to skip the item
};

// Rejection sampling of uniform values. The XOF's output is cut into fields of `Width` bits. The
// low `Bits` bits of a field are a candidate, which is written as a T if it is below the bound,
// until Hash::out is full. That size must be a multiple of 16. `Rate` is the XOF's rate.
// CT: leaks which candidates are accepted.
template <class T, int Width, int Bits, int Rate>
struct UniformSampler {
  using Value = T;
  static constexpr int kWidth = Width, kRate = Rate;
  static constexpr int kFields = 64 * Rate / Width;  // in a block
  static constexpr uint32_t kMask = (1U << Bits) - 1;
  uint32_t bound;
};

// An XofSampler is any other consumer of an XOF's output. It is a struct with a member `bound`, a
// constant kWorkBytes, and a static function `sample` of this type. That is called with each block
// in turn and the number of bytes that it has filled so far, and returns their new number.
// Squeezing ends when that reaches `size`, the size of Hash::out. It may use kWorkBytes bytes at
// `out`.
using SampleFromBlock = int (*)(uint8_t* out, int filled, int size, const uint8_t* block,
                                uint32_t bound);

// For each item, SHAKE256(head || row), where the head and the row each have a size of their own. A
// row of kBadSize counts as empty. CT: leaks those sizes.
struct MessageHash {
  struct Input {
    RINGMILL_INLINE uint64_t size() const { return head_size + row.size; }
    // The number of blocks, with the padding.
    RINGMILL_INLINE uint64_t blocks() const { return size() / (8 * kShake256.rate) + 1; }

    const uint8_t* head;
    uint32_t head_size;
    Row row;
  };

  RINGMILL_INLINE Input input(uint32_t item) const {
    const Row row = rows[item];
    return {heads[item], head_sizes.word(item), {row.data, row.size == kBadSize ? 0 : row.size}};
  }

  RowSlice out;  // at most a block
  RowSpan heads;
  RowSpan head_sizes;  // a word for each item
  Rows rows;
};

}  // namespace ringmill::sponge
