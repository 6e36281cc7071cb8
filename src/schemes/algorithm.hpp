// What a family supplies for each of its parameter sets. Everything above this layer is generic.
#pragma once

#include <string>

#include "platform/gpu.hpp"
#include "platform/job.hpp"
#include "platform/target.hpp"

namespace ringmill {

// The columns of a Job that each operation uses, besides the verdicts:
//            kKeys    kRandomness  kInput      kOutput     kSecondOutput
//   keygen   -        seed         -           public key  secret key
//   encrypt  public   coins        message     ciphertext  -
//   decrypt  secret   -            ciphertext  message     its length, a uint32_t
enum class Operation { keygen, encrypt, decrypt };

enum class KeyKind { public_key, secret_key };

struct Description {
  const char* name;
  const char* family;
  const char* kind;    // "cipher"
  const char* status;  // "standard", "legacy" or "research"
  const char* caution;
  uint32_t security_bits;  // as its designers claim
  uint32_t public_key_size;
  uint32_t secret_key_size;      // as written
  uint32_t max_secret_key_size;  // as read
  uint32_t ciphertext_size;
  uint32_t max_message_size;
  uint32_t seed_size;
  uint32_t coins_size;  // of one attempt
  uint32_t max_attempts;
};

class Algorithm {
 public:
  explicit Algorithm(const Description& description) : description(description) {}
  virtual ~Algorithm() = default;

  // Whether a key's header names this algorithm, however malformed the rest is.
  virtual bool claims(Row key) const = 0;

  // What is wrong with a key, or nothing. CT: shows whether the key is well formed.
  virtual std::string check_key(Target target, KeyKind kind, Row key) const = 0;

  // The three below require a key that passed check_key.
  virtual void public_key_of(uint8_t* public_key, Row secret_key) const = 0;
  virtual size_t expanded_size(KeyKind kind) const = 0;  // a multiple of the cache line
  virtual void expand_key(Target target, KeyKind kind, uint8_t* expanded, Row key) const = 0;

  // Why an item with well-formed arguments can still fail.
  virtual const char* unlucky(Operation operation) const = 0;

  // Runs a job on the calling thread. Returns the index of its first failed item, or kNoItem.
  virtual uint64_t run(Target target, Operation operation, const Job& job) const = 0;

  // Queues a job whose columns are on the current device.
  virtual void launch(Operation operation, const Job& job, gpu::Queue queue) const = 0;

  const Description description;
};

}  // namespace ringmill
