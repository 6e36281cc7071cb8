#include "schemes/ntru_encrypt/kernels.hpp"

#include "schemes/ntru_encrypt/cpu/group.hpp"

namespace ringmill::RINGMILL_TARGET {

const ntru_encrypt::CpuKernels kNtruEncryptKernels = {
    ntru::keygen,      ntru::encrypt,       ntru::decrypt,
    ntru::has_valid_f, ntru::expanded_size, ntru::expand_key,
};

}  // namespace ringmill::RINGMILL_TARGET
