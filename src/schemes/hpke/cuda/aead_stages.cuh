// HPKE's AEAD on a GPU. A record is cut into segments of 1 KiB, with a thread for each, so that the
// work is even whatever the records' sizes are.
//
// An item's own thread takes its first segment. An item with more adds itself to a list, and a grid
// of fixed size shares out the segments of all items on that list. Each thread evaluates the tag's
// polynomial over its own blocks, multiplies by the power that the blocks after them call for, and
// adds the result to the item's total.
//
//                   sealing                       opening
//   1. FirstSegment   expands the key, and absorbs the aad
//      and 2. LaterSegments
//                   encrypt, and absorb           copy the ciphertext to the output, and absorb
//   3. Finish       writes the tag                checks it, and decrypts the first segment
//   4. LaterSegments                              decrypts
//
// So opening reads its input once, and decrypts the very bytes that it has checked. The last pass
// over a segment zeroes it instead if its item has failed.
// CT: leaks the sizes, and the verdicts.
#pragma once

#include "schemes/hpke/records.hpp"
#include "symmetric/aes_gcm.hpp"
#include "symmetric/chacha20_poly1305.hpp"

namespace ringmill::hpke::inline cuda {

constexpr uint64_t kSegmentSize = 1024;

// A sum that threads add to. Poly1305's limbs are added as integers, and 2^26 segments cannot take
// them past 2^53.
struct Total {
  RINGMILL_DEVICE void set(const poly1305::Scalar& sum) {
    for (int i = 0; i < 5; ++i) words[i] = sum.limbs[i];
  }
  RINGMILL_DEVICE void add(const poly1305::Scalar& sum) {
    for (int i = 0; i < 5; ++i) block::atomic_add(words + i, uint64_t{sum.limbs[i]});
  }
  RINGMILL_DEVICE void get(poly1305::Scalar& sum) const {
    uint64_t limbs[5] = {words[0], words[1], words[2], words[3], words[4]};
    sum = poly1305::Scalar::carried(limbs);
  }

  RINGMILL_DEVICE void set(const ghash::Polynomial& sum) {
    words[0] = sum.low, words[1] = sum.high;
  }
  RINGMILL_DEVICE void add(const ghash::Polynomial& sum) {
    block::atomic_xor(words, sum.low), block::atomic_xor(words + 1, sum.high);
  }
  RINGMILL_DEVICE void get(ghash::Polynomial& sum) const { sum = {words[0], words[1]}; }

  uint64_t words[5];
};

// The items whose outputs have more than one segment. Their later segments are numbered in the
// list's order. One atomic addition takes both a place in the list and a range of those numbers.
struct SegmentList {
  // A sub-batch has under 2^18 items, of about 2^26 segments at most.
  static constexpr int kNumberBits = 46;
  static constexpr uint64_t kNumberMask = (uint64_t{1} << kNumberBits) - 1;

  struct Entry {
    uint64_t first_number;
    uint32_t item;
  };

  RINGMILL_DEVICE Entry& operator[](uint32_t place) const {
    return *reinterpret_cast<Entry*>(entries[place]);
  }

  RINGMILL_DEVICE void add(uint32_t item, uint64_t later_segments) const {
    const uint64_t before = block::atomic_add(counts, uint64_t{1} << kNumberBits | later_segments);
    (*this)[before >> kNumberBits] = {before & kNumberMask, item};
  }

  // Calls each(item, the segment's offset) for this thread's share.
  template <class Each>
  RINGMILL_DEVICE void each_segment(uint32_t thread, uint32_t threads, Each each) const {
    const uint64_t both = *counts;
    RINGMILL_ROLLED
    for (uint64_t number = thread; number < (both & kNumberMask); number += threads) {
      uint32_t place = 0;
      for (uint32_t end = both >> kNumberBits; end - place > 1;) {
        const uint32_t middle = (place + end) / 2;
        (*this)[middle].first_number <= number ? place = middle : end = middle;
      }
      const Entry entry = (*this)[place];
      each(entry.item, (number - entry.first_number + 1) * kSegmentSize);
    }
  }

  uint64_t* counts;  // of the entries, above that of their segments
  RowSpan entries;
};

struct ClearListStage {
  RINGMILL_DEVICE void operator()(uint32_t thread) const {
    if (thread == 0) *counts = 0;
  }

  Footprint footprint() const {
    return {.writes = {{{reinterpret_cast<uint8_t*>(counts)}, sizeof *counts}}};
  }

  uint64_t* counts;
};

template <class Cipher>
struct State {
  typename Cipher::Key key;
  Total total;
};

// What the stages do with the segment that starts at `offset`.
template <class Cipher>
struct Segments : AeadInputs {
  using Sum = typename Cipher::Sum;

  RINGMILL_DEVICE State<Cipher>& state(uint32_t item) const {
    return *reinterpret_cast<State<Cipher>*>(states[item]);
  }

  RINGMILL_DEVICE static uint64_t size_at(uint64_t offset, uint64_t whole) {
    return offset >= whole ? 0 : whole - offset < kSegmentSize ? whole - offset : kSegmentSize;
  }

  // Each byte is read once. Four blocks are read together, so that their loads overlap.
  RINGMILL_DEVICE static Sum copy_and_absorb(Sum sum, Sum point, uint8_t* to, const uint8_t* from,
                                             uint64_t size) {
    RINGMILL_ROLLED
    for (uint64_t at = 0; at < size; at += aead::kRunSize) {
      aead::Block blocks[4] = {};
      aead::each_block_of_run(at, size, [&](int i, uint64_t start) {
        blocks[i] = aead::read_block(from + start, size - start);
      });
      aead::each_block_of_run(at, size, [&](int i, uint64_t start) {
        aead::write_block(to + start, size - start, blocks[i]);
      });
      aead::each_block_of_run(
          at, size, [&](int i, uint64_t /*start*/) { sum = (sum + Sum::of(blocks[i])) * point; });
    }
    return sum;
  }

