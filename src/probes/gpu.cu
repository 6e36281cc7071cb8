// The probes of a GPU: the loops of loops.hpp, the tensor cores, device memory and the bus.
#include "gpu/buffer.hpp"
#include "probes/loops.hpp"

namespace ringmill::probes {
namespace {

// Independent products of 16 x 32 by 32 x 8 bytes. This is the rate of `mma`, which every supported
// GPU has; Hopper's `wgmma` is about 1.5 times as fast.
struct Tensor {
  using T = uint32_t;
  static constexpr int kWords = 32, kOpsPerStep = kWords / 4 * (16 * 32 * 8) / 32;
  RINGMILL_DEVICE static void step(T (&x)[kWords]) {
    const uint32_t noise = 0x9e3779b9U * block::thread(),
                   a[4] = {noise, ~noise, noise * 3, noise * 5};
    RINGMILL_UNROLL
    for (int i = 0; i < kWords; i += 4)
      block::mma_s8_s8(reinterpret_cast<T(&)[4]>(x[i]), a, a[2], a[3]);
  }
};

template <class Loop>
struct LoopKernel {
  RINGMILL_DEVICE void operator()() const {
    out[block::thread()] = cuda::loops::run_loop<Loop>(block::thread(), steps);
  }

  uint64_t* out;
  uint32_t steps;
};

template <class Loop>
double loop_rate(int device) {
  constexpr int kThreads = 128;
  const gpu::Buffer out(gpu::Memory::device, device, kThreads * sizeof(uint64_t));
  const uint32_t blocks = block::capacity<LoopKernel<Loop>>(kThreads, 0);
  return rate_of([&](uint32_t steps) {
    block::launch(LoopKernel<Loop>{reinterpret_cast<uint64_t*>(out.data()), steps}, blocks,
                  kThreads, 0, nullptr);
    gpu::synchronize(nullptr);
    return static_cast<double>(steps) * Loop::kOpsPerStep * blocks * kThreads;
  });
}

double memory_rate(int device) {
  constexpr size_t kSize = 256 << 20;  // well beyond the caches
  const gpu::Buffer both(gpu::Memory::device, device, 2 * kSize);
  return rate_of([&](uint32_t repeats) {
    for (uint32_t i = 0; i < repeats; ++i)
      gpu::copy(both.data(), both.data() + kSize, kSize, nullptr);
    gpu::synchronize(nullptr);
    return 2.0 * kSize * repeats;
  });
}

double bus_rate(int device, bool up, bool down) {
  constexpr size_t kSize = 64 << 20;
  const gpu::Buffer on_device(gpu::Memory::device, device, 2 * kSize);
  const gpu::Buffer on_host(gpu::Memory::pinned, device, 2 * kSize);
  static gpu::Stream streams[gpu::kMaxDevices][2] = {};
  for (gpu::Stream& stream : streams[device])
    stream = stream ? stream : gpu::create_stream(gpu::Priority::usual);
  return rate_of([&](uint32_t repeats) {
    for (uint32_t i = 0; i < repeats; ++i) {
      if (up) gpu::copy(on_device.data(), on_host.data(), kSize, streams[device][0]);
      if (down)
        gpu::copy(on_host.data() + kSize, on_device.data() + kSize, kSize, streams[device][1]);
    }
    gpu::synchronize_device();
    return 1.0 * kSize * repeats;
  });
}

}  // namespace

double gpu_rate(Primitive primitive, int device) {
  const gpu::UseDevice use(device);
  if (primitive == Primitive::tensor) return loop_rate<Tensor>(device);
  if (primitive == Primitive::memory) return memory_rate(device);
  if (primitive >= Primitive::upload)
    return bus_rate(device, primitive != Primitive::download, primitive != Primitive::upload);
  return cuda::loops::with_loop(primitive,
                                [=]<class Loop>(Loop) { return loop_rate<Loop>(device); });
}

}  // namespace ringmill::probes
