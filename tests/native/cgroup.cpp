// Prints the cores and the bytes of memory that a folder of mock cgroup files allows.
// Usage: cgroup FOLDER
#include "base/cgroup.hpp"

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const ringmill::CgroupLimits limits = ringmill::read_cgroup_limits(argv[1]);
  for (const uint64_t limit : {limits.cores, limits.memory})
    std::cout << (limit == limits.kNone ? "None" : std::to_string(limit)) << '\n';
}
