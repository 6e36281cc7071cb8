// Memory for results and for temporary copies, from the library's pools.
#pragma once

#include "calls.hpp"

// Whether memory must be wiped when it is freed.
enum class Contents { kSecret, kPublic };

// Owns a ringmill_buffer. One in host memory has Python's buffer protocol, so it can be the `base`
// of a NumPy array, which frees it with the array's last view.
class Buffer {
 public:
  // `place` is a GPU's number, RINGMILL_HOST or RINGMILL_PINNED. The memory is not initialised.
  Buffer(size_t size, int place, Contents contents = Contents::kSecret);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  // A new Buffer, as a Python object.
  static nb::object create(size_t size, int place, Contents contents = Contents::kSecret);

  // If this address lies in a public Buffer, makes that one be wiped after all.
  static void expect_secret_at(uintptr_t address);

  // Says that another library may queue work on this device memory, and write secrets to it.
  void expect_other_library();

  uint8_t* data() const { return static_cast<uint8_t*>(ringmill_buffer_data(buffer_)); }
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(data()); }
  size_t size() const { return size_; }
  bool is_on_gpu() const { return place_ >= 0; }

 private:
  ringmill_buffer* buffer_ = nullptr;
  size_t size_;
  int place_;
  bool is_public_;
};
