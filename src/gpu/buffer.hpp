// Buffers of pinned or device memory, which are wiped when they are freed, and copies to them.
#pragma once

#include <optional>

#include "base/once.hpp"
#include "gpu/pinned_pages.hpp"
#include "gpu/runtime.hpp"

namespace ringmill::gpu {

// What a new buffer holds.
enum class Contents { zeros, undefined };

// Nothing may be using a buffer when it is destroyed; if something may be, see deferred_free.hpp.
// Destroying a device buffer does not wait. Destroying a pinned one waits for all streams.
class Buffer {
 public:
  Buffer(Memory memory, int device, size_t size, Contents contents = Contents::zeros,
         InChild in_child = InChild::zeros);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  uint8_t* data() const { return data_; }
  size_t size() const { return size_; }
  int device() const { return device_; }

  // Wipes the buffer now, if its device can be reached. Nothing may be using it.
  void scrub() const noexcept;

  bool is_secret = true;  // if it is not, the destructor does not wipe device memory

 private:
  void zero() const;
  void free() noexcept;

  Memory memory_;
  int device_;
  size_t size_;
  uint8_t *allocation_ = nullptr, *data_ = nullptr;
  std::optional<PinnedPages> pages_;
};

// Copies between any kinds of memory, after the work on the device's legacy default stream, and
// waits for the copy. It is for the caller's memory, which such work may be writing.
void copy_sync(void* to, const void* from, size_t size, int device);

// Copies from the host to memory on a GPU that no queued work uses, and waits for nothing but the
// copy. The bytes go through pinned memory that is wiped. From ordinary memory, the driver would
// copy them to a staging buffer of its own, and leave them there.
void upload(void* to, const void* from, size_t size, int device);

// A table of public values on the host, which is copied to each GPU on its first use there.
template <class T>
class Mirrored {
 public:
  const T* on(int device) const {
    const auto make_copy = [&] {
      auto copy = std::make_unique<Buffer>(Memory::device, device, sizeof(T), Contents::undefined);
      upload(copy->data(), &host, sizeof(T), device);
      return copy;
    };
    return reinterpret_cast<const T*>(copies_[device].get(make_copy).data());
  }

  T host = {};

 private:
  Once<Buffer> copies_[kMaxDevices];
};

}  // namespace ringmill::gpu
