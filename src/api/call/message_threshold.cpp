#include "api/call/message_threshold.hpp"

#include <bit>
#include <cmath>

namespace ringmill {
namespace {

// A message of up to 2^15 bytes always goes to the GPU. One of over 2^21 is never staged whole.
constexpr int kMinBits = 15, kMaxWholeBits = 21, kClasses = 65;

// One thread of a GPU hashes a message at this rate, and the staging buffers hold so many bytes.
constexpr double kNsPerByteOnGpu = 50, kBytesInFlight = 64 << 20;

// A core that leaves lanes empty takes up to this many times MessageCosts::ns_per_byte.
constexpr double kEmptyLanesFactor = 2;

// The time to gather and scatter one item, and the extra for each of its rows on a GPU.
constexpr double kGatherNs = 3e3, kDeviceRowNs = 15e3;

// Totals over some messages.
struct Totals {
  void operator+=(const Totals& other) {
    count += other.count, bytes += other.bytes, longest = std::max(longest, other.longest);
  }

  double count = 0, bytes = 0, longest = 0;
};

// A kernel refuses a row that is over the limit, without reading it.
uint64_t longest_hashed(const Batch& batch, RowStats sizes) {
  return std::min(sizes.longest, batch.placements[kInput].limit);
}

// Class b has the sizes above 2^(b - 1) and up to 2^b. Class kMinBits has all smaller ones too.
void classify(Totals (&classes)[kClasses], const Rows& rows, uint64_t count) {
  const double repeats = rows.ragged() ? 1 : static_cast<double>(count);
  for (uint64_t i = 0; i < (rows.ragged() ? count : 1); ++i) {
    const uint64_t size = rows[i].size;
    if (size == kBadSize) continue;
    const auto bytes = static_cast<double>(size);
    classes[std::bit_width(std::max(size, uint64_t{1} << kMinBits) - 1)] +=
        {repeats, repeats * bytes, bytes};
  }
}

// Each time that the messages fill the staging buffers, they wait for the longest of them.
double time_on_gpu(const Totals& messages, const MessageCosts& costs) {
  const double staged =
      costs.in_pieces ? std::min(messages.bytes, messages.count * kGpuPieceSize) : messages.bytes;
  return kNsPerByteOnGpu * messages.longest * (1 + staged / kBytesInFlight);
}

double time_on_cores(const Totals& messages, const MessageCosts& costs, const Batch& batch) {
  const auto device_rows = std::ranges::count(batch.placements, true, &Batch::Placement::on_device);
  const double work = messages.count * costs.item_ns + messages.bytes * costs.ns_per_byte;
  return kEmptyLanesFactor * std::max(messages.longest * costs.ns_per_byte, work / batch.threads) +
         messages.count * (kGatherNs + kDeviceRowNs * static_cast<double>(device_rows));
}

}  // namespace

// A shorter message delays its task by less than a millisecond. And messages of about one size
// fill the lanes and the threads evenly as they are.
uint64_t threshold_on_cpu(const Batch& batch, RowStats sizes) {
  constexpr uint64_t kThreshold = 256 << 10;
  const uint64_t longest = longest_hashed(batch, sizes);
  return longest > kThreshold && longest > sizes.mean + sizes.mean / 4 ? kThreshold : kNoThreshold;
}

// Tries each power of two as the threshold. Of two that are as fast, it takes the higher.
GpuShare share_with_gpu(const Batch& batch, RowStats sizes, const MessageCosts& costs) {
  if (const uint64_t longest = longest_hashed(batch, sizes); longest <= 1 << kMinBits)
    return {kNoThreshold, sizes.mean, kNsPerByteOnGpu * static_cast<double>(longest)};

  Totals classes[kClasses], up_to[kClasses];
  classify(classes, batch.job.columns[kInput], batch.job.count);
  for (int b = kMinBits; b < kClasses; ++b) up_to[b] = up_to[b - 1], up_to[b] += classes[b];

  GpuShare best = {.threshold = kNoThreshold, .mean_size = 0, .latency_ns = HUGE_VAL};
  Totals above;
  for (int b = kClasses - 1; b >= kMinBits; above += classes[b--]) {
    if (!costs.in_pieces && b > kMaxWholeBits) continue;
    const double gpu = time_on_gpu(up_to[b], costs), cores = time_on_cores(above, costs, batch);
    // The thread that feeds the GPU hashes only when it has done that.
    const double latency = batch.threads > 1 ? std::max(gpu, cores) : gpu + cores;
    if (latency >= best.latency_ns) continue;
    best = {above.count != 0 ? uint64_t{1} << b : kNoThreshold,
            static_cast<uint64_t>(up_to[b].bytes / static_cast<double>(batch.job.count)), latency};
  }
  return best;
}

}  // namespace ringmill
