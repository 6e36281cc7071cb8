#include "api/call/settings.hpp"

#include "api/call/boundary.hpp"
#include "api/devices.hpp"
#include "base/limits.hpp"

namespace ringmill {

Settings::Settings(const ringmill_config* config) {
  constexpr unsigned kMaxThreads = 1024;
  const ringmill_config chosen = config ? require_sized(config, "config") : ringmill_config{};
  if (chosen.threads > kMaxThreads) {
    fail(Fault::input, "threads: got ", chosen.threads, ", expected at most ", kMaxThreads);
  }
  target = choose_target(chosen.simd);
  device = parse_device(chosen.device);
  threads = chosen.threads != 0 ? chosen.threads : available_cores();
  chunk = chosen.chunk;
}

}  // namespace ringmill
