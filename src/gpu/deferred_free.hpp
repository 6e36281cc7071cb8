// Frees buffers that work of the caller's may still be using, without waiting for that work.
//
// The library cannot know which streams such work is on. DLPack names one, but JAX computes on
// another, and a user of PyTorch may change streams later. So the buffers are held until every
// stream has finished what it had. A background thread waits for that, about 50 ms after a free,
// and once for all the buffers that were freed meanwhile.
#pragma once

#include <memory>

#include "gpu/buffer.hpp"

namespace ringmill::gpu {

void free_when_unused(std::unique_ptr<Buffer> buffer) noexcept;

// Has the same thread call DevicePool::trim, which waits only for the pool's own wipes.
void trim_pool_later(int device);

// While one of these exists, the background thread does not start to wait, unless much memory is
// held. It is for the library's own long kernels, behind which that wait would hold everything up.
class PostponeFrees {
 public:
  PostponeFrees() noexcept;
  PostponeFrees(const PostponeFrees&) = delete;
  PostponeFrees& operator=(const PostponeFrees&) = delete;
  ~PostponeFrees();
};

// Waits until every buffer given to free_when_unused has been freed, and the pools have been
// trimmed. It also runs at exit.
void finish_deferred_frees() noexcept;

}  // namespace ringmill::gpu
