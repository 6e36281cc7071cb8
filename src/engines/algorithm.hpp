// The interface between a family of schemes and the C ABI. A family registers one Algorithm for
// each of its parameter sets, and the code in src/api knows nothing else about it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/target.hpp"
#include "engines/operations.hpp"
#include "gpu/runtime.hpp"

namespace ringmill {

class Scratch;
struct Batch;

// The public facts of a parameter set, most of which ringmill_algorithm shows. Sizes are in bytes,
// and are zero where they do not apply.
struct Description {
  const char* name;
  const char* family;
  const char* kind;            // "cipher", "kem", "signer" or "hash"
  const char* status;          // "standard", "legacy" or "research"
  const char* caution;         // what a user should know before choosing it
  uint32_t security_bits = 0;  // as claimed in the literature
  uint32_t public_key_size = 0;
  uint32_t secret_key_size = 0;      // of the secret keys that keygen writes
  uint32_t max_secret_key_size = 0;  // of the largest form that is accepted
  uint32_t ciphertext_size = 0;
  uint64_t max_message_size = 0;
  uint32_t seed_size = 0;
  uint32_t coins_size = 0;    // for one attempt
  uint32_t max_attempts = 0;  // of a cipher's encryption
  uint32_t digest_size = 0;
  uint32_t block_size = 0;  // the bytes of a message that a hash takes in one step
  uint32_t salt_size = 0;
  uint32_t state_size = 0;  // zero for a hash of exactly one block
  uint32_t signature_size = 0;
  bool deterministic = false;  // whether signing is deterministic by default
  uint32_t shared_secret_size = 0;
  uint32_t raw_secret_size = 0;    // of the shared secret before hashing, if it is offered
  uint32_t expanded_key_size = 0;  // of a secret key that is usually kept as its seed
  bool single_use = false;         // whether a secret key may decapsulate only once
  uint32_t max_context_size = 0;
  uint16_t hpke_kem_id = 0;     // zero for a KEM that HPKE does not use
  const char* alias = nullptr;  // a second name, if it has one
};

class Algorithm {
 public:
  explicit Algorithm(const Description& description) : description(description) {}
  virtual ~Algorithm() = default;

  // Runs a job on the calling thread. Returns the index of its first failed item, or kNoItem.
  virtual uint64_t run(Target target, Operation operation, const Job& job) const = 0;

  // Launches the kernels for a job whose columns are on the current GPU, without waiting.
  virtual void launch(Operation operation, const Job& job, gpu::LaunchContext queue) const = 0;

  // The bytes of gpu::LaunchContext::workspace that up to `count` items need on `device`, which
  // must be the current GPU.
  virtual size_t workspace_size(Operation /*operation*/, uint64_t /*count*/, int /*device*/) const {
    return 0;
  }

  // Builds the tables that it would otherwise build on first use. `device` is kCpu or the current
  // GPU.
  virtual void prepare(Target /*target*/, int /*device*/) const {}

  const Description description;
};

using Algorithms = std::vector<std::unique_ptr<const Algorithm>>;

class HashAlgorithm : public Algorithm {
 public:
  using Algorithm::Algorithm;

  // Writes the state before any message. A null salt stands for the default.
  virtual void start(uint8_t* state, const uint8_t* salt) const = 0;
};

// A cipher, a KEM or a signer. The caller wipes the stack after any function that reads a secret.
class KeyedAlgorithm : public Algorithm {
 public:
  using Algorithm::Algorithm;

  // Whether a key's header names this algorithm, however malformed the rest is.
  virtual bool claims(Row /*key*/) const { return false; }

  // Says what is wrong with a key, or is empty if nothing is.
  // CT: leaks whether the key is well formed.
  virtual std::string check_key(Target target, KeyKind kind, Row key) const = 0;

  // Writes the public key that belongs to a secret key, which must have passed check_key. If
  // has_expand_operations(), the caller passes the key's expanded form too.
  virtual void public_key_of(uint8_t* public_key, Row secret_key,
                             const uint8_t* expanded) const = 0;