  // Writes the segment's ciphertext to the output. Returns its term of the total, given the sum
  // over any blocks that this thread has absorbed before it.
  RINGMILL_DEVICE Sum write_and_absorb(uint32_t item, uint64_t offset, Sum sum) const {
    const Texts t = Texts::of(texts, item);
    const auto& key = state(item).key;
    const uint64_t size = size_at(offset, t.size);
    if (is_opening) {
      sum = copy_and_absorb(sum, key.point, t.to + offset, t.from + offset, size);
    } else {
      Cipher::apply(key, offset, t.to + offset, t.from + offset, size);
      sum = Cipher::absorb(key, sum, t.to + offset, size);
    }
    Sum power = key.point;
    RINGMILL_ROLLED
    for (uint64_t later = ceil_div(t.size - offset - size, aead::kBlockSize); later != 0;
         later /= 2) {
      if (later % 2 != 0) sum = sum * power;
      power = power * power;
    }
    return sum;
  }

  RINGMILL_DEVICE void decrypt(uint32_t item, uint64_t offset) const {
    const Texts t = Texts::of(texts, item);
    Cipher::apply(state(item).key, offset, t.to + offset, t.to + offset, size_at(offset, t.size));
  }

  RINGMILL_DEVICE void zero(uint32_t item, uint64_t offset) const {
    const Row output = Texts::of(texts, item).output;
    RINGMILL_ROLLED
    for (uint64_t at = offset; at < offset + size_at(offset, output.size); at += aead::kBlockSize)
      aead::write_block(output.data + at, output.size - at, {});
  }

  RINGMILL_DEVICE bool has_failed(uint32_t item) const { return failed.word(item) != 0; }

  bool is_opening;
  RowSpan states;
  SegmentList list;
  uint32_t grid_threads;
};

template <class Cipher>
struct FirstSegmentStage : Segments<Cipher> {
  RINGMILL_DEVICE void operator()(uint32_t item) const {
    const Texts& t = Texts::of(this->texts, item);
    const uint64_t size = this->has_failed(item) ? t.output.size : t.size;
    if (size > kSegmentSize) this->list.add(item, (size - 1) / kSegmentSize);
    if (this->has_failed(item)) return;
    State<Cipher>& state = this->state(item);
    this->template expand_key<Cipher>(state.key, item);
    state.total.set(
        this->write_and_absorb(item, 0, Cipher::absorb(state.key, {}, t.aad, t.aad_size)));
  }
};

template <class Cipher, bool IsDecrypting>
struct LaterSegmentsStage : Segments<Cipher> {
  RINGMILL_DEVICE void operator()(uint32_t thread) const {
    this->list.each_segment(thread, this->grid_threads, [&](uint32_t item, uint64_t offset) {
      if (this->has_failed(item)) {
        if (IsDecrypting || !this->is_opening) this->zero(item, offset);
      } else if constexpr (IsDecrypting) {
        this->decrypt(item, offset);
      } else {
        this->state(item).total.add(this->write_and_absorb(item, offset, {}));
      }
    });
  }
};

template <class Cipher>
struct FinishStage : Segments<Cipher> {
  RINGMILL_DEVICE void operator()(uint32_t item) const {
    if (!this->has_failed(item)) {
      const Texts t = Texts::of(this->texts, item);
      typename Cipher::Sum sum;
      this->state(item).total.get(sum);
      const aead::Block tag = Cipher::tag(this->state(item).key, sum, t.aad_size, t.size);
      if (!this->is_opening) return aead::write_block(t.to + t.size, Nt, tag);
      if (is_authentic(tag, t.from + t.size)) return this->decrypt(item, 0);
      fail_if(true, this->failed, item);
    }
    this->zero(item, 0);
  }
};

// Seals or opens the texts, and zeroes the outputs of the items that fail.
template <class Cipher>
void run_aead(Stages& stages, const AeadInputs& inputs, bool is_opening) {
  constexpr uint32_t kThreadsPerMultiprocessor = 512;
  // The workspace is measured with a job that names no suite, and hpke.hpp takes that for AES-GCM.
  static_assert(sizeof(State<Cipher>) <= sizeof(State<aead::AesGcm>));
  const RowSpan states = stages.secret_rows(sizeof(State<Cipher>)).rows;
  const RowSpan entries = stages.public_rows(sizeof(SegmentList::Entry)).rows;
  auto* counts = reinterpret_cast<uint64_t*>(stages.public_rows(sizeof(uint64_t)).rows.data);
  const uint32_t threads =
      kThreadsPerMultiprocessor * gpu::attribute(cudaDevAttrMultiProcessorCount);
  const Segments<Cipher> segments = {inputs, is_opening, states, {counts, entries}, threads};
  stages.run_threads(2, ClearListStage{counts});
  stages.run<1>(FirstSegmentStage<Cipher>{segments});
  stages.run_threads(threads, LaterSegmentsStage<Cipher, false>{segments});
  stages.run<1>(FinishStage<Cipher>{segments});
  if (is_opening) stages.run_threads(threads, LaterSegmentsStage<Cipher, true>{segments});
}

}  // namespace ringmill::hpke::inline cuda
