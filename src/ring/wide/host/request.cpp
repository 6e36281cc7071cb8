// Passes a Request to the CPU or the CUDA back end, after preparing what all items share.
#include "ring/wide/host/request.hpp"

#include <optional>

#include "gpu/buffer.hpp"
#include "ring/wide/host/item_memory.hpp"

namespace ringmill::ring::wide {
namespace {

// If there are too few items to occupy the threads, the threads share each stage of one item.
void size_tasks(Batch& batch, double cost_ns) {
  const unsigned threads =
      useful_threads(cost_ns * static_cast<double>(batch.job.count), batch.threads);
  constexpr double kMinSharedNs = 2e5;
  if (cost_ns < kMinSharedNs || batch.job.count >= threads) return batch.size_tasks(cost_ns);
  batch.job.threads = threads, batch.threads = 1, batch.chunk = 1;
}

uint64_t dispatch(const Request& request, Target target, Batch& batch) {
  if (request.machine.device == kCpu) {
    size_tasks(batch, cost_ns(request));
    return RINGMILL_DISPATCH(target, run_wide_ring)(request, batch);
  }
#ifdef RINGMILL_GPU_KERNELS
  batch.size_chunks(cost_ns(request), 1);
  const gpu::UseDevice use(request.machine.device);
  return run_with_cuda(request, batch);
#else
  fail(Fault::device, gpu::unavailable_reason());
#endif
}

// Transforms an operand of `matmul` that all items share, and while it lives puts that in the
// operand's place.
class SharedOperand {
 public:
  SharedOperand(Request& request, Target target, Batch& batch, int side)
      : rows_(batch.job.columns[op::ring::kFirstOperand + side]),
        placement_(batch.placements[op::ring::kFirstOperand + side]),
        given_rows_(rows_),
        given_placement_(placement_) {
    const Ring& ring = request.ring;
    const int limbs = product_limbs(ring, request.columns), device = request.machine.device;
    const uint64_t count = uint64_t{1} * request.columns * (side == 0 ? request.rows : 1);
    const uint8_t word = ring.is_narrow ? 4 : 8;
    const uint64_t size = uint64_t{word} * limbs * round_up(product_length(ring), 32);
    uint8_t* data =
        device == kCpu
            ? on_host_.emplace(Scratch::kForArguments, count * size).data()
            : on_gpu_.emplace(gpu::Memory::device, device, count * size, gpu::Contents::undefined)
                  .data();

    Batch polynomials = {
        .job = {}, .threads = batch.threads, .after = batch.after, .interrupt = batch.interrupt};
    polynomials.job.count = count;
    polynomials.job.columns[op::ring::kFirstOperand] = Rows::dense(rows_.data, rows_.width / count);
    polynomials.job.columns[op::ring::kResult] = Rows::dense(data, size);
    polynomials.placements[op::ring::kFirstOperand] = {
        .on_device = placement_.on_device, .secret = true, .limit = rows_.width / count};
    polynomials.placements[op::ring::kResult] = {.on_device = device != kCpu, .limit = size};
    dispatch({.ring = ring,
              .operation = WideOperation::prepare,
              .machine = request.machine,
              .inputs = {request.inputs[side]},
              .prepared_limbs = limbs},
             target, polynomials);

    request.inputs[side] = {.format = {.width = word, .is_reduced = true, .is_prepared = true},
                            .prepared_limbs = limbs};
    rows_ = {.present = true, .data = data, .width = count * size};
    placement_ = {.on_device = device != kCpu, .shared = true, .limit = count * size};
  }

  SharedOperand(const SharedOperand&) = delete;
  SharedOperand& operator=(const SharedOperand&) = delete;
  ~SharedOperand() { rows_ = given_rows_, placement_ = given_placement_; }

 private:
  Rows& rows_;
  Batch::Placement& placement_;
  const Rows given_rows_;
  const Batch::Placement given_placement_;
  std::optional<ItemMemory> on_host_;
  std::optional<gpu::Buffer> on_gpu_;
};

}  // namespace

double cost_ns(const Request& request) {
  const Ring& ring = request.ring;
  const double n = ring.n, word = ring.is_narrow ? 1 : 3, pass = word * ring.limbs * (20 + n / 4);
  const double length = product_length(ring), rows = request.rows, columns = request.columns;
  const double transform = word * product_limbs(ring, request.columns) *
                           (50 + length * (ceil_log2(product_length(ring)) + 2) / 8);
  const Request::Input& first = request.inputs[0];
  const double product = request.products == Products::schoolbook ? pass * n
                         : request.products == Products::positions
                             ? pass * (2 + first.plus_count + first.minus_count)
                             : 3 * transform;
  switch (request.operation) {
    case WideOperation::pointwise:
      return pass * (request.layers < 0 ? 1 : ring.n >> request.layers);
    case WideOperation::ntt:
    case WideOperation::intt:
    case WideOperation::prepare:
      return transform;
    case WideOperation::matmul:
      return rows * columns * product / 3 + (rows + columns) * product / 3;
    case WideOperation::product_form:
      return 3 * product;
    case WideOperation::inverse:
      return request.by_divsteps ? 4 * n * pass + 12 * product : 2 * product;
    case WideOperation::sample:
      return pass + 5 * n * (request.distribution.kind == Distribution::uniform ? ring.limbs : 1);
    case WideOperation::extend:
      return pass * (ring.limbs + request.other->limbs);
    case WideOperation::from_integers:
    case WideOperation::to_integers:
      return pass * (ring.limbs + request.words);
    default:
      return pass;
  }
}

bool is_quadratic(const Request& request) {
  return request.by_divsteps || request.products != Products::ntt ||
         (request.operation == WideOperation::pointwise && request.layers >= 0);
}

uint64_t run(Request request, Target target, Batch& batch) {
#ifdef __x86_64__
  request.machine.has_ifma = request.machine.device == kCpu && target == Target::avx512 &&
                             __builtin_cpu_supports("avx512ifma");
#endif
  std::optional<SharedOperand> shared[2];
  const bool transforms =
      request.operation == WideOperation::matmul && request.products == Products::ntt;
  for (int side = request.bound == 0 ? 0 : 1; transforms && side < 2; ++side) {
    const bool is_shared = batch.placements[op::ring::kFirstOperand + side].shared;
    if (is_shared && batch.job.count > 1 && !request.inputs[side].format.is_prepared)
      shared[side].emplace(request, target, batch, side);
  }
  return dispatch(request, target, batch);
}

}  // namespace ringmill::ring::wide
