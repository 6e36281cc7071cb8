// The part of RingCall that chooses the engine and the device, and runs the batch.
#include "api/call/ring_call.hpp"

#include "api/call/boundary.hpp"
#include "api/devices.hpp"
#include "base/memory.hpp"
#include "ring/general/host/method_choice.hpp"
#include "ring/general/host/ntt_plan.hpp"

namespace ringmill {

using ring::Method;
using ring::RingOperation;
using ring::wide::Products;

RingCall::RingCall(const ringmill_ring* handle, WideOperation operation,
                   const ringmill_options* options)
    : Call(require(handle, "ring"), options),
      request{.ring = handle->wide, .operation = operation},
      handle_(*handle),
      ring_(handle->wide) {
  works_in_place_ = operation <= WideOperation::scale;
}

// The operation of the 32-bit engine that is to run the call, if any.
std::optional<RingOperation> RingCall::narrow_operation(int device) const {
  if (!handle_.narrow || request.inputs[0].format.is_prepared ||
      request.inputs[1].format.is_prepared)
    return {};
  const bool is_form = request.operation == WideOperation::product_form;
  if (request.products == Products::positions)
    return is_form ? RingOperation::index_product_form : RingOperation::index_product;
  if (request.operation == WideOperation::inverse && request.by_divsteps)
    return by_almost_inverse_ ? RingOperation::almost_inverse : RingOperation::inverse;

  // The wide engine's transforms are the faster for a prime above 2^30, where the 32-bit engine
  // needs auxiliary primes, on a GPU for a length that leaves room in shared memory for few blocks
  // or none, and on the CPU in natural order.
  constexpr int kShortestForWide = 128, kLongestProduct = 1 << 14, kLongestTransform = 1 << 13;
  const bool is_too_long =
      device != kCpu && ring_.n > (method_ ? kLongestProduct : kLongestTransform);
  if (method_) {
    const bool suits_wide = (method_ == Method::automatic || method_ == Method::ntt) &&
                            ring_.n >= kShortestForWide && ring::wide::product_layers(ring_) >= 0 &&
                            (is_too_long || handle_.narrow->q >= ring::kMaxNttModulus);
    if (suits_wide) return {};
    return is_form ? RingOperation::product_form : RingOperation::multiply;
  }
  const bool is_transform =
      request.operation == WideOperation::ntt || request.operation == WideOperation::intt;
  if (is_transform && ring_.log_n < 0)
    return request.operation == WideOperation::ntt ? RingOperation::ntt : RingOperation::intt;
  const bool is_slower =
      is_too_long || (device == kCpu && request.natural_order && ring_.n >= kShortestForWide);
  if (is_transform && request.layers < 0 && !is_slower &&
      ring::has_radix2_ntt(*handle_.narrow, ring::NttKind::complete)) {
    return request.operation == WideOperation::ntt ? RingOperation::ntt : RingOperation::intt;
  }
  return {};
}

ring::Request RingCall::narrow_request(RingOperation operation, int device) const {
  ring::Request narrow = {
      .ring = *handle_.narrow,
      .operation = operation,
      .method = method_.value_or(Method::ntt),
      .device = device,
      .output_width = request.output.width,
      .window = window_,
      .root = request.roots.empty() ? 0 : static_cast<uint32_t>(request.roots[0]),
      .natural_order = request.natural_order};
  for (int i = 0; i < inputs_; ++i) {
    const ring::wide::Request::Input& given = request.inputs[i];
    ring::Input& input = narrow.inputs[i];
    input.format = ring::integer_format(narrow.ring, given.format.width, given.format.is_signed);
    if (given.format.is_boolean) input.format.largest_byte = 1;
    if (i + 1 < inputs_) input.format.bound = static_cast<uint32_t>(request.bound);
    input.shared = batch_.placements[op::ring::kFirstOperand + i].shared;
    input.plus_count = given.plus_count, input.minus_count = given.minus_count;
  }
  return narrow;
}

// Under "auto", `tensor` always goes to a GPU, and `fft` stays on the CPU, as cuFFT may be absent.
// So does whatever may work in place: the bus is slower than it, and it could not be run again
// after a GPU's fault.
int RingCall::pick_device() {
  if (const int device = required_device(); device != kAuto) return device;
  if (method_ == Method::tensor) {
    const int gpu = best_device();
    return gpu != kCpu ? gpu : usable_gpu(0);  // which will say that the build has no code for it
  }
  if (method_ == Method::fft || works_in_place_) return kCpu;
  const std::optional<RingOperation> narrow = narrow_operation(kCpu);
  const double cost_ns =
      narrow ? ring::cost_ns(narrow_request(*narrow, kCpu)) : ring::wide::cost_ns(request);
  const uint64_t kind = call_kind(
      {ring_.largest_residue, ring_.root_order(), static_cast<uint64_t>(request.operation),
       static_cast<uint64_t>(method_.value_or(Method::ntt)), static_cast<uint64_t>(item_size())});
  // A block works on each item of the 32-bit engine, and the whole GPU on one of the wide engine.
  return choose_device({.kind = kind,
                        .cost_ns = cost_ns,
                        .bytes = item_size(),
                        .gpu_latency_ns = narrow || request.by_divsteps ? cost_ns / 4 : 0});
}

uint64_t RingCall::run_narrow(ring::Request narrow) {
  constexpr double kGainOnTensorCores = 30;
  constexpr uint64_t kItemsToFillGpu = 128;
  const double cost_ns = ring::cost_ns(narrow);
  if (narrow.device == kCpu) {
    batch_.size_tasks(cost_ns);
  } else {
    const bool on_tensor_cores = narrow.method == Method::tensor;
    batch_.size_chunks(on_tensor_cores ? cost_ns / kGainOnTensorCores : cost_ns, kItemsToFillGpu);
  }
  if (narrow.method == Method::automatic)
    narrow.method = ring::fastest_method(narrow, settings_.target, batch_.job.count);
  return ring::run(narrow, settings_.target, batch_);
}

uint64_t RingCall::run() {
  const int device = request.machine.device = pick_device();
  if (const std::optional<RingOperation> narrow = narrow_operation(device))
    return run_narrow(narrow_request(*narrow, device));
  if (request.operation == WideOperation::sample) {
    Seed& seed = batch_.job.seed;
    seed_ != nullptr ? void(std::memcpy(&seed, seed_, sizeof seed)) : draw_seed(seed);
    derive_stream_key(seed, ring_, request.distribution);
  }
  return ring::wide::run(request, settings_.target, batch_);
}

// An item of `inverse` fails alone. A broken bound or a bad position fails the whole call.
void RingCall::explain(uint64_t item) const {
  const std::string at = concat("[", first_index_ + item, "]");
  if (request.operation == WideOperation::inverse) {
    fail(Fault::rejected, "a", at, ": it has no inverse: it shares a factor with x^", ring_.n,
         ring_.negacyclic ? " + 1" : " - 1", " modulo ",
         ring_.limbs == 1 ? concat(ring_.factors[0].prime) : "one of the primes");
  }
  zero_outputs();
  const bool is_form = request.operation == WideOperation::product_form;
  const std::string what = request.products == Products::positions ? "position" : "coefficient";
  const std::string subject =
      is_form ? concat("factors", at, ": in this item, a ", what, " of f1, f2 or f3")
              : concat("a", at, ": a ", what);
  if (request.products == Products::positions)
    fail(Fault::input, subject, " is out of range, expected 0 to ", ring_.n - 1);
  const bool is_sparse = method_ == Method::sparse || method_ == Method::sliding_window;
  fail(Fault::input, subject, " lies outside -", request.bound, "..", request.bound, " modulo q; ",
       is_sparse ? "this method needs a bound that holds, by default 1" : "the bound must hold");
}

}  // namespace ringmill
