// ringmill_keys_join, of the section "Keys" of ringmill.h.
#include <algorithm>
#include <memory>
#include <span>

#include "api/call/boundary.hpp"
#include "api/keys.hpp"

using namespace ringmill;

ringmill_status ringmill_keys_join(ringmill_keys** table, const ringmill_keys* const* parts,
                                   size_t count) {
  return guard([&] {
    ringmill_keys*& out = require(table, "table");
    if (count == 0) fail(Fault::input, "count: expected at least one handle");
    const std::span handles(&require(parts, "parts"), count);
    const ringmill_keys& first = require(handles[0], "parts");
    uint64_t total = 0, max_size = 0;
    for (size_t i = 0; i < count; ++i) {
      const ringmill_keys& part = require(handles[i], "parts");
      if (&part.algorithm != &first.algorithm || part.kind != first.kind)
        fail(Fault::input, "parts[", i, "]: its algorithm or kind of key is not that of parts[0]");
      total += part.count, max_size = std::max(max_size, part.on_host().width);
    }
    auto keys = std::make_unique<ringmill_keys>(first.algorithm, first.kind, total, max_size);
    const StackWiper wiper;  // the copies pass through registers
    for (uint64_t next = 0; const ringmill_keys* part : handles) {
      for (uint64_t i = 0; i < part->count; ++i) {
        const Row key = part->on_host()[i];
        std::copy_n(key.data, key.size, keys->put(next++, key.size));
      }
    }
    out = keys.release();
  });
}
