#include "gpu/deferred_free.hpp"

#include <atomic>
#include <bitset>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "gpu/device_pool.hpp"

namespace ringmill::gpu {
namespace {

// While the background thread waits, CUDA holds up the launches of all other threads (see
// wait_for_all_streams). So it does that no more often than this, unless much memory is held.
constexpr auto kDelay = std::chrono::milliseconds(50);
constexpr size_t kMaxHeldBytes = size_t{1} << 30;

std::atomic<int> postponements{0};

struct Queue {
  static Queue& get() {
    static auto* const queue = [] {
      std::atexit(finish_deferred_frees);
      return new Queue;  // never destroyed: buffers may outlive main
    }();
    return *queue;
  }

  std::mutex freeing;  // held from taking the buffers until they have been freed
  std::mutex mutex;    // guards the members below
  std::condition_variable grown;
  std::vector<std::unique_ptr<Buffer>> buffers;
  size_t bytes = 0;
  std::bitset<kMaxDevices> pools_to_trim;
  bool has_thread = false;
};

void wait_for_users_of(const Buffer& buffer) noexcept {
  ignore_errors([&] {
    const UseDevice use(buffer.device());
    wait_for_all_streams();
  });
}

// The background thread, which ends when nothing is left to free.
void free_in_background(Queue* queue) {
  std::unique_lock lock(queue->mutex);
  while (!queue->buffers.empty() || queue->pools_to_trim.any()) {
    const bool is_urgent =
        queue->grown.wait_for(lock, kDelay, [=] { return queue->bytes >= kMaxHeldBytes; });
    if (!is_urgent && postponements != 0) continue;
    lock.unlock();
    finish_deferred_frees();
    lock.lock();
  }
  queue->has_thread = false;
}

// The queue's mutex must be held.
void start_thread(Queue& queue) {
  if (!queue.has_thread) std::thread(free_in_background, &queue).detach();
  queue.has_thread = true;
}

void free_buffers(Queue& queue) {
  std::unique_lock lock(queue.mutex);
  const auto buffers = std::exchange(queue.buffers, {});
  queue.bytes = 0;
  lock.unlock();
  std::bitset<kMaxDevices> has_waited;
  for (const auto& buffer : buffers) {
    if (!has_waited[buffer->device()]) wait_for_users_of(*buffer);
    has_waited[buffer->device()] = true;
  }
}

void trim_pools(Queue& queue) {
  std::unique_lock lock(queue.mutex);
  const auto devices = std::exchange(queue.pools_to_trim, {});
  lock.unlock();
  for (int device = 0; device < kMaxDevices; ++device) {
    if (!devices[device]) continue;
    const UseDevice use(device);
    DevicePool::of(device).trim();
  }
}

}  // namespace

void trim_pool_later(int device) {
  Queue& queue = Queue::get();
  const std::lock_guard lock(queue.mutex);
  start_thread(queue);
  queue.pools_to_trim[device] = true;
}

PostponeFrees::PostponeFrees() noexcept { ++postponements; }
PostponeFrees::~PostponeFrees() { --postponements; }

void free_when_unused(std::unique_ptr<Buffer> buffer) noexcept {
  if (!buffer || lost_to_fork()) return;
  ignore_errors([&] {
    Queue& queue = Queue::get();
    const std::lock_guard lock(queue.mutex);
    start_thread(queue);
    queue.bytes += queue.buffers.emplace_back(std::move(buffer))->size();
    if (queue.bytes >= kMaxHeldBytes) queue.grown.notify_one();
  });
  // NOLINTNEXTLINE(bugprone-use-after-move): it is still here if no thread or memory could be had
  if (buffer) wait_for_users_of(*buffer);
}

void finish_deferred_frees() noexcept {
  if (!is_started() || lost_to_fork()) return;
  ignore_errors([] {
    Queue& queue = Queue::get();
    const std::lock_guard freeing(queue.freeing);
    free_buffers(queue);
    trim_pools(queue);
  });
}

}  // namespace ringmill::gpu
