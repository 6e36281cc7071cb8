// The cost model of the methods, and the timing runs behind "auto".
#include "ring/general/host/method_choice.hpp"

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/memory.hpp"
#include "gpu/buffer.hpp"
#include "ring/general/host/crt_plan.hpp"
#include "ring/general/host/ntt_plan.hpp"

namespace ringmill::ring {
namespace {

// The methods that are worth timing. The Montgomery methods and `crt` never are, since they do the
// work of `schoolbook` and more. The others are left out at sizes where they are several times
// slower than `ntt`.
std::vector<Method> candidates(const Request& request) {
  const int n = request.ring.shape.n;
  const bool on_cpu = request.device == kCpu,
             modulo_q = has_radix2_ntt(request.ring, NttKind::incomplete);
  std::vector<Method> methods = {Method::ntt};
  if (n <= (modulo_q ? 64 : 512)) methods.push_back(Method::schoolbook);
  if (on_cpu && !modulo_q && n >= 64 && n <= 8192) methods.push_back(Method::karatsuba);
  if (!on_cpu && n <= (modulo_q ? 4096 : 32768)) methods.push_back(Method::tensor);
  return methods;
}

// Times each candidate on `count` products of zeros, and returns the fastest.
Method time_candidates(const Request& original, Target target, uint64_t count) {
  using Clock = std::chrono::steady_clock;
  const std::vector<Method> methods = candidates(original);
  if (methods.size() == 1) return methods[0];
  Request request = {
      .ring = original.ring, .operation = RingOperation::multiply, .device = original.device};
  std::copy_n(original.inputs, 2, request.inputs);
  request.output_width = original.output_width;

  // Each of the three arrays has room for integers of 8 bytes.
  const size_t words = 2 * count * request.ring.shape.n, size = 3 * words * sizeof(uint32_t);
  std::optional<SecretBuffer> on_host;
  std::optional<gpu::Buffer> on_gpu;
  auto* zeros = reinterpret_cast<uint32_t*>(
      request.device == kCpu ? on_host.emplace(size).data()
                             : on_gpu.emplace(gpu::Memory::device, request.device, size).data());

  // Each method's best time counts, so it does no harm that the first round builds tables.
  constexpr int kRounds = 6;
  std::pair best = {Clock::duration::max(), Method::ntt};
  for (int round = 0; round < kRounds; ++round) {
    for (const Method method : methods) {
      request.method = method;
      const Clock::time_point start = Clock::now();
      run_dense(request, target, zeros, zeros + words, zeros + 2 * words, count);
      best = std::min(best, {Clock::now() - start, method});
    }
  }
  return best.second;
}

}  // namespace

std::string why_inapplicable(const Ring& ring, Method method) {
  const int n = ring.shape.n;
  if (method != Method::crt) return "";
  if (n > kMaxCrtLength) return concat("it needs n of at most ", kMaxCrtLength, ", and n is ", n);
  if (ring.factors.size() != 1) return concat("it needs q to be a prime power, and q is ", ring.q);
  if (const uint64_t p = ring.factors[0].prime; n % p == 0) {
    return concat("it needs q coprime to n, and ", p, " divides both");
  }
  return "";
}

double cost_ns(const Request& request) {
  const double n = request.ring.shape.n, overhead = 30 + n / 4, square = n * n / 10;
  const double transform = n * ceil_log2(request.ring.shape.n) / 6 *
                           (has_radix2_ntt(request.ring, NttKind::incomplete) ? 1 : 4);
  const double products = request.operation == RingOperation::product_form ? 3 : 1;
  if (request.operation == RingOperation::inverse) return 100 * n + 10 * square;
  if (request.operation == RingOperation::almost_inverse) return 100 * n + 3 * square;
  if (request.list_count() != 0) {
    double terms = 0;
    for (const Input& input : request.inputs) terms += input.plus_count + input.minus_count;
    return overhead + terms * (1 + n / 40);
  }
  if (request.operation == RingOperation::ntt || request.operation == RingOperation::intt)
    return overhead + transform;
  switch (request.method) {
    case Method::ntt:
    case Method::automatic:
      return products * (overhead + 3 * transform);
    case Method::fft:
      return products * (overhead + 10 * transform);
    case Method::sparse:
    case Method::sliding_window:
      return products * (overhead + square / 4);
    default:
      return products * (overhead + square);
  }
}

Method fastest_method(const Request& request, Target target, uint64_t count) {
  // Two batches are of the same kind if their counts round down to the same power of two, and they
  // agree in device, target, operand formats and the bit length of the bound. Counts are capped at
  // steady_count, which is enough to show the steady rate.
  const uint64_t n = request.ring.shape.n;
  const uint64_t steady_count = request.device == kCpu
                                    ? std::clamp<uint64_t>(4096 / n, 4, 256)
                                    : std::clamp<uint64_t>((1 << 23) / n, 256, 1 << 16);
  const int64_t size = std::bit_floor(std::min(count, steady_count));
  int64_t batch_kind = static_cast<int>(target);
  for (const Input& input : {request.inputs[0], request.inputs[1]})
    batch_kind = batch_kind << 8 | input.format.width << 1 | input.shared;
  return request.ring.cached(
      {size, ceil_log2(request.bound() + uint64_t{1}), batch_kind, request.device},
      [&] { return time_candidates(request, target, size); });
}

}  // namespace ringmill::ring
