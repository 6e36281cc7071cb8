// GLP's parameter sets, and the Algorithm that the API calls for each.
#include "schemes/glp/family.hpp"

#include "engines/persistent/signer.hpp"
#include "schemes/glp/kernels.hpp"

namespace ringmill::glp {
namespace {

// Each is {n, p}. The first two are the paper's sets I and II. The rest are the sizes that Yüce Tok
// (2016) times in section 4.3.
const std::vector<Params>& parameter_sets() {
  constexpr uint32_t kSmall = 8383489, kMiddle = 49201153, kLarge = 1061093377;
  static const auto* const all = new std::vector<Params>{
      {512, kSmall},   {1024, 16760833}, {256, kSmall},   {1024, kSmall},  {2048, kSmall},
      {4096, kSmall},  {8192, kSmall},   {1024, kMiddle}, {2048, kMiddle}, {4096, kMiddle},
      {8192, kMiddle}, {1024, kLarge},   {2048, kLarge},  {4096, kLarge}};
  return *all;
}

Description describe(const Params& params) {
  const bool is_set_1 = &params == &parameter_sets()[0], is_set_2 = &params == &parameter_sets()[1];
  const auto size = [](int bytes) { return static_cast<uint32_t>(bytes); };
  return {
      .name = params.name,
      .family = "GLP",
      .kind = "signer",
      .status = "research",
      .caution = is_set_1 || is_set_2
                     ? "For study only: estimated far below its claimed level, and its "
                       "signatures are malleable."
                     : "A size for timing only, with no security claim.",
      .security_bits = is_set_1 ? 80U : 0U,
      .public_key_size = size(params.public_key_size()),
      .secret_key_size = size(params.secret_key_size()),
      .max_secret_key_size = size(params.secret_key_size()),
      .max_message_size = kLongestMessage,
      .seed_size = 32,
      .coins_size = 32,
      .signature_size = size(params.signature_size()),
  };
}

class Glp final : public PersistentSigner {
 public:
  explicit Glp(const Params& params)
      : PersistentSigner(describe(params), params.n, params.p, true), params_(params) {}

  std::string check_key(Target /*target*/, KeyKind kind, Row key) const override {
    const bool secret = kind == KeyKind::secret_key;
    if (std::string error = size_error(kind, key); !error.empty()) return error;
    if (secret) return has_valid_codes(key) ? "" : "a coefficient has the code 3";
    for (int i = 0; i < params_.n; ++i) {
      uint32_t t = 0;
      std::memcpy(&t, key.data + i * params_.t_size, params_.t_size);
      if (t >= params_.p) return concat("coefficient ", i, " is not below ", params_.p);
    }
    return "";
  }

  void public_key_of(uint8_t* public_key, Row secret_key,
                     const uint8_t* /*expanded*/) const override {
    Job job;
    job.count = 1;
    job.columns[kKeys] = Rows::dense(secret_key.data, secret_key.size);
    job.columns[op::keygen::kPublicKey] = Rows::dense(public_key, description.public_key_size);
    run(choose_target(), Operation::keygen, job);
  }

  const char* retry_limit_message(Operation /*operation*/) const override {
    return "all 1024 attempts were rejected";
  }

  // Signing reads the key and the message to derive y1 and y2, and again in each attempt. Unless
  // the seed is fresh, a change in between would put one y under two challenges, which reveals the
  // key.
  bool rereads(Operation operation, Column column, const Job& job, bool /*on_gpu*/) const override {
    if (operation == Operation::verify) return false;
    return column == kKeys || (column == op::sign::kMessage && job.columns[kRandomness].present);
  }

  double cost_ns(Operation operation, uint64_t message_size) const override {
    const double hashing = static_cast<double>(message_size) * kHashNsPerByte;
    if (operation == Operation::sign)
      return params_.mean_attempts * (4 * params_.cost_ns() + hashing) + hashing;
    return 4 * params_.cost_ns() + hashing;
  }

  uint64_t run(Target target, Operation operation, const Job& job) const override {
    return RINGMILL_DISPATCH(target, kGlpKernels).run(params_, ring_, operation, job);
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
  for (const Params& params : parameter_sets()) registry.push_back(std::make_unique<Glp>(params));
}

}  // namespace ringmill::glp
