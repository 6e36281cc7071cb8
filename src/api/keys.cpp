// The section "Keys" of ringmill.h, but for ringmill_scheme_reserve (reserve.cpp).
#include "api/keys.hpp"

#include <memory>
#include <optional>
#include <utility>

#include "api/call/boundary.hpp"
#include "api/call/byte_call.hpp"
#include "api/call/rows.hpp"

using namespace ringmill;

namespace {

KeyKind read_key_kind(ringmill_key_kind kind) {
  if (kind == RINGMILL_PUBLIC_KEY) return KeyKind::public_key;
  if (kind == RINGMILL_SECRET_KEY) return KeyKind::secret_key;
  fail(Fault::input, "kind: expected RINGMILL_PUBLIC_KEY or RINGMILL_SECRET_KEY");
}

// Calls each(i) for the keys of a table, on several threads. Returns the first i for which it is
// false, or kNoItem. Keys after that one may be skipped.
template <class Each>
uint64_t for_each_key(const ringmill_keys::Threads& threads, uint64_t count, Each each) {
  struct Kernel final : CpuKernel {
    explicit Kernel(Each each) : each(each) {}
    uint64_t run(const Job& job) const override {
      for (uint64_t i = 0; i < job.count && job.first < first_failed; ++i) {
        if (!each(job.first + i)) return first_failed = job.first, i;
      }
      return kNoItem;
    }
    Each each;
    mutable std::atomic<uint64_t> first_failed{kNoItem};
  };
  constexpr uint64_t kMinKeysPerThread = 512;
  Batch batch;
  batch.job.count = count;
  batch.threads = std::clamp<uint64_t>(count / kMinKeysPerThread, 1, threads.count);
  batch.interrupt = threads.interrupt;
  return run_on_cpu(batch, Kernel(each));
}

Interrupt interrupt_of(const ringmill_options* options) {
  if (options == nullptr) return {};
  return {require_sized(options, "options").interrupted, options->context};
}

// Copies the rows into a new table, and checks the copies, which another thread cannot change.
ringmill_keys* import_keys(const ringmill_scheme& scheme, KeyKind kind, const Rows& rows,
                           uint64_t count, Arity arity, const ringmill_options* options) {
  const KeyedAlgorithm& algorithm = scheme.keyed();
  // Throws if key i is malformed, with a message that says how.
  const auto check_one = [&](uint64_t i) {
    Scratch scratch(Scratch::kForArguments);
    Row key = rows[i];
    const uint64_t size =
        key.size == kBadSize ? 0 : std::min(key.size, max_key_size(scheme.description(), kind));
    const uint8_t* original = std::exchange(key.data, scratch.take<uint8_t>(size));
    std::copy_n(original, size, key.data);
    const std::string error = key_error(scheme, kind, key);
    if (error.empty()) return;
    fail(Fault::input, name_of(kind), arity == Arity::single ? "" : concat("s[", i, "]"), ": ",
         error);
  };
  if (count > 1) check_one(0);  // so that a table of wrong keys fails before it is allocated
  uint64_t max_size = max_key_size(scheme.description(), kind);
  // A table of seeds need not have room for expanded keys.
  const bool may_be_seeds = scheme.description().expanded_key_size != 0 && count != 0;
  if (may_be_seeds) max_size = std::min(max_size, RowStats(rows, count).longest);
  auto keys = std::make_unique<ringmill_keys>(algorithm, kind, count, max_size);
  const auto import_one = [&](uint64_t i) {
    const Row key = rows[i];
    if (key.size > max_size) return false;
    std::copy_n(key.data, key.size, keys->put(i, key.size));
    return keys->is_valid(i, scheme.target);
  };
  // A lone public key needs neither threads nor a wiped stack.
  const ringmill_keys::Threads threads = {scheme.threads, interrupt_of(options)};
  const uint64_t failed = count == 1 && kind == KeyKind::public_key
                              ? (import_one(0) ? kNoItem : 0)
                              : for_each_key(threads, count, import_one);
  if (failed == kNoItem) return keys.release();
  check_one(failed);
  fail(Fault::input, "rows: they changed during the call");
}

void export_key(uint8_t* raw, size_t capacity, size_t* raw_size, const ringmill_keys* keys,
                uint64_t index, bool expanded) {
  size_t& size = require(raw_size, "raw_size");
  if (index >= require(keys, "keys").count) {
    fail(Fault::input, "index: got ", index, ", the table has ", keys->count, " keys");
  }
  const KeyedAlgorithm& algorithm = keys->algorithm;
  const Row key = keys->on_host()[index];
  const bool expands = expanded && keys->kind == KeyKind::secret_key &&
                       key.size < algorithm.description.expanded_key_size;
  const size_t needed = expands ? algorithm.description.expanded_key_size : key.size;
  if (raw != nullptr && capacity < needed) {
    fail(Fault::input, "raw: got room for ", capacity, " bytes, the key has ", needed);
  }
  std::optional<StackWiper> wiper;
  if (raw != nullptr && keys->kind == KeyKind::secret_key) wiper.emplace();
  if (raw != nullptr && expands) {
    keys->with_expanded(index, choose_target(),
                        [&](const uint8_t* form) { std::memcpy(raw, form, needed); });
  } else if (raw != nullptr) {
    std::memcpy(raw, key.data, needed);
  }
  size = needed;
}

}  // namespace

