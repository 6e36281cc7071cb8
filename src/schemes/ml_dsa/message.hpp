// The message representative mu = H(tr || M', 64), from FIPS 204's Algorithms 7 and 8.
//
// Algorithms 2 and 3 make M' = 0 || |ctx| || ctx || M. For HashML-DSA, Algorithms 4 and 5 make
// M' = 1 || |ctx| || ctx || OID || PH(M), and the message that arrives here is already PH(M).
// engines/message_prefix.hpp writes those bytes. The check that |ctx| <= 255 is in
// api/call/framing.cpp for a context that all items share, and here for each item's own.
#pragma once

#include "schemes/ml_dsa/keys.hpp"

namespace ringmill::ml_dsa::inline RINGMILL_TARGET {

// Writes the head of mu's input: tr, and all of M' that comes before the message. It fails an item
// whose context is too long, or whose digest has the wrong size.
struct MessageHeadStage {
  static constexpr uint32_t kMaxHeadSize = kTrBytes + 2 + kMaxContextSize + MessagePrefix::kOidSize;

  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    if (item >= count) return;
    const Row context = contexts.present ? contexts[item] : Row{nullptr, 0};
    const uint64_t size = messages[item].size;
    const bool fits = context.size <= kMaxContextSize &&
                      (prefix.size != 0 ? size == prefix.size : size != kBadSize);
    const uint32_t context_size = fits ? context.size : 0;
    uint8_t* head = heads[item];
    CopyGroup::copy(head, tr[item], kTrBytes);
    if (context_size != 0) CopyGroup::copy(head + kTrBytes + 2, context.data, context_size);
    if (!CopyGroup::is_leader()) return;
    prefix.write_header(head + kTrBytes, context_size);
    const uint32_t oid_offset = kTrBytes + 2 + context_size;
    head_sizes.word(item) = oid_offset + prefix.write_oid(head + oid_offset);
    fail_if(!fits, failed, item);
  }

  Footprint footprint() const {
    return {.reads = {{tr, kTrBytes}},
            .writes = {{heads, kMaxHeadSize}, Footprint::words(head_sizes)}};
  }

  uint64_t count;
  Rows contexts, messages;
  MessagePrefix prefix;
  RowSpan heads, head_sizes;  // written
  RowSpan tr, failed;
};

// Writes mu: Algorithm 7, line 6, and Algorithm 8, line 7. Each message is read once, where the
// caller has it.
inline void compute_mu(Stages& stages, RowSlice mu, RowSlice tr, MessagePrefix prefix,
                       const Rows& contexts, const Rows& messages) {
  const RowSpan heads = stages.secret_rows(MessageHeadStage::kMaxHeadSize).rows;
  const RowSpan head_sizes = stages.public_rows(sizeof(uint32_t)).rows;
  stages.run<kCopyThreads>(MessageHeadStage{stages.job.count, contexts, messages, prefix, heads,
                                            head_sizes, tr.rows, stages.failed});
  stages.hash_messages({mu, heads, head_sizes, messages});
}

}  // namespace ringmill::ml_dsa::inline RINGMILL_TARGET
