// SHAKE256 of inputs of any length on the CPU: MessageHash in vector lanes, and ShakeStream.
#include "base/threads.hpp"
#include "symmetric/keccak_lanes.hpp"
#include "symmetric/shake_stream.hpp"
#include "symmetric/sponge_lanes.hpp"

namespace ringmill::sponge::inline RINGMILL_TARGET {
namespace {

constexpr int kRate = kShake256.rate, kRateBytes = 8 * kRate;
constexpr uint64_t kBlocksPerCheckpoint = 4096;  // about two milliseconds

// Writes block number `index` of the padded input.
void write_block(uint8_t* block, const MessageHash::Input& input, uint64_t index) {
  const uint64_t begin = index * kRateBytes, end = std::min(begin + kRateBytes, input.size());
  const uint64_t split = std::clamp<uint64_t>(input.head_size, begin, end);
  if (split > begin) std::memcpy(block, input.head + begin, split - begin);
  if (end > split)
    std::memcpy(block + (split - begin), input.row.data + (split - input.head_size), end - split);
  if (end - begin == kRateBytes) return;
  std::memset(block + (end - begin), 0, kRateBytes - (end - begin));
  block[end - begin] = kShake256.suffix;
  block[kRateBytes - 1] ^= 0x80;
}

// Hashes `count` items from `first` on. A lane writes its output when its own input ends, and then
// idles until the longest has.
template <class V>
void hash_in_lanes(const MessageHash& message, uint32_t first, int count) {
  alignas(kVectorBytes) uint8_t blocks[kStates<V>][round_up(kRateBytes, kVectorBytes)] = {};
  const uint8_t* rows[kStates<V>];
  MessageHash::Input inputs[kStates<V>];
  uint64_t longest = 0;
  for (int l = 0; l < kStates<V>; ++l) {
    rows[l] = blocks[l], inputs[l] = message.input(first + std::min(l, count - 1));
    longest = std::max(longest, inputs[l].blocks());
  }
  V state[keccak::kWords] = {};
  for (uint64_t index = 0; index < longest; ++index) {
    if ((index + 1) % kBlocksPerCheckpoint == 0) checkpoint();
    for (int l = 0; l < count; ++l) {
      if (index < inputs[l].blocks()) write_block(blocks[l], inputs[l], index);
    }
    V* next = state;
    read_words<V>(
        rows, kRate, [&](V word) __attribute__((always_inline)) { *next++ ^= word; });
    permute(state);
    for (int l = 0; l < count; ++l) {
      for (uint32_t w = 0; index + 1 == inputs[l].blocks() && w < message.out.size / 8; ++w)
        store(message.out.rows[first + l] + 8 * w, reinterpret_cast<uint64_t*>(state + w)[l]);
    }
  }
}

void absorb(ShakeStream& stream, const uint8_t* data, size_t size) {
  Narrow state[keccak::kWords];
  for (int w = 0; w < keccak::kWords; ++w) state[w] = Narrow{} + stream.words[w];
  for (size_t at = 0; at < size;) {
    if (stream.used == 0 && size - at >= kRateBytes) {
      for (int w = 0; w < kRate; ++w, at += 8) state[w] ^= load<uint64_t>(data + at);
    } else {
      state[stream.used / 8] ^= uint64_t{data[at++]} << (stream.used % 8 * 8);
      if (++stream.used < kRateBytes) continue;
    }
    permute(state), stream.used = 0;
  }
  for (int w = 0; w < keccak::kWords; ++w) stream.words[w] = load<uint64_t>(state + w);
}

}  // namespace

void hash(const MessageHash& message, uint32_t items) {
  for (uint32_t first = 0; first < items; first += kLanes64) {
    const int count = std::min<int>(kLanes64, items - first);
    count <= kStates<Narrow> ? hash_in_lanes<Narrow>(message, first, count)
                             : hash_in_lanes<U64>(message, first, count);
  }
}

}  // namespace ringmill::sponge::inline RINGMILL_TARGET

namespace ringmill::RINGMILL_TARGET {

const ShakeStream::Absorb kShakeAbsorb = sponge::absorb;

}  // namespace ringmill::RINGMILL_TARGET