const char* ringmill::name_of(KeyKind kind) {
  return kind == KeyKind::public_key ? "public_key" : "secret_key";
}

uint64_t ringmill::max_key_size(const Description& d, KeyKind kind) {
  return kind == KeyKind::public_key ? d.public_key_size : d.max_secret_key_size;
}

std::string ringmill::key_error(const ringmill_scheme& scheme, KeyKind kind, Row key) {
  if (key.size == kBadSize) return kOutOfBounds;
  const StackWiper wiper;
  std::string error = scheme.keyed().check_key(scheme.target, kind, key);
  if (error.empty()) return error;
  for (const RegistryEntry& other : registry()) {
    const auto* keyed = dynamic_cast<const KeyedAlgorithm*>(&other.algorithm);
    if (&other != &scheme.entry && keyed != nullptr && keyed->claims(key)) {
      return concat(error, " (it is a key for ", other.info.name, ")");
    }
  }
  // The keys of the KEMs and of ML-DSA have no header, but their size tells a family's sets apart.
  const Description& wanted = scheme.description();
  for (const RegistryEntry& other : registry()) {
    const Description& d = other.algorithm.description;
    if ((wanted.shared_secret_size != 0 || wanted.expanded_key_size != 0) &&
        std::strcmp(d.family, wanted.family) == 0 && key.size == max_key_size(d, kind) &&
        key.size != max_key_size(wanted, kind)) {
      return concat(error, " (", key.size, " is the size for ", d.name, ")");
    }
  }
  return error;
}

ringmill_status ringmill_key_import(ringmill_keys** key, const ringmill_scheme* scheme,
                                    ringmill_key_kind kind, const uint8_t* raw, size_t raw_size) {
  return guard([&] {
    ringmill_keys*& out = require(key, "key");
    const Rows rows = read_rows(ringmill_rows(raw, 1, raw_size), "raw");
    out = import_keys(require(scheme, "scheme"), read_key_kind(kind), rows, 1, Arity::single,
                      nullptr);
  });
}

ringmill_status ringmill_keys_import(ringmill_keys** keys, const ringmill_scheme* scheme,
                                     ringmill_key_kind kind, const ringmill_batch* rows) {
  return ringmill_keys_import_batch(keys, scheme, kind, rows, nullptr);
}

ringmill_status ringmill_keys_import_batch(ringmill_keys** keys, const ringmill_scheme* scheme,
                                           ringmill_key_kind kind, const ringmill_batch* rows,
                                           const ringmill_options* options) {
  return guard([&] {
    ringmill_keys*& out = require(keys, "keys");
    const ringmill_batch& batch = require_sized(rows, "rows");
    if ((batch.flags & ~uint32_t{RINGMILL_SCATTERED}) != 0)
      fail(Fault::input, "rows: a key table is imported from plain host rows");
    out = import_keys(require(scheme, "scheme"), read_key_kind(kind), read_rows(batch, "rows"),
                      batch.count, Arity::batch, options);
  });
}

uint64_t ringmill_keys_count(const ringmill_keys* keys) { return keys ? keys->count : 0; }

ringmill_status ringmill_keys_export(uint8_t* raw, size_t capacity, size_t* raw_size,
                                     const ringmill_keys* keys, uint64_t index) {
  return guard([&] { export_key(raw, capacity, raw_size, keys, index, false); });
}

ringmill_status ringmill_keys_export_expanded(uint8_t* raw, size_t capacity, size_t* raw_size,
                                              const ringmill_keys* keys, uint64_t index) {
  return guard([&] { export_key(raw, capacity, raw_size, keys, index, true); });
}

ringmill_status ringmill_keys_mark(uint8_t* before, const ringmill_keys* keys,
                                   const uint64_t* indices, size_t count, int used) {
  return guard([&] {
    const ringmill_keys& table = require(keys, "keys");
    if (count != 0) require(before, "before"), require(indices, "indices");
    for (size_t i = 0; i < count; ++i) before[i] = table.mark(indices[i], used != 0);
  });
}

ringmill_status ringmill_keys_public(ringmill_keys** public_keys,
                                     const ringmill_keys* secret_keys) {
  return ringmill_keys_public_batch(public_keys, secret_keys, nullptr);
}

ringmill_status ringmill_keys_public_batch(ringmill_keys** public_keys,
                                           const ringmill_keys* secret_keys,
                                           const ringmill_options* options) {
  return guard([&] {
    ringmill_keys*& out = require(public_keys, "public_keys");
    const ringmill_keys& secrets = require(secret_keys, "secret_keys");
    if (secrets.kind != KeyKind::secret_key) fail(Fault::input, "secret_keys: got public keys");
    const KeyedAlgorithm& algorithm = secrets.algorithm;
    auto keys = std::make_unique<ringmill_keys>(algorithm, KeyKind::public_key, secrets.count,
                                                algorithm.description.public_key_size);
    const Target target = choose_target();
    for_each_key({1, interrupt_of(options)}, secrets.count, [&](uint64_t i) {
      secrets.write_public_key(keys->put(i, algorithm.description.public_key_size), i, target);
      return true;
    });
    out = keys.release();
  });
}

void ringmill_keys_free(ringmill_keys* keys) { delete keys; }
