// The arrays that a call writes: the caller's `out=`, checked, or else new ones.
#pragma once

#include "rows.hpp"

struct Output {
  // Takes the caller's array, whose layout this is, or raises unless it fits.
  static Output given(nb::handle name, nb::handle array, Layout layout, const Shape& shape,
                      Dtype dtype, Contents contents);
  static Output allocate(Shape shape, Dtype dtype, Gpu gpu, Contents contents);

  nb::object array;
  Layout layout;
  bool is_given;
};

// If a call fails, a new array is simply dropped, and one that was given is zeroed.
class OutputRows final : public ArrayRows {
 public:
  OutputRows(nb::handle name, Output output)
      : ArrayRows(name, std::move(output.layout), RINGMILL_DISCARDABLE),
        array(std::move(output.array)),
        is_given(output.is_given) {}

  void open_window(uint64_t start, uint64_t stop) override;

  // Zeroes the rows, and any verdicts that the array carries from the call that made it.
  void zero() const;

  const nb::object array;
  const bool is_given;
  std::optional<Layout> offsets;  // if it has these, the array is 1-D and holds packed rows
  bool was_written = false;       // whether a call of the C ABI has started on it
};
