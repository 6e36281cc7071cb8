// ringmill_scheme_reserve: makes the threads, tables and buffers that later calls would make.
#include "api/call/boundary.hpp"
#include "api/devices.hpp"
#include "api/keys.hpp"
#include "base/threads.hpp"
#include "batch/staging.hpp"

using namespace ringmill;

namespace {

// A bound on the bytes that one item takes in a GPU's staging buffers, under any operation.
uint64_t max_item_size(const Description& d) {
  constexpr uint64_t kOverheadPerColumn = 24;  // for a length or an offset, and alignment
  return uint64_t{d.max_secret_key_size} + d.public_key_size + d.seed_size + d.ciphertext_size +
         d.digest_size + d.signature_size + 2 * d.state_size + d.shared_secret_size +
         d.raw_secret_size + d.coins_size + d.max_context_size +
         std::min<uint64_t>(d.max_message_size, Staging::kMaxSize) +
         uint64_t{d.max_attempts} * d.coins_size + kOverheadPerColumn * uint64_t{kColumns};
}

// Reserves enough for each of the scheme's operations on this GPU, which must be current.
void reserve_gpu_buffers(const Algorithm& algorithm, uint64_t count, int gpu) {
  const Description& d = algorithm.description;
  const auto* keyed = dynamic_cast<const KeyedAlgorithm*>(&algorithm);
  size_t workspace = 0;
  bool rereads = false;
  for (const OperationInfo& info : kOperations) {
    if (!info.is_offered_by(d.kind) || (info.is_hpke && d.hpke_kem_id == 0)) continue;
    workspace = std::max(workspace, algorithm.workspace_size(
                                        info.operation, std::min<uint64_t>(count, 1 << 20), gpu));
    // Every family that rereads any input rereads raw keys, so only those are asked about.
    rereads |= keyed != nullptr && keyed->rereads(info.operation, kKeys, Job(), /*on_gpu=*/true);
  }
  const uint64_t reread_size =
      std::max(d.max_secret_key_size, d.public_key_size) + d.ciphertext_size + d.signature_size;
  reserve_staging(gpu, count, max_item_size(d), rereads ? reread_size : 0, workspace);
}

}  // namespace

ringmill_status ringmill_scheme_reserve(const ringmill_scheme* scheme, uint64_t count,
                                        const ringmill_keys* keys) {
  return guard([&] {
    const ringmill_scheme& s = require(scheme, "scheme");
    reserve_threads(s.threads);
    // Opening a Scratch makes this thread allocate the area for its purpose.
    const Scratch for_kernels, for_arguments(Scratch::kForArguments);
    s.algorithm().prepare(s.target, kCpu);
    // Count the keys as used once each, so that the first call will use them expanded.
    if (keys != nullptr) keys->repays_expansion(keys->count);
    const ringmill_keys::Threads threads = {.count = s.threads, .interrupt = {}};
    if (keys != nullptr && s.device < 0)
      keys->expand(kCpu, s.target, threads), keys->multiples(kCpu, s.target);

    // Under "auto", data on the device goes to the GPU however small the batch is.
    const int gpu = s.device == kAuto ? best_device() : s.device;
    if (gpu == kCpu) return;
    const gpu::UseDevice use(gpu);
    s.algorithm().prepare(s.target, gpu);
    reserve_gpu_buffers(s.algorithm(), count, gpu);
    const StackWiper wiper;
    if (keys != nullptr)
      keys->on_gpu(gpu, {}), keys->expand(gpu, s.target, threads), keys->multiples(gpu, s.target);
  });
}
