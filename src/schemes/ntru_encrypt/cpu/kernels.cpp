// The table of one target's entry points.
#include "schemes/ntru_encrypt/kernels.hpp"

#include "schemes/ntru_encrypt/cpu/operation_base.hpp"

namespace ringmill::RINGMILL_TARGET {

const ntru_encrypt::CpuKernels kNtruEncryptKernels = {
    .keygen = ntru_encrypt::keygen,
    .encrypt = ntru_encrypt::encrypt,
    .decrypt = ntru_encrypt::decrypt,
    .has_valid_F = ntru_encrypt::has_valid_F,
    .halves_agree = ntru_encrypt::halves_agree,
    .expanded_size = ntru_encrypt::expanded_size,
    .expand_key = ntru_encrypt::expand_key,
};

}  // namespace ringmill::RINGMILL_TARGET
