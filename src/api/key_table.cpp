#include "api/key_table.hpp"

#include <chrono>
#include <thread>
#include <utility>

#include "batch/pipelines.hpp"

using namespace ringmill;

namespace {

size_t table_size(uint64_t count, uint64_t stride) {
  size_t size = 0;
  if (__builtin_mul_overflow(count, stride + sizeof(uint32_t), &size)) throw std::bad_alloc();
  return size;
}

// Expands the keys of a job into its column op::expand::kExpanded.
class CpuExpansion final : public CpuKernel {
 public:
  CpuExpansion(const KeyedAlgorithm& algorithm, KeyKind kind, Target target)
      : algorithm_(algorithm), kind_(kind), target_(target) {}

  uint64_t run(const Job& job) const override {
    const Rows& expanded = job.columns[op::expand::kExpanded];
    std::memset(expanded.data, 0, job.count * expanded.stride);  // kernels leave gaps
    if (algorithm_.has_expand_operations())
      return algorithm_.run(target_, expand_operation(kind_), job);
    for (uint64_t i = 0; i < job.count; ++i)
      algorithm_.expand_key(target_, kind_, expanded[i].data, job.key(i));
    return kNoItem;
  }

 private:
  const KeyedAlgorithm& algorithm_;
  KeyKind kind_;
  Target target_;
};

class GpuExpansion final : public GpuKernel {
 public:
  GpuExpansion(const KeyedAlgorithm& algorithm, KeyKind kind, int gpu)
      : algorithm_(algorithm), operation_(expand_operation(kind)), gpu_(gpu) {}

  size_t workspace_size(uint64_t count) const override {
    return algorithm_.workspace_size(operation_, count, gpu_);
  }
  void launch(const Job& job, gpu::LaunchContext queue) const override {
    algorithm_.launch(operation_, job, queue);
  }

 private:
  const KeyedAlgorithm& algorithm_;
  Operation operation_;
  int gpu_;
};

void upload(uint8_t* to, const uint8_t* from, size_t size, int gpu, Interrupt interrupt) {
  constexpr size_t kBytesBetweenPolls = 16 << 20;
  for (size_t at = 0; at < size; at += kBytesBetweenPolls) {
    if (at != 0) interrupt.poll();
    gpu::upload(to + at, from + at, std::min(size - at, kBytesBetweenPolls), gpu);
  }
}

// Whether this thread is uploading a table. If it calls on_gpu then, it is in the interrupt's
// callback.
thread_local bool is_uploading = false;

struct UploadScope {
  UploadScope() : was_uploading(std::exchange(is_uploading, true)) {}
  ~UploadScope() { is_uploading = was_uploading; }
  const bool was_uploading;
};

}  // namespace

// ---- The raw keys.

ringmill_keys::ringmill_keys(const KeyedAlgorithm& algorithm, KeyKind kind, uint64_t count,
                             uint64_t max_size)
    : algorithm(algorithm),
      kind(kind),
      count(count),
      stride_(max_size),
      bytes_(table_size(count, stride_)),
      used_(algorithm.description.single_use && kind == KeyKind::secret_key ? count : 0),
      generation_(process_generation()) {}

bool ringmill_keys::mark(uint64_t index, bool used) const {
  return index < used_.size() &&
         (generation_ != process_generation() || used_[index].exchange(used));
}

uint8_t* ringmill_keys::put(uint64_t index, uint64_t size) {
  store(bytes_.data() + index * sizeof(uint32_t), static_cast<uint32_t>(size));
  return on_host()[index].data;
}

Rows ringmill_keys::rows_at(uint8_t* base) const {
  return {.present = true,
          .length_size = sizeof(uint32_t),
          .data = base + count * sizeof(uint32_t),
          .width = stride_,
          .stride = stride_,
          .lengths = base};
}

void ringmill_keys::write_public_key(uint8_t* public_key, uint64_t index, Target target) const {
  const Row key = on_host()[index];
  const auto write = [&](const uint8_t* expanded) {
    algorithm.public_key_of(public_key, key, expanded);
  };
  if (kind == KeyKind::public_key) {
    std::memcpy(public_key, key.data, key.size);
  } else if (algorithm.has_expand_operations()) {
    with_expanded(index, target, write);
  } else {
    write(nullptr);
  }
}

