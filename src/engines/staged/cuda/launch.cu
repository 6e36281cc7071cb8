// Queues a job on the staged engine, on one stream of a GPU.
#include "engines/staged/common_stages.hpp"
#include "symmetric/sponge_warp.cuh"

namespace ringmill::staged::inline cuda {

// Each sponge is run by one thread, or by a warp if `Threads` is 32.
template <int Threads, class Description>
struct HashStage {
  static constexpr bool kHasNoScratch = Threads == 1;

  RINGMILL_DEVICE void operator()(uint32_t number, uint8_t* scratch) const {
    if constexpr (Threads == 1) {
      sponge::hash(description, number);
    } else {
      sponge::hash_by_warp(description, number, scratch);
    }
  }

  Footprint footprint() const { return footprint_of(description); }

  Description description;
};

namespace {

// On an H100, a warp for each sponge is the faster way up to about 8 to a multiprocessor. With
// many, a thread for each reaches 85% of the rate at which the ALU can do Keccak's logic and
// shifts.
template <class Description>
void run_sponges(const Executor& executor, uint32_t sponges, const Description& description) {
  if (sponges <= 8 * gpu::attribute(cudaDevAttrMultiProcessorCount)) {
    executor.run<32>(sponges, kWarpSpongeBytes, HashStage<32, Description>{description}, 1);
  } else {
    executor.run<1>(sponges, 0, HashStage<1, Description>{description}, 1);
  }
}

struct ZeroStage {
  RINGMILL_DEVICE void operator()(uint32_t number, uint8_t* /*scratch*/) const {
    vectors[number] = {};
  }

  warp::Vec16* vectors;
};

// Runs the program on no items, which queues nothing.
ScratchSize measure(Stages::ProgramFunction program, const StagedSet& set, Operation operation,
                    const Job& job) {
  uint8_t nowhere[1];
  return Stages::run_program(program, set, operation, job, {nowhere, nowhere}, {});
}

// Cuts the job into equal sub-batches, as few as fit the workspace. That holds the teams' memory,
// then the public rows, then the secret rows.
[[gnu::noinline]] void queue_stages(Stages::ProgramFunction program, const StagedSet& set,
                                    Operation operation, const Job& job,
                                    gpu::LaunchContext context) {
  // Past this, the kernels run for so much longer than their launches that a graph gains nothing.
  constexpr uint64_t kMaxItemsInGraph = 1 << 14;
  constexpr uint32_t kUnit = Executor::kItemsPerWarp;
  const ScratchSize size = measure(program, set, operation, job);
  const uint64_t row_bytes = workspace_size(program, set, operation, job.count) - size.for_teams;
  const uint64_t sub_batches = ceil_div(job.count, row_bytes / size.per_item() / kUnit * kUnit);
  const auto capacity = static_cast<uint32_t>(round_up(ceil_div(job.count, sub_batches), kUnit));
  uint8_t* rows = context.workspace + size.for_teams;
  SubBatch sub_batch = {.public_memory = rows,
                        .secret_memory = rows + size_t{capacity} * size.public_per_item,
                        .capacity = capacity,
                        .first_failed = context.first_failed,
                        .team_memory = context.workspace,
                        .seed = context.seed};
  StageGraph graph(*context.graphs, context.stream);
  const bool is_small = sub_batches == 1 && job.count <= kMaxItemsInGraph;
  const Executor executor = {context.stream, is_small ? &graph : nullptr};
  for (; sub_batch.first < job.count; sub_batch.first += capacity) {
    sub_batch.count = std::min<uint64_t>(capacity, job.count - sub_batch.first);
    Stages::run_program(program, set, operation, job, sub_batch, executor);
  }
  executor.zero(sub_batch.secret_memory, size_t{capacity} * size.secret_per_item);
  graph.launch();
}

}  // namespace

void Executor::hash(uint32_t count, const Hash& hash) const {
  run_sponges(*this, count * hash.tag.sponges(), hash);
}

void Executor::hash(uint32_t count, const MessageHash& message) const {
  run_sponges(*this, count, message);
}

void Executor::zero(uint8_t* memory, size_t size) const {
  if (graph == nullptr || size == 0) return gpu::fill(memory, 0, size, stream);
  run<1>(size / sizeof(warp::Vec16), 0, ZeroStage{reinterpret_cast<warp::Vec16*>(memory)}, 1);
}

// Measures the job that needs the most memory: one with raw keys of both forms, an output to write,
// and no coins from the caller.
size_t workspace_size(Stages::ProgramFunction program, const StagedSet& set, Operation operation,
                      uint64_t count) {
  const uint64_t no_offsets[1] = {};
  Job job;
  job.count = count;
  job.columns[kKeys].offsets = no_offsets;
  job.columns[kOutput].present = true;
  const ScratchSize size = measure(program, set, operation, job);
  return size.for_teams + std::min(round_up(count, Executor::kItemsPerWarp) * size.per_item(),
                                   block::kMaxWorkspace - size.for_teams / 2);
}

// The driver keeps copies of kernels' arguments, so those must not hold the seed. Stages get a job
// without it, and read the one of the context. Their padding comes from a stack that has been
// wiped.
void launch(Stages::ProgramFunction program, const StagedSet& set, Operation operation,
            const Job& job, gpu::LaunchContext context) {
  Job without_seed = job;
  wipe(&without_seed.seed, sizeof(Seed));
  wipe_stack();
  queue_stages(program, set, operation, without_seed, context);
}

}  // namespace ringmill::staged::inline cuda
