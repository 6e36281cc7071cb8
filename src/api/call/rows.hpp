// Turns a ringmill_batch into Rows, and answers questions about the memory that those cover.
#pragma once

#include <vector>

#include "batch/batch.hpp"
#include "ringmill.h"

namespace ringmill {

// Two reasons for an item to fail that every kind of call can give.
constexpr const char* kOutOfBounds = "its length or offsets point outside the data";
constexpr const char* kChangedDuringCall = "its arguments changed during the call";

// Checks all that can be checked without reading the rows. Errors call the argument `name`.
Rows read_rows(const ringmill_batch& batch, const char* name);

// Whether fixed rows share a byte with other rows, their lengths or their offsets. Rows of unequal
// strides count as overlapping as soon as they interleave.
bool overlap(const Rows& fixed, uint64_t count, const Rows& other, uint64_t other_count);

// The GPU that holds a batch flagged RINGMILL_ON_DEVICE, or -1 if it has no bytes to hold.
int gpu_holding(const Rows& rows, uint64_t count, const char* name);

// The address and size of an item's row. If the column is on a device, which must be `gpu`, this
// downloads the offsets or the length.
Row locate_row(const Batch& batch, Column column, uint64_t item, int gpu);

// The bytes from the start of a packed column's first row to the end of its last, as one fixed row.
// If those rows are out of bounds, it is all of the column's data.
Rows span_of_packed(const Batch& batch, Column column, uint64_t count, int gpu);

// Builds a column of rows that lie anywhere in host memory.
class ScatteredRows {
 public:
  void reserve(uint64_t count) { starts_.reserve(count), sizes_.reserve(count); }
  void add(Row row) { starts_.push_back(row.data), sizes_.push_back(row.size); }
  uint64_t count() const { return sizes_.size(); }

  Rows rows() { return Rows::at(starts_.data(), sizes_.data()); }

 private:
  std::vector<uint8_t*> starts_;
  std::vector<uint64_t> sizes_;
};

// Zeroes fixed rows, on a GPU or on kCpu, and returns when that is done.
void zero_rows(const Rows& rows, uint64_t count, int device);

}  // namespace ringmill