// ---- Their copies on GPUs.

const ringmill_keys::OnGpus& ringmill_keys::on_gpus() const {
  return on_gpus_.get([] { return std::make_unique<OnGpus>(); });
}

Rows ringmill_keys::on_gpu(int gpu, Interrupt interrupt) const {
  const auto make = [&] {
    const UploadScope scope;
    std::unique_ptr<KeyCopy> copy;
    retry_if_short(gpu, [&] { copy = std::make_unique<KeyCopy>(gpu, bytes_.size()); });
    upload(copy->data(), bytes_.data(), bytes_.size(), gpu, interrupt);
    return copy;
  };
  // No call can go on without this copy, so it waits for another thread that is making it.
  for (;; std::this_thread::sleep_for(std::chrono::microseconds(100))) {
    if (const uint8_t* copy = on_gpus().raw[gpu].find_or_make(make))
      return rows_at(const_cast<uint8_t*>(copy));
    if (is_uploading) {
      fail(Fault::device,
           "the GPU is busy with the batch that this callback or signal handler interrupted");
    }
    interrupt.poll();
  }
}

// ---- The multiples of a lone public key.

const uint8_t* ringmill_keys::multiples(int device, Target target) const {
  const size_t size = algorithm.multiples_size();
  if (size == 0 || count != 1 || kind != KeyKind::public_key) return nullptr;
  LazyKeyCopy& lazy = device == kCpu ? multiples_on_host_ : on_gpus().multiples[device];
  return lazy.find_or_make([&]() -> std::unique_ptr<KeyCopy> {
    const uint8_t* on_cpu = device == kCpu ? nullptr : multiples(kCpu, target);
    std::optional<BudgetShare> share = BudgetShare::take(device, size);
    if (!share || (device != kCpu && on_cpu == nullptr)) return nullptr;
    auto copy = std::make_unique<KeyCopy>(device, size, std::move(*share));
    device == kCpu ? algorithm.write_multiples(target, copy->data(), on_host()[0])
                   : gpu::upload(copy->data(), on_cpu, size, device);
    return copy;
  });
}

// ---- The expanded keys.

ringmill_keys::Expansion& ringmill_keys::on_host_for(Target target) const {
  return on_host_[algorithm.shares_expanded_keys() ? 0 : static_cast<int>(target)];
}

ringmill_keys::Expansion& ringmill_keys::expansion_on(int device, Target target) const {
  return device == kCpu ? on_host_for(target) : on_gpus().expanded[device];
}

const uint8_t* ringmill_keys::expand(int device, Target target, const Threads& threads) const {
  LazyKeyCopy& copy = expansion_on(device, target).copy;
  if (const uint8_t* made = copy.find()) return made;
  const size_t size = algorithm.expanded_size(kind);
  if (size == 0 || count == 0 || count > algorithm.largest_expanded_table() / size) return nullptr;
  if (device != kCpu && !algorithm.shares_expanded_keys()) return nullptr;
  return copy.find_or_make([&] { return make_expansion(device, target, threads); });
}

const uint8_t* ringmill_keys::try_to_expand(int device, Target target,
                                            const Threads& threads) const {
  constexpr uint64_t kRetryFactor = 16;
  Expansion& expansion = expansion_on(device, target);
  if (const uint8_t* made = expansion.copy.find()) return made;
  if (items_served_ < expansion.retry_at) return nullptr;
  // On the host, a large table takes fresh pages, which cost about as much as expanding its keys.
  const bool is_large = device == kCpu && count * algorithm.expanded_size(kind) > (256 << 20);
  if (is_large && items_served_ < 2 * count) return nullptr;
  try {
    return expand(device, target, threads);
  } catch (const Error& error) {
    if (error.fault != Fault::memory) throw;
  } catch (const std::bad_alloc&) {
    // The call goes on with the raw keys, as after Fault::memory.
  }
  expansion.retry_at = kRetryFactor * items_served_;
  return nullptr;
}

