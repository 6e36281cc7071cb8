// Arrays on a GPU, in and out by DLPack.
#include <nanobind/ndarray.h>
#include <nanobind/stl/pair.h>

#include <memory>
#include <string_view>

#include "imports.hpp"
#include "layout.hpp"

namespace {

constexpr const char* kUnconsumed = "dltensor";
constexpr const char* kVersioned = "dltensor_versioned";
constexpr int32_t kCuda = 2;

// NumPy's kinds of dtype, each at the position of DLPack's code for it.
constexpr std::string_view kKinds = "iuf??cb";

// DLPack's DLManagedTensor.
struct ManagedTensor {
  nb::dlpack::dltensor tensor;
  void* context;
  void (*deleter)(ManagedTensor*);
};

// A tensor that we export, with what it must keep alive.
struct ExportedTensor {
  ManagedTensor managed;
  Shape shape;
  nb::object owner;
};

// DLPack's DLManagedTensorVersioned, from version 1.0 on.
struct VersionedTensor {
  static constexpr uint64_t kReadOnly = 1, kIsCopied = 2;
  uint32_t major, minor;
  void* context;
  void (*deleter)(VersionedTensor*);
  uint64_t flags;
  nb::dlpack::dltensor tensor;
};

Layout layout_of_tensor(nb::handle name, const nb::dlpack::dltensor& t, nb::handle capsule) {
  const int bits = t.dtype.bits * t.dtype.lanes;
  if (t.dtype.code >= kKinds.size() || kKinds[t.dtype.code] == '?' || bits == 0 || bits % 8 != 0) {
    fail(input_type_error, "{}: got DLPack type {} of {} bits, expected integers", name,
         t.dtype.code, bits);
  }
  Layout layout = {.address = reinterpret_cast<uintptr_t>(t.data) + t.byte_offset,
                   .shape = Shape(t.shape, t.shape + t.ndim),
                   .strides = {},
                   .dtype = {kKinds[t.dtype.code], bits / 8},
                   .gpu = t.device.device_id,
                   .owner = nb::borrow(capsule)};
  layout.make_dense();
  // CuPy divides a negative stride by the item's size as an unsigned number. Multiplying modulo
  // 2^64 undoes that.
  for (int32_t axis = 0; t.strides != nullptr && axis < t.ndim; ++axis)
    layout.strides[axis] =
        static_cast<int64_t>(static_cast<uint64_t>(t.strides[axis]) * (bits / 8));
  return layout;
}

// The layout of the array in a capsule, and whether the capsule says if it is writable. The capsule
// is left unconsumed, so it owns the memory for as long as the layout holds it.
std::pair<Layout, bool> read_capsule(nb::handle name, nb::handle capsule) {
  if (PyCapsule_IsValid(capsule.ptr(), kVersioned) != 0) {
    const auto* given =
        static_cast<VersionedTensor*>(PyCapsule_GetPointer(capsule.ptr(), kVersioned));
    if (given->major != 1) throw nb::buffer_error("its version of DLPack is not 1");
    Layout layout = layout_of_tensor(name, given->tensor, capsule);
    layout.is_writable = (given->flags & (given->kReadOnly | given->kIsCopied)) == 0;
    return {std::move(layout), true};
  }
  const auto* managed =
      static_cast<ManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), kUnconsumed));
  if (managed == nullptr) throw nb::python_error();
  return {layout_of_tensor(name, managed->tensor, capsule), false};
}

// A capsule for an array on a GPU, from Layout::allocate.
nb::object make_capsule(const Layout& array) {
  nb::cast<Buffer&>(array.owner).expect_other_library();
  auto exported = std::make_unique<ExportedTensor>(ExportedTensor{{}, array.shape, array.owner});
  nb::dlpack::dltensor& t = exported->managed.tensor;
  t.data = reinterpret_cast<void*>(array.address);
  t.device = {kCuda, array.gpu.value_or(0)};
  t.ndim = static_cast<int32_t>(exported->shape.size());
  t.dtype = {static_cast<uint8_t>(kKinds.find(array.dtype.kind)),
             static_cast<uint8_t>(8 * array.dtype.size), 1};
  t.shape = exported->shape.data();
  exported->managed.context = exported.get();
  exported->managed.deleter = [](ManagedTensor* managed) {
    if (Py_IsInitialized() == 0) return;
    const nb::gil_scoped_acquire gil;
    delete static_cast<ExportedTensor*>(managed->context);
  };
  PyObject* capsule = PyCapsule_New(&exported->managed, kUnconsumed, [](PyObject* self) {
    if (PyCapsule_IsValid(self, kUnconsumed) == 0) return;  // a consumer renamed it, and owns it
    auto* managed = static_cast<ManagedTensor*>(PyCapsule_GetPointer(self, kUnconsumed));
    managed->deleter(managed);
  });
  if (capsule == nullptr) throw nb::python_error();
  static_cast<void>(exported.release());
  return nb::steal(capsule);
}

}  // namespace

void bind_dlpack(nb::module_& m) {
  m.def("read_capsule", read_capsule);
  m.def("make_capsule", make_capsule);
}
