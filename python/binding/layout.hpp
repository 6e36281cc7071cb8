// Where an array's items lie, whichever library made it. Also new arrays.
#pragma once

#include <vector>

#include "buffer.hpp"

// A GPU's number, or nothing for the host.
using Gpu = std::optional<int>;

// The type of an array's items, in NumPy's terms.
struct Dtype {
  // Reads a code such as "u4": the kind, and then the size in bytes.
  static Dtype parse(const char* code) { return {code[0], std::strtol(code + 1, nullptr, 10)}; }

  nb::object to_numpy() const;

  bool operator==(const Dtype&) const = default;
  bool is_integer() const { return (kind == 'i' || kind == 'u') && has_native_order; }

  char kind;
  int64_t size;
  bool has_native_order = true;
};

constexpr Dtype kByte = {'u', 1};

using Shape = std::vector<int64_t>;

nb::tuple to_tuple(const Shape& shape);

struct Layout {
  // A C-contiguous array in new memory. Its owner is a Buffer.
  static Layout allocate(Shape shape, Dtype dtype, Gpu gpu, Contents contents);

  // Sets the strides to those of a C-contiguous array.
  void make_dense();

  // The bytes in one item of the first axis.
  int64_t row_size() const;

  // Whether the C ABI can take a 1-D or 2-D array without a copy. Each row must be contiguous and
  // lie after the one before. A 1-D array must be dense and aligned.
  bool has_contiguous_rows() const;

  // The address of its lowest byte, and the one after its highest.
  std::pair<uintptr_t, uintptr_t> extent() const;

  // Unlike dtype.to_numpy(), this is right for an ndarray of any dtype.
  nb::object numpy_dtype() const;

  uintptr_t address = 0;
  Shape shape, strides;  // strides count bytes
  Dtype dtype = kByte;
  Gpu gpu;
  bool is_writable = true;
  nb::object owner;  // keeps the memory alive
};

// Whether the value is a numpy.ndarray, and not one of a subclass. This does not import NumPy.
bool is_ndarray(nb::handle value);

// The layout of a NumPy array, a memoryview or a DLPack array. `name` is for errors.
Layout layout_of(nb::handle name, nb::handle array, bool is_output = false);

// The same for a value of any type. It gives nothing unless the value is an array that has a
// `shape`. That leaves out Arrow's columns, which have DLPack's methods but are read otherwise.
std::optional<Layout> layout_if_array(nb::handle name, nb::handle value);

// The numpy.ndarray or DeviceArray for a layout from Layout::allocate.
nb::object array_of(const Layout& layout);