bool ringmill_keys::is_valid(uint64_t index, Target target) {
  const Row key = on_host()[index];
  const bool is_fips_encoding = kind == KeyKind::secret_key && key.size != 0 &&
                                key.size == algorithm.description.expanded_key_size;
  if (count != 1 || !is_fips_encoding || !early_.request())
    return algorithm.check_key(target, kind, key).empty();
  return expand_early(target, /*checks=*/true) != nullptr;
}

// Expands a lone key and keeps the result. That is null if the key fails its check, or if another
// call is making it.
const uint8_t* ringmill_keys::expand_early(Target target, bool checks) const {
  return on_host_for(target).copy.find_or_make([&] {
    auto copy = std::make_unique<KeyCopy>(kCpu, algorithm.expanded_size(kind));
    return expand_one(copy->data(), 0, target, checks) ? std::move(copy) : nullptr;
  });
}

std::unique_ptr<KeyCopy> ringmill_keys::make_expansion(int device, Target target,
                                                       const Threads& threads) const {
  const size_t size = count * algorithm.expanded_size(kind);
  // A lone key is outside the budget, so that no table can slow it down.
  std::optional<BudgetShare> share = count == 1 ? BudgetShare() : BudgetShare::take(device, size);
  if (!share) return nullptr;

  // A core expands a lone key sooner than a GPU would.
  const bool is_uploaded = device != kCpu && (count == 1 || !algorithm.has_expand_operations());
  const uint8_t* on_cpu = is_uploaded ? expand(kCpu, target, threads) : nullptr;
  if (is_uploaded && on_cpu == nullptr) return nullptr;

  auto copy = std::make_unique<KeyCopy>(device, size, std::move(*share));
  if (is_uploaded) {
    upload(copy->data(), on_cpu, size, device, threads.interrupt);
  } else if (device == kCpu) {
    expand_on_cpu(copy->data(), target, threads);
  } else {
    expand_on_gpu(copy->data(), device, threads);
  }
  return copy;
}

// Returns false if it checks the key and that fails. It is out of line so that it runs in the part
// of the stack that its callers wipe.
[[gnu::noinline]] bool ringmill_keys::expand_one(uint8_t* to, uint64_t index, Target target,
                                                 bool checks) const {
  const Row key = on_host()[index];
  uint8_t verdict = 0;
  Job job;
  job.count = 1;
  job.columns[kKeys] = Rows::dense(key.data, key.size);
  job.columns[op::expand::kExpanded] = Rows::dense(to, algorithm.expanded_size(kind));
  if (checks) job.columns[kVerdicts] = Rows::dense(&verdict, 1);
  return CpuExpansion(algorithm, kind, target).run(job) == kNoItem;
}

void ringmill_keys::expand_on_cpu(uint8_t* to, Target target, const Threads& threads) const {
  if (count == 1) {
    std::optional<StackWiper> wiper;
    if (kind == KeyKind::secret_key) wiper.emplace();
    expand_one(to, 0, target);
    return;
  }
  Batch batch;
  batch.job.count = count;
  batch.job.columns[kKeys] = on_host();
  batch.job.columns[op::expand::kExpanded] = Rows::dense(to, algorithm.expanded_size(kind));
  batch.threads = threads.count, batch.interrupt = threads.interrupt;
  // Expanding a key costs about as much as one verification.
  batch.size_tasks(algorithm.cost_ns(Operation::verify, 0), algorithm.lanes());
  run_on_cpu(batch, CpuExpansion(algorithm, kind, target));
}

// The raw keys and the result are both on the GPU, so nothing crosses the bus.
void ringmill_keys::expand_on_gpu(uint8_t* to, int gpu, const Threads& threads) const {
  const size_t size = algorithm.expanded_size(kind);
  const bool secret = kind == KeyKind::secret_key;
  Batch batch;
  batch.job.count = count;
  batch.job.columns[kKeys] = on_gpu(gpu, threads.interrupt);
  batch.job.columns[op::expand::kExpanded] = Rows::dense(to, size);
  batch.placements[kKeys] = {.on_device = true, .secret = secret, .limit = stride_};
  batch.placements[op::expand::kExpanded] = {.on_device = true, .secret = secret, .limit = size};
  batch.interrupt = threads.interrupt;
  batch.chunk = 4096;  // so many keys fill a GPU, and more would only take workspace
  run_on_gpu(batch, GpuExpansion(algorithm, kind, gpu), gpu);
}
