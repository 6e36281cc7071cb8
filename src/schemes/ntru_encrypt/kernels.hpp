// The entry points of the CPU and CUDA back ends. engines/algorithm.hpp says what each must do.
#pragma once

#include "engines/algorithm.hpp"
#include "schemes/ntru_encrypt/layout.hpp"

namespace ringmill::ntru_encrypt {

struct CpuKernels {
  uint64_t (*keygen)(const Params& p, const Job& job);
  uint64_t (*encrypt)(const Params& p, const Job& job);
  uint64_t (*decrypt)(const Params& p, const Job& job);
  bool (*has_valid_F)(const Params& p, Row secret_key);
  bool (*halves_agree)(const Params& p, Row secret_key);
  size_t (*expanded_size)(const Params& p, KeyKind kind);
  void (*expand_key)(const Params& p, KeyKind kind, uint8_t* expanded, Row key);
};

void launch_keygen(const Params& p, const Job& job, gpu::LaunchContext context);
void launch_encrypt(const Params& p, const Job& job, gpu::LaunchContext context);
void launch_decrypt(const Params& p, const Job& job, gpu::LaunchContext context);

}  // namespace ringmill::ntru_encrypt

namespace ringmill {
RINGMILL_FOR_TARGETS(extern const ntru_encrypt::CpuKernels kNtruEncryptKernels)
}
