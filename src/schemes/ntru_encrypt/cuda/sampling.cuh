// BPGM, MGF-TP-1 and the decoding of F on a GPU. Each lane works alone on its own item, and builds
// the result as trit words in its LaneColumn of shared memory, one factor after another. A
// LaneColumn lies in one bank, so the lane may index it by a secret.
// CT: no branch, global address or bank conflict depends on a stream or a key.
#pragma once

#include "schemes/ntru_encrypt/layout.hpp"
#include "symmetric/sha_device.cuh"

namespace ringmill::ntru_encrypt {

using Digest = sha::State<uint32_t>;
using warp::LaneColumn;

// Builds a polynomial of a TernarySpace from indices, one at a time, as BPGM does. It skips an
// index that its current factor already has. A factor's first indices become its +1s and the rest
// its -1s.
class TernaryBuilder {
 public:
  RINGMILL_DEVICE TernaryBuilder(LaneColumn column, const Params& p, const TernarySpace& space)
      : column_(column),
        space_(space),
        words_(p.trit_words()),
        plus_(space.plus[0]),
        total_(space.total()),
        product_(space.factors > 1) {
    column.zero(space.factors * p.trit_words());
  }

  // Requires index < N. Returns whether the index was taken: `in_range` must be true, the index
  // new, and the polynomial not yet complete.
  RINGMILL_DEVICE ct::Mask offer(uint32_t index, ct::Mask in_range) {
    uint32_t word = index / 16, plus_end = plus_;
    if (product_) {
      const uint32_t second = space_.weight(0), third = second + space_.weight(1);
      const ct::Mask in_first = ct::less(count_, second), before_third = ct::less(count_, third);
      // A true mask is -1, so this skips 0, 1 or 2 factors.
      word += words_ * (2 + in_first + before_third);
      plus_end =
          ct::select(in_first, plus_end,
                     ct::select(before_third, second + space_.plus[1], third + space_.plus[2]));
    }
    // is_plus and is_new are sign bits, so they are 1 or 0.
    const uint32_t shift = 30 - 2 * (index % 16), old = column_[word];
    const uint32_t is_plus = (count_ - plus_end) >> 31;
    const uint32_t is_new = (in_range & ((old >> shift & 3) - 1) & (count_ - total_)) >> 31;
    column_[word] = old | is_new * (2 - is_plus) << shift;
    count_ += is_new;
    return 0 - is_new;
  }

  RINGMILL_DEVICE ct::Mask complete() const { return ct::equal(count_, total_); }

 private:
  LaneColumn column_;
  const TernarySpace& space_;
  uint32_t words_, plus_, total_, count_ = 0;
  bool product_;
};

// Cuts a string of words or bytes into fields of `width` bits, most significant bit first.
struct BitReader {
  // Appends `size` bits, and calls take(field) for each field that they complete.
  template <class Take>
  RINGMILL_DEVICE void feed(uint32_t value, int size, Take take) {
    const uint64_t buffer = uint64_t{before} << size | value;
    before = static_cast<uint32_t>(buffer);
    RINGMILL_ROLLED
    for (bits += size; bits >= width;) {
      bits -= width;
      take(static_cast<uint32_t>(buffer >> (bits & 31)) & ((1U << width) - 1));
    }
  }

  int width, bits = 0;
  uint32_t before = 0;  // its low `bits` bits are not yet in a field
};

// Samples a polynomial of the space by IGF-2, from the stream whose seed has the digest z. Calls
// observe(index, taken) for each candidate. Returns false if the stream ran short.
template <class Observe>
RINGMILL_DEVICE ct::Mask sample_ternary(LaneColumn column, const Params& p,
                                        const TernarySpace& space, const Digest& z,
                                        Observe observe) {
  const Igf2 igf2(p);
  TernaryBuilder builder(column, p, space);
  BitReader reader = {.width = p.c};
  sha::read_stream(p.hash, z, space.igf_blocks, [&](uint32_t word) {
    reader.feed(word, 32, [&](uint32_t candidate) {
      const uint32_t index = igf2.index(candidate);
      observe(index, builder.offer(index, igf2.in_range(candidate)));
    });
  });
  return builder.complete();
}

// BPGM: replaces the seed in the column by r. The seed's size may be secret, and is at most
// max_size. Returns false if the stream ran short.
RINGMILL_DEVICE ct::Mask bpgm(LaneColumn column, const Params& p, uint32_t size, int max_size) {
  const Digest z = sha::digest_of(p.hash, column, size, max_size);
  return sample_ternary(column, p, p.fr_space, z, [](uint32_t /*index*/, ct::Mask /*taken*/) {});
}

// Collects N trits from a string of bytes, and drops the bytes that are not trit bytes. The column
// needs one spare word after the trits.
class TritWriter {
 public:
  RINGMILL_DEVICE TritWriter(LaneColumn column, const Params& p)
      : column_(column), p_(p), writer_(column, p.trit_words(), 10) {}

  RINGMILL_DEVICE void offer(uint32_t byte) {
    writer_.append(trits::from_byte(byte), ct::less(byte, trits::kByteLimit));
  }

  // Completes the column. Returns whether there were enough trit bytes.
  RINGMILL_DEVICE ct::Mask finish() const {
    writer_.flush();
    column_[p_.trit_words() - 1] &= trits::last_word_mask(p_.n);
    return ~ct::less(writer_.bits(), 10 * p_.trit_bytes());
  }

 private:
  LaneColumn column_;
  const Params& p_;
  warp::BitWriter writer_;
};

// MGF-TP-1: replaces R mod 4 in the column by the mask. Returns false if the stream ran short.
RINGMILL_DEVICE ct::Mask mgf_tp1(LaneColumn column, const Params& p) {
  const Digest z = sha::digest_of(p.hash, column, p.mgf_seed_size(), p.mgf_seed_size());
  TritWriter writer(column, p);
  sha::read_stream(p.hash, z, p.mgf_blocks, [&](uint32_t word) {
    RINGMILL_UNROLL
    for (int shift = 24; shift >= 0; shift -= 8) writer.offer((word >> shift) & 255);
  });
  return writer.finish();
}

// Decodes a secret key's F into the column. Returns false if it is malformed.
RINGMILL_DEVICE ct::Mask decode_F(LaneColumn column, const Params& p, KeyForm form,
                                  const uint8_t* encoded) {
  const ct::Mask clean = has_zero_fill(p, form, encoded);
  if (form == KeyForm::trits) {
    TritWriter writer(column, p);
    for (int i = 0; i < p.trit_bytes(); ++i) writer.offer(encoded[i]);
    const ct::Mask all_kept = writer.finish();
    trits::Counts counts;
    for (int w = 0; w < p.trit_words(); ++w) counts.add(column[w]);
    return clean & all_kept & counts.has_weights_of(p.fr_space, 0);
  }
  TernaryBuilder builder(column, p, p.fr_space);
  BitReader reader = {.width = p.index_bits};
  for (int i = 0; i < form_size(p, form); ++i) {
    reader.feed(encoded[i], 8, [&](uint32_t index) {
      const ct::Mask in_range = ct::less(index, p.n);
      builder.offer(index & in_range, in_range);
    });
  }
  return clean & builder.complete();
}

}  // namespace ringmill::ntru_encrypt
