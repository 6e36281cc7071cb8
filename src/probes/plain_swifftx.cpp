// The serial SWIFFTX on one core.
#include "probes/plain_swifftx.hpp"

using namespace ringmill::swifftx;

// Compresses `count` dense rows.
extern "C" [[gnu::visibility("default")]] int ringmill_probe_plain_swifftx_on_cpu(
    uint8_t* out, const uint8_t* blocks, uint64_t count) {
  static const plain::Tables tables = plain::make_tables();
  for (uint64_t i = 0; i < count; ++i)
    plain::compress(out + i * kPackedSize, blocks + i * kBlockSize, tables);
  return 0;
}
