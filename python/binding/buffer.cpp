#include "buffer.hpp"

#include <map>

namespace {

// A smaller host buffer is always wiped, which costs less than keeping track of it.
constexpr size_t kMinPublicSize = 8 << 10;

// A smaller host buffer is freed sooner than another thread could take the GIL.
constexpr size_t kMinSizeToReleaseGil = 1 << 20;

// The buffers that will not be wiped, by their addresses. They are found by address because a view
// made by another library does not say which Buffer owns it. The GIL guards the map.
std::map<uintptr_t, Buffer*>& public_buffers() {
  static auto& buffers = *new std::map<uintptr_t, Buffer*>;  // arrays may outlive static objects
  return buffers;
}

int get_buffer(PyObject* self, Py_buffer* view, int flags) {
  const Buffer* buffer = nb::inst_ready(self) ? nb::inst_ptr<Buffer>(self) : nullptr;
  if (buffer != nullptr && !buffer->is_on_gpu()) {
    const auto size = static_cast<Py_ssize_t>(buffer->size());
    return PyBuffer_FillInfo(view, self, buffer->data(), size, /*readonly=*/0, flags);
  }
  view->obj = nullptr;
  PyErr_SetString(PyExc_BufferError, "this is not host memory");
  return -1;
}

}  // namespace

Buffer::Buffer(size_t size, int place, Contents contents)
    : size_(size),
      place_(place),
      is_public_(contents == Contents::kPublic &&
                 (is_on_gpu() ? size != 0 : place == RINGMILL_HOST && size >= kMinPublicSize)) {
  uint32_t promises = is_on_gpu() ? RINGMILL_NO_QUEUED_WORK : 0;
  if (is_public_) promises |= RINGMILL_HOLDS_NO_SECRET;
  const auto allocate = [&] { return ringmill_buffer_for_output(&buffer_, size, place, promises); };
  check(place == RINGMILL_HOST ? allocate() : without_gil(allocate));
  if (is_public_) public_buffers()[address()] = this;
}

Buffer::~Buffer() {
  if (is_public_) public_buffers().erase(address());
  if (place_ == RINGMILL_HOST && size_ < kMinSizeToReleaseGil) {
    ringmill_buffer_free(buffer_);
  } else {
    without_gil([&] { return ringmill_buffer_free(buffer_), 0; });
  }
}

nb::object Buffer::create(size_t size, int place, Contents contents) {
  static const nb::handle type = nb::type<Buffer>();
  nb::object object = nb::inst_alloc(type);
  new (nb::inst_ptr<Buffer>(object)) Buffer(size, place, contents);
  nb::inst_mark_ready(object);
  return object;
}

void Buffer::expect_secret_at(uintptr_t address) {
  auto found = public_buffers().upper_bound(address);
  if (found == public_buffers().begin()) return;
  Buffer& buffer = *(--found)->second;
  if (address - found->first >= buffer.size_) return;
  ringmill_buffer_withdraw(buffer.buffer_, RINGMILL_HOLDS_NO_SECRET);
  buffer.is_public_ = false;
  public_buffers().erase(found);
}

void Buffer::expect_other_library() {
  expect_secret_at(address());
  ringmill_buffer_withdraw(buffer_, RINGMILL_NO_QUEUED_WORK);
}

void bind_buffer(nb::module_& m) {
  static PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(get_buffer)}, {}};
  const nb::class_<Buffer> buffer(m, "Buffer", nb::type_slots(slots));
  m.def("pinned_buffer", [](size_t size) { return Buffer::create(size, RINGMILL_PINNED); });
  m.def("release_memory", [] {
    uint64_t bytes = 0;
    check(without_gil([&] { return ringmill_release_memory(&bytes); }));
    return bytes;
  });
}
