// Registers NTRUEncrypt's parameter sets, checks their keys, and sends their jobs to a back end.
#include "schemes/ntru_encrypt/family.hpp"

#include "base/error.hpp"
#include "schemes/ntru_encrypt/kernels.hpp"
#include "schemes/ntru_encrypt/sets.hpp"

namespace ringmill::ntru_encrypt {
namespace {

const char* caution_for(const Set& set) {
  if (set.is_draft())
    return "A draft set with a hash and OID of our own: no other software reads it.";
  if (set.n <= 541) return "Weaker than the smallest ML-KEM; use it only for compatibility.";
  return "Superseded by ML-KEM; use it where compatibility requires it.";
}

Description describe(const Set& set) {
  const Params p = set.params();
  const int longest = std::max(secret_key_size(p, KeyForm::indices),
                               p.fr_space.factors == 1 ? secret_key_size(p, KeyForm::trits) : 0);
  const auto size = [](int bytes) { return static_cast<uint32_t>(bytes); };
  return {
      .name = set.name,
      .family = "NTRUEncrypt",
      .kind = "cipher",
      .status = set.is_draft() ? "research" : "legacy",
      .caution = caution_for(set),
      .security_bits = size(p.security_bits),
      .public_key_size = size(public_key_size(p)),
      .secret_key_size = size(secret_key_size(p, form_of_tag(p, kSecretTag))),
      .max_secret_key_size = size(longest),
      .ciphertext_size = size(p.packed_size()),
      .max_message_size = size(p.max_message_size()),
      .seed_size = size(2 * p.seed_size()),
      .coins_size = size(p.salt_size),
      .max_attempts = kMaxAttempts,
  };
}

const CpuKernels& kernels(Target target) { return RINGMILL_DISPATCH(target, kNtruEncryptKernels); }

class NtruEncrypt final : public KeyedAlgorithm {
 public:
  explicit NtruEncrypt(const Set& set) : KeyedAlgorithm(describe(set)), p_(set.params()) {}

  bool claims(Row key) const override { return header_names_set(p_, key); }

  std::string check_key(Target target, KeyKind kind, Row key) const override {
    const bool secret = kind == KeyKind::secret_key;
    const bool valid =
        secret ? secret_key_form(p_, key) != KeyForm::none && kernels(target).has_valid_F(p_, key)
               : is_public_key(p_, key);
    return valid ? std::string() : diagnose_key(secret, key);
  }

  void public_key_of(uint8_t* public_key, Row secret_key,
                     const uint8_t* /*expanded*/) const override {
    if (!kernels(choose_target()).halves_agree(p_, secret_key))
      fail(Fault::input, "the key is damaged: its secret and public halves disagree");
    std::memcpy(public_key, secret_key.data, description.public_key_size);
    public_key[0] = kPublicTag;
  }

  size_t expanded_size(KeyKind kind) const override {
    return kernels(Target::portable)
        .expanded_size(p_, kind);  // the size is the same on every target
  }

  void expand_key(Target target, KeyKind kind, uint8_t* expanded, Row key) const override {
    kernels(target).expand_key(p_, kind, expanded, key);
  }

  const char* retry_limit_message(Operation operation) const override {
    return operation == Operation::keygen
               ? "its seed gives no key pair; use another seed"
               : "no salt gives a balanced message under its public key, which must be degenerate";
  }

  double cost_ns(Operation operation, uint64_t /*message_size*/) const override {
    return p_.n * (operation == Operation::keygen    ? 75.0
                   : operation == Operation::decrypt ? 14
                                                     : 10);
  }

  // Encryption reads a message for both r and m', and h for both the seed of r and the product. In
  // decryption a GPU reads the ciphertext again to compare it, but a key's header and F only once.
  // The CPU does the reverse.
  bool rereads(Operation operation, Column column, const Job& /*job*/, bool on_gpu) const override {
    if (operation == Operation::decrypt)
      return column == (on_gpu ? op::decrypt::kCiphertext : kKeys);
    return column == kKeys || column == op::encrypt::kMessage;
  }

  uint64_t lanes() const override { return 16; }

  uint64_t run(Target target, Operation operation, const Job& job) const override {
    if (operation == Operation::keygen) return kernels(target).keygen(p_, job);
    if (operation == Operation::encrypt) return kernels(target).encrypt(p_, job);
    return kernels(target).decrypt(p_, job);
  }

  void launch([[maybe_unused]] Operation operation, [[maybe_unused]] const Job& job,
              [[maybe_unused]] gpu::LaunchContext context) const override {
#ifdef RINGMILL_GPU_KERNELS
    if (operation == Operation::keygen) return launch_keygen(p_, job, context);
    if (operation == Operation::encrypt) return launch_encrypt(p_, job, context);
    launch_decrypt(p_, job, context);
#else
    fail(Fault::device, gpu::unavailable_reason());
#endif
  }

  bool runs_best_alone() const override { return true; }  // see warp::LaunchPolicy

 private:
  // Says what is wrong with a key that is known to be invalid. If several things are, it gives the
  // first.
  std::string diagnose_key(bool secret, Row key) const {
    const bool named = header_names_set(p_, key);
    const KeyForm form = named ? form_of_tag(p_, key.data[0]) : KeyForm::none;
    if (named && secret && key.data[0] == kPublicTag)
      return "got a public key, expected a secret key";
    if (!secret && form != KeyForm::none) return "got a secret key, expected a public key";

    uint64_t size = secret ? description.secret_key_size : description.public_key_size;
    if (form != KeyForm::none) size = secret_key_size(p_, form);
    if (key.size != size)
      return concat("got ", key.size, " bytes, ", description.name, " needs ", size);
    if (!named) return concat("its header does not name ", description.name);
    if (secret ? form == KeyForm::none : key.data[0] != kPublicTag)
      return "its tag byte is unknown";
    if (!is_ring_element(p_, key.data + kHeaderSize)) return "the fill bits after h are not zero";
    return "its private polynomial is malformed";
  }

  Params p_;
};

}  // namespace

void add_algorithms(Algorithms& registry) {
  for (const Set& set : kSets) registry.push_back(std::make_unique<NtruEncrypt>(set));
}

}  // namespace ringmill::ntru_encrypt
