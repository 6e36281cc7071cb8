// Stands between the library and what it allocates or asks of CUDA, to see its memory and to make
// its requests fail. The program links the library's objects, with the linker's --wrap for CUDA.
#pragma once

#include "workload.hpp"

namespace trust {

enum class Place { stack, heap, freed, pinned, device, other_stack };

struct Image {
  Place place;
  uintptr_t identity;  // the same for the same memory after two runs of a step
  Bytes bytes;
};

// Which request fails.
struct Fault {
  enum Kind { none, allocation, entropy, cuda, cuda_for_good } kind = none;
  int after = 0;  // so many others of its kind
};

struct Outcome {
  ringmill_status status;
  bool struck;         // whether the fault came about
  size_t stack_depth;  // in bytes
};

// Runs `body` on a stack of its own, and takes all that it allocates to be the library's.
Outcome watch(const std::function<ringmill_status()>& body, Fault fault = {});

// That stack, all of the library's memory, and what the last `watch` freed, as it was then.
std::vector<Image> images();

size_t live_blocks();

// Adds the stacks of so many of the library's threads to the images.
void watch_workers(unsigned threads);

const char* name_of(Place place);

}  // namespace trust
