#include "base/limits.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <new>
#include <thread>

#include "base/cgroup.hpp"

namespace ringmill {
namespace {

// The files are read once, since that takes far longer than opening a handle. There is no lock,
// which a fork could leave held.
CgroupLimits cgroup_limits() try {
  static std::atomic<uint64_t> cores{0}, memory{0};  // zero until they have been read
  if (cores == 0) {
    const CgroupLimits limits = read_cgroup_limits();
    memory = limits.memory, cores = limits.cores;
  }
  return {cores, memory};
} catch (const std::bad_alloc&) {
  return {};
}

unsigned allowed_processors() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace

unsigned available_cores() {
  return std::min<uint64_t>(allowed_processors(), cgroup_limits().cores);
}

uint64_t available_memory() {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit = {};
    if (getrlimit(resource, &limit) == 0) bytes = std::min<uint64_t>(bytes, limit.rlim_cur);
  }
  return std::min(bytes, cgroup_limits().memory);
}

}  // namespace ringmill
