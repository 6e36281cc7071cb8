// HPKE (RFC 9180): its single-shot calls in base mode, with the KEMs of draft-ietf-hpke-pq. Start
// here.
//
//   RFC 9180                              Here
//   4     Encap, Decap                    kem.hpp, and each KEM's program.hpp
//   4     LabeledExtract, LabeledExpand   key_schedule.hpp, over symmetric/hmac.hpp
//   5.1   KeySchedule                     key_schedule.hpp
//   5.2   Seal, Open                      cpu/aead_stages.hpp, cuda/aead_stages.cuh
//   6.1   SealBase, OpenBase              this file
//   7     identifiers and sizes           suite.hpp
//   7.3   the AEADs                       symmetric/chacha20_poly1305.hpp, symmetric/aes_gcm.hpp
//
// A context seals one message, so the nonce is base_nonce itself, and no exporter secret is made.
// CT: leaks the sizes of the record, info and aad, and whether a message opens.
#pragma once

#include "schemes/hpke/kem.hpp"
#include "symmetric/aes_gcm.hpp"
#include "symmetric/chacha20_poly1305.hpp"
#ifdef RINGMILL_ON_CPU
#include "schemes/hpke/cpu/aead_stages.hpp"
#else
#include "schemes/hpke/cuda/aead_stages.cuh"
#endif

namespace ringmill::hpke::inline RINGMILL_TARGET {

// NOLINTNEXTLINE(misc-definitions-in-headers): only HPKE's own kernels include this file
Outputs run(Stages& stages, Kem& kem, const Description& description, Operation operation) {
  using namespace op::hpke;
  const Rows* columns = stages.job.columns;
  const Suite suite = Suite::of(stages.job.variant);
  const bool is_opening = operation == Operation::open;
  const RowSlice enc = stages.public_rows(description.ciphertext_size);
  const RowSpan texts = stages.public_rows(sizeof(Texts)).rows;
  stages.run<kCopyThreads>(LocateStage{columns[kFrom], columns[kTo], columns[kAad], columns[kInfo],
                                       stages.job.count, is_opening, enc, texts, stages.failed});

  const RowSlice shared_secret = is_opening ? kem.decap(enc) : kem.encap(enc);
  const Context context =
      KeySchedule(stages, description.hpke_kem_id, suite)(shared_secret, columns[kInfo]);

  if (!is_opening) stages.run<kCopyThreads>(WriteEncStage{enc, texts, stages.failed});
  const AeadInputs inputs = {context, suite.Nk(), texts, stages.failed};
  if (suite.aead == Aead::chacha20_poly1305) {
    run_aead<aead::ChaCha20Poly1305>(stages, inputs, is_opening);
  } else {
    run_aead<aead::AesGcm>(stages, inputs, is_opening);
  }
  return {.are_written = true};
}

}  // namespace ringmill::hpke::inline RINGMILL_TARGET
