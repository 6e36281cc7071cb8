// Where each item's texts lie in the job's columns. A sealed message is enc || ciphertext || tag.
#pragma once

#include "schemes/hpke/key_schedule.hpp"
#include "symmetric/aead.hpp"

namespace ringmill::hpke::inline RINGMILL_TARGET {

// What the AEAD works on. The tag follows the ciphertext, which is `to` when sealing and `from`
// when opening. The members after `output` are set only if the item's sizes are right.
struct Texts {
  RINGMILL_KERNEL_FN static Texts& of(RowSpan rows, uint32_t item) {
    return *reinterpret_cast<Texts*>(rows[item]);
  }

  Row output;  // the whole row, which is zeroed if the item fails
  const uint8_t *from, *aad;
  uint8_t* to;
  uint64_t size, aad_size;
};

// Reads each item's offsets once, and checks its sizes. When opening, it also copies enc.
struct LocateStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    const Row absent = {nullptr, kBadSize};
    const Row in = item < count ? from[item] : absent, out = item < count ? to[item] : absent;
    const Row aad = item < count ? aads[item] : absent;
    const uint64_t size = is_opening ? out.size : in.size;
    const bool fits = size <= kMaxRecordSize && aad.size <= kMaxInfoSize &&
                      (is_opening ? in.size : out.size) == enc.size + size + Nt &&
                      infos[item].size <= kMaxInfoSize;
    if (fits && is_opening) CopyGroup::copy(enc.rows[item], in.data, enc.size);
    if (!CopyGroup::is_leader()) return;
    fail_if(!fits, failed, item);
    Texts& found = Texts::of(texts, item);
    found.output = {out.data, out.size != kBadSize ? out.size : 0};
    if (!fits) return;
    found.from = in.data + (is_opening ? enc.size : 0);
    found.to = out.data + (is_opening ? 0 : enc.size);
    found.size = size, found.aad = aad.data, found.aad_size = aad.size;
  }

  Rows from, to, aads, infos;
  uint64_t count;
  bool is_opening;
  RowSlice enc;
  RowSpan texts, failed;
};

// When sealing, copies enc to the start of each output.
struct WriteEncStage {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    if (failed.word(item) == 0)
      CopyGroup::copy(Texts::of(texts, item).output.data, enc.rows[item], enc.size);
  }

  RowSlice enc;
  RowSpan texts, failed;
};

// The arguments of the stages that run the AEAD.
struct AeadInputs {
  template <class Cipher>
  RINGMILL_KERNEL_FN void expand_key(typename Cipher::Key& key, uint32_t item) const {
    Cipher::expand(key, &context.key.word(item), key_size, &context.base_nonce.word(item));
  }

  Context context;
  uint32_t key_size;
  RowSpan texts, failed;
};

// Whether two tags are equal. CT: leaks the result.
RINGMILL_KERNEL_FN bool is_authentic(aead::Block expected, const uint8_t* given) {
  const aead::Block difference = expected ^ aead::read_block(given, Nt);
  const uint32_t* words = difference.words;
  // The verdict is the caller's to know.
  return ct::declassify(ct::is_zero(words[0] | words[1] | words[2] | words[3]));
}

}  // namespace ringmill::hpke::inline RINGMILL_TARGET
