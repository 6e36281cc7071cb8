// How much of the machine this process may use.
#pragma once

#include <cstdint>

namespace ringmill {

// The number of processors that this process may run on, or its cgroup's CPU quota if that is less.
unsigned available_cores();

// The bytes of host memory that this process may use, however much of that is in use now: the least
// of the machine's memory, its resource limits and its cgroup's limit.
uint64_t available_memory();

}  // namespace ringmill
