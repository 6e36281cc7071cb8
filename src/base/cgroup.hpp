// The limits that Linux's control groups put on this process, as in a container or a systemd unit.
#pragma once

#include <cstdint>
#include <string>

namespace ringmill {

struct CgroupLimits {
  static constexpr uint64_t kNone = ~uint64_t{0};

  uint64_t cores = kNone;   // the CPU quota over its period, rounded up
  uint64_t memory = kNone;  // in bytes
};

// The lowest limits of the process's groups and of their visible ancestors, in cgroup v2 and v1. A
// file that is absent or malformed sets no limit. `root` is put before every path.
CgroupLimits read_cgroup_limits(const std::string& root = "");

}  // namespace ringmill
