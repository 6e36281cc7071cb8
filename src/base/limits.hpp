// How much of the machine this process may use.
#pragma once

#include <cstdint>

namespace ringmill {

// The number of processors that this process may run on.
unsigned available_cores();

// The bytes of host memory that this process may use, however much of that is in use now.
uint64_t available_memory();

}  // namespace ringmill