  // The bytes of an expanded key: the form in which kernels use a key, so that a table need not be
  // parsed for each item. It is a multiple of the cache line, or zero if there is no such form.
  virtual size_t expanded_size(KeyKind /*kind*/) const { return 0; }

  // Whether `run` and `launch` take Operation::expand_public and expand_secret, which expand many
  // keys at once.
  virtual bool has_expand_operations() const { return false; }

  // If they do not, this writes the expanded key for a raw one, which must have passed check_key.
  virtual void expand_key(Target /*target*/, KeyKind /*kind*/, uint8_t* /*expanded*/,
                          Row /*key*/) const {}

  // The bytes of a table of multiples of a public key's point, or zero for a scheme with no curve.
  // It is large and slow to make, so only a lone key that serves many items gets one.
  virtual size_t multiples_size() const { return 0; }

  // Writes that table, which is the same on every back end. The key must have passed check_key.
  virtual void write_multiples(Target /*target*/, uint8_t* /*multiples*/,
                               Row /*public_key*/) const {}

  // The message for an item whose arguments are well formed, but which ran out of attempts.
  virtual const char* retry_limit_message(Operation operation) const = 0;

  // Whether expanded keys are the same on every target, and GPU kernels read them too.
  virtual bool shares_expanded_keys() const { return false; }

  // The most bytes of expanded keys to keep for a table. Past that, expanding each key as it is
  // used does better.
  virtual size_t largest_expanded_table() const { return 32 << 20; }

  // Whether a kernel reads each row of this input more than once, and trusts it not to change. If
  // so, it gets a private copy (batch/snapshot.hpp). The answer may depend on whether the job has
  // kRandomness, since one that has none draws a fresh seed.
  virtual bool rereads(Operation /*operation*/, Column /*column*/, const Job& /*job*/,
                       bool /*on_gpu*/) const {
    return false;
  }

  // An estimate of the time of one item on one core, for choosing the device and sizing tasks.
  virtual double cost_ns(Operation operation, uint64_t message_size) const = 0;

  // How many items one core works on at once, in the lanes of its vectors.
  virtual uint64_t lanes() const { return 8; }

  // Whether several cores can make the attempts for one item at once (Job::threads).
  virtual bool has_parallel_attempts(Operation /*operation*/) const { return false; }

  // The most items in one chunk, when a batch of `count` items goes through a GPU.
  virtual uint64_t largest_chunk(uint64_t count) const { return count; }

  // Whether its GPU kernels leave gpu::LaunchContext::first_failed alone unless an item fails.
  virtual bool writes_only_failures() const { return false; }

  // Whether its kernels slow each other down, so that chunks should not run side by side on a GPU.
  virtual bool runs_best_alone() const { return false; }

  // Runs before a batch whose columns are all on the host goes to a GPU. A family may do there what
  // one thread of a GPU does slowly, such as hashing a lone message, and replace inputs by the
  // result, which it keeps in `scratch`. Returns true if it did, and left only a few bytes of
  // input.
  virtual bool precompute_on_host(Target /*target*/, Operation /*operation*/, Batch& /*batch*/,
                                  std::optional<Scratch>& /*scratch*/) const {
    return false;
  }

 protected:
  // For check_key: says what is wrong with a key's size, or is empty if nothing is.
  std::string size_error(KeyKind kind, Row key) const {
    const Description& d = description;
    const bool is_public = key.size == d.public_key_size;
    const bool is_secret = key.size == d.secret_key_size || key.size == d.max_secret_key_size;
    if (kind == KeyKind::public_key ? is_public : is_secret) return "";
    return concat("got ", key.size, " bytes, ", d.name, " needs ",
                  kind == KeyKind::public_key ? concat(d.public_key_size)
                  : d.expanded_key_size == 0
                      ? concat(d.secret_key_size)
                      : concat(d.secret_key_size, " or ", d.expanded_key_size),
                  is_public   ? " (that is the size of its public keys)"
                  : is_secret ? " (that is the size of its secret keys)"
                              : "");
  }
};

}  // namespace ringmill
