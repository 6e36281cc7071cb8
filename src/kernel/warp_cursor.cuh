// For GPU kernels in which each lane of a Warp owns an item. The lane does its item's serial work,
// such as hashing, by itself. For work that is parallel within an item, the whole warp serves each
// owner in turn (for_each_owner). "Collective" here means that all 32 lanes must call.
#pragma once

#include <algorithm>

#include "batch/job.hpp"
#include "gpu/launch.cuh"
#include "gpu/warp.cuh"

namespace ringmill::warp {

// Sixteen bytes that move in one instruction.
struct alignas(16) Vec16 {
  uint32_t words[4];
};

// The low bytes of four words, as one word.
template <class T>
RINGMILL_DEVICE uint32_t low_bytes(const T* four) {
  return byte_perm(byte_perm(four[0], four[1], 0x40), byte_perm(four[2], four[3], 0x40), 0x5410);
}

// Collective. Zeroes the first `size` bytes of shared memory, a multiple of 16.
RINGMILL_DEVICE void zero_shared_memory(uint32_t size) {
  sync();
  auto* vectors = reinterpret_cast<Vec16*>(shared_memory());
  for (uint32_t i = lane(); i < size / sizeof(Vec16); i += 32) vectors[i] = {};
  sync();
}

// The items of one launch, and how they are spread over lanes. `launch` fills it in.
struct Schedule {
  uint64_t* first_failed;
  uint32_t begin, end;  // the range of items
  uint32_t lanes;       // how many lanes of each warp own items
  uint32_t shared_bytes;
};

// Steps a lane through its items. The constructor, which is collective, zeroes shared memory, and
// close() wipes it.
class Cursor {
 public:
  RINGMILL_DEVICE Cursor(const Job& job, const Schedule& schedule)
      : job_(job),
        schedule_(schedule),
        item_(static_cast<uint32_t>(lane()) < schedule.lanes
                  ? schedule.begin + index() * schedule.lanes + lane()
                  : ~0U) {
    zero_shared_memory(schedule_.shared_bytes);
  }

  RINGMILL_DEVICE uint32_t item() const { return item_; }

  // Whether this lane has an item.
  RINGMILL_DEVICE bool live() const { return item_ < schedule_.end; }

  // Collective.
  RINGMILL_DEVICE bool any_live() const { return ballot(live()) != 0; }

  // Records the verdict, without a branch on it, and moves to the lane's next item.
  RINGMILL_DEVICE void advance(bool ok) {
    job_.set_verdict(item_, ok);
    const uint32_t mark = item_ | (0U - ok);
    first_failed_ = mark < first_failed_ ? mark : first_failed_;
    item_ += count() * schedule_.lanes;
  }

  // Collective. Reports the lane's first failed item, and wipes shared memory.
  RINGMILL_DEVICE void close() const {
    atomic_min(schedule_.first_failed, static_cast<int64_t>(static_cast<int32_t>(first_failed_)));
    zero_shared_memory(schedule_.shared_bytes);
  }

 private:
  const Job& job_;
  const Schedule& schedule_;
  uint32_t item_;  // the pipeline keeps a job far below 2^31 items
  uint32_t first_failed_ = ~0U;
};

// Collective. The pointer that lane `from` holds.
template <class T>
RINGMILL_DEVICE T* pointer_of(int from, T* mine) {
  return global(reinterpret_cast<T*>(broadcast(reinterpret_cast<uintptr_t>(mine), from)));
}

// Collective. Calls visit(owner, next) on all lanes, for each lane `owner` whose flag is set. The
// flags must be public. `next` is the following owner, for prefetching, or `owner` for the last.
template <class Visit>
RINGMILL_DEVICE void for_each_owner(bool flag, Visit visit) {
  sync();
  RINGMILL_ROLLED
  for (uint32_t owners = ballot(flag); owners != 0;) {
    const int owner = lowest_bit(owners);
    owners &= owners - 1;
    visit(owner, owners != 0 ? lowest_bit(owners) : owner);
  }
  sync();
}

// Collective. Starts to fetch up to 4 KiB at the pointer that lane `from` holds.
RINGMILL_DEVICE void prefetch_row(int from, const uint8_t* mine, int size) {
  const uint8_t* row = pointer_of(from, mine);
  const int at = 128 * lane();
  if (at < size + 128) prefetch(row + (at < size ? at : size - 1));
}

// Collective. Zeroes the output rows of the lanes whose public flag is set.
RINGMILL_DEVICE void zero_outputs(const Job& job, uint32_t item, bool flag) {
  for_each_owner(flag, [&](int owner, int /*next*/) {
    const uint64_t failed = broadcast(item, owner);
    for (int column = kOutput; column <= kSecondOutput; ++column) {
      const Rows& rows = job.columns[column];
      for (uint32_t i = lane(); i < rows.width; i += 32) rows.data[failed * rows.stride + i] = 0;
    }
  });
}

// Wipes a lane's local array, which the compiler may have put in device memory.
template <class T, int Size>
RINGMILL_DEVICE void wipe(T (&array)[Size]) {
  volatile T* items = array;
  for (int i = 0; i < Size; ++i) items[i] = 0;
}

// How `launch` spreads a job over warps and lanes.
struct LaunchPolicy {
  // A small job first spreads over this many warps on each multiprocessor, and only then fills
  // their lanes, because a warp takes its owners one after another.
  uint32_t warps_before_lanes;
  // The most items for each lane in one launch. These kernels outgrow the instruction cache, so
  // they are fast only while warps run the same code at the same time, as they do when a launch
  // starts.
  uint32_t items_per_lane;
};

// Queues as many launches as the job needs, of a kernel that has the members `job` and `schedule`.
template <class Kernel>
void launch(Kernel kernel, uint32_t shared_bytes, LaunchPolicy policy, gpu::LaunchContext queue) {
  const gpu::Capacity capacity = gpu::capacity<Kernel>(shared_bytes);
  const uint32_t at_once = capacity.multiprocessors * capacity.warps_per_multiprocessor;
  const uint32_t spread_over =
      capacity.multiprocessors *
      std::min(policy.warps_before_lanes, capacity.warps_per_multiprocessor);
  for (uint32_t begin = 0, end = 0; end < kernel.job.count; begin = end) {
    end = std::min<uint64_t>(begin + uint64_t{policy.items_per_lane} * 32 * at_once,
                             kernel.job.count);
    const uint32_t lanes = std::min(ceil_div(end - begin, spread_over), 32U);
    kernel.schedule = {queue.first_failed, begin, end, lanes, shared_bytes};
    gpu::launch(kernel, std::min(ceil_div(end - begin, lanes), at_once), shared_bytes,
                queue.stream);
  }
}

}  // namespace ringmill::warp
