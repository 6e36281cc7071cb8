// The Algorithm that the API calls for each NTRU-MLS parameter set.
#include "schemes/ntru_mls/family.hpp"

#include "engines/persistent/signer.hpp"
#include "schemes/ntru_mls/host_hashes.hpp"
#include "schemes/ntru_mls/kernels.hpp"
#include "symmetric/sha512_lanes.hpp"

namespace ringmill::ntru_mls {
namespace {

Description describe(const Params& params) {
  const auto size = [](int bytes) { return static_cast<uint32_t>(bytes); };
  return {
      .name = params.name,
      .family = "NTRU-MLS",
      .kind = "signer",
      .status = "research",
      .caution =
          "For study only: its lattice is overstretched, and estimated far below its claimed "
          "level.",
      .security_bits = size(params.security_bits),
      .public_key_size = size(params.public_key_size()),
      .secret_key_size = size(params.secret_key_size()),
      .max_secret_key_size = size(params.secret_key_size()),
      .max_message_size = kLongestMessage,
      .seed_size = 32,
      .coins_size = 32,
      .signature_size = size(params.signature_size()),
      // Two signatures of one message would differ by three times a lattice vector, which the proof
      // of transcript security does not cover.
      .deterministic = true,
  };
}

const CpuKernels& kernels(Target target) { return RINGMILL_DISPATCH(target, kNtruMlsKernels); }

class NtruMls final : public PersistentSigner {
 public:
  explicit NtruMls(const Params& params)
      : PersistentSigner(describe(params), params.n, params.q(), false), params_(params) {}

  bool claims(Row key) const override {
    return key.size >= kHeaderSize &&
           (params_.has_header(key.data, kPublicTag) || params_.has_header(key.data, kSecretTag));
  }

  std::string check_key(Target target, KeyKind kind, Row key) const override {
    const bool secret = kind == KeyKind::secret_key;
    if (secret && key.size == static_cast<uint64_t>(params_.private_size()) && claims(key))
      return "got the private part alone; a raw secret key is that followed by its public key";
    if (std::string error = size_error(kind, key); !error.empty()) return error;
    const uint8_t* public_key = key.data + (secret ? params_.private_size() : 0);
    if (!params_.has_header(public_key, kPublicTag) ||
        (secret && !params_.has_header(key.data, kSecretTag)))
      return concat("its header is not that of a ", secret ? "secret" : "public", " key of ",
                    params_.name);
    if (padding_of(public_key + kHeaderSize, params_.n, params_.log_q) != 0)
      return "the bits after h are not zero";
    sha512::Digest digest;
    const sha512::Message text = {&digest,
                                  {{public_key, static_cast<uint64_t>(params_.digest_at())}}};
    portable::sha512_batch(&text, 1);
    if (std::memcmp(digest.bytes, public_key + params_.digest_at(), sizeof digest) != 0)
      return "the public key's digest is wrong";
    if (secret && !kernels(target).expand(params_, kind, nullptr, key.data, true))
      return "its private part is malformed, or belongs to another public key";
    return "";
  }

  void public_key_of(uint8_t* public_key, Row secret_key,
                     const uint8_t* /*expanded*/) const override {
    std::memcpy(public_key, secret_key.data + params_.private_size(), description.public_key_size);
  }

  size_t expanded_size(KeyKind kind) const override {
    return expanded_key_size(kind == KeyKind::secret_key);
  }

  void expand_key(Target target, KeyKind kind, uint8_t* expanded, Row key) const override {
    kernels(target).expand(params_, kind, expanded, key.data, false);
  }

  const char* retry_limit_message(Operation /*operation*/) const override {
    return "all 2^20 attempts were rejected, so its key must be degenerate";
  }

  // A kernel reads a key once to hash it, and again to expand it.
  bool rereads(Operation /*operation*/, Column column, const Job& /*job*/,
               bool /*on_gpu*/) const override {
    return column == kKeys;
  }

  double cost_ns(Operation operation, uint64_t message_size) const override {
    const double attempts = operation == Operation::sign     ? params_.mean_attempts
                            : operation == Operation::keygen ? 15
                                                             : 1;
    return attempts * params_.cost_ns() + static_cast<double>(message_size) * kHashNsPerByte;
  }

  bool precompute_on_host(Target target, Operation operation, Batch& batch,
                          std::optional<Scratch>& scratch) const override {
    const auto write = [&](const Job& job, MessageState* result) {
      kernels(target).write_host_hashes(params_, job, result);
    };
    return operation == Operation::sign &&
           hash_on_host<MessageState>(batch, description.coins_size, scratch, write);
  }

  uint64_t run(Target target, Operation operation, const Job& job) const override {
    return kernels(target).run(params_, ring_, operation, job);
  }

 private:
  const GpuKernel& kernel([[maybe_unused]] Operation operation,
                          [[maybe_unused]] int device) const override {
#ifdef RINGMILL_GPU_KERNELS
    return gpu_kernel(params_, ring_, operation, device);
#else
    fail(Fault::device, gpu::unavailable_reason());
#endif
  }

  const Params& params_;
};

}  // namespace

void add_algorithms(Algorithms& registry) {
  for (const Params& params : kParameterSets) registry.push_back(std::make_unique<NtruMls>(params));
}

}  // namespace ringmill::ntru_mls
