// ringmill_share_work, from the section "Batch arguments" of ringmill.h.
#include "base/threads.hpp"
#include "ringmill.h"

void ringmill_share_work(void (*task)(void*, uint32_t, uint32_t), void* context, uint32_t parts) {
  ringmill::parallel_for(ringmill::started_threads(), task != nullptr ? parts : 0,
                         [=](size_t part) { task(context, static_cast<uint32_t>(part), parts); });
}
