// The operations that a scheme can offer: which column of a Job holds which argument, and one table
// of what the generic code needs to know about each operation.
//
// To add an operation, give it an enumerator, names for its columns and a row in kOperations. Its
// function in src/api then adds the arguments to a KeyedCall, with their sizes. An input whose rows
// may be long belongs in kInput, by whose sizes a batch is costed and cut into chunks.
#pragma once

#include <string_view>

#include "batch/job.hpp"

namespace ringmill {

enum class Operation {
  keygen,
  encrypt,
  decrypt,
  encapsulate,
  decapsulate,
  sign,
  verify,
  seal,
  open,
  absorb,         // a hash takes in whole blocks and gives its new state
  digest,         // a hash takes in the rest of a message and gives the digest
  expand_public,  // a family expands a key for its own kernels; no call of the C ABI does this
  expand_secret
};

// The columns of each operation, as in job.columns[op::sign::kMessage]. Those that mean the same in
// every operation (kKeys, kKeyIndex, kRandomness and kVerdicts) are in batch/job.hpp. Where an
// output has two forms, the width of its rows chooses between them.
namespace op {

// Optional, for items that were picked out of a batch: each one's index there, as a uint64_t.
constexpr Column kBatchIndex = kFourthInput;

namespace keygen {
constexpr Column kPublicKey = kOutput, kSecretKey = kSecondOutput;
}

namespace encrypt {
constexpr Column kMessage = kInput, kCiphertext = kOutput;
}

namespace decrypt {
constexpr Column kCiphertext = kInput, kMessage = kOutput;
constexpr Column kLength = kSecondOutput;  // the message's size, as a uint32_t
}  // namespace decrypt

namespace encapsulate {
constexpr Column kCiphertext = kOutput, kSharedSecret = kSecondOutput;
}

namespace decapsulate {
constexpr Column kCiphertext = kInput, kSharedSecret = kOutput;
}

namespace sign {
constexpr Column kMessage = kInput, kSignature = kOutput;
constexpr Column kContext = kThirdInput;      // optional
constexpr Column kAttempts = kSecondOutput;   // optional: how many were made, as a uint32_t
constexpr Column kHostHashes = kSecondInput;  // optional: see KeyedAlgorithm::precompute_on_host
}  // namespace sign

// The message and the context are where signing has them, so that one function reads them for both.
namespace verify {
constexpr Column kMessage = sign::kMessage, kContext = sign::kContext, kSignature = kSecondInput;
}

// Operation::seal and Operation::open. One of kFrom and kTo is the record, and the other the sealed
// message. Job::variant is an hpke::Suite.
namespace hpke {
constexpr Column kFrom = kInput, kTo = kOutput;
constexpr Column kAad = kSecondInput, kInfo = kThirdInput;  // optional
}  // namespace hpke

// Operation::absorb and Operation::digest. A hash of single blocks has no kState or kUnusedBits.
namespace hash {
constexpr Column kMessage = kInput, kState = kSecondInput;
constexpr Column kUnusedBits = kThirdInput;  // optional, for digest: of the last byte, 0 to 7
constexpr Column kResult = kOutput;          // the new state, or the digest
}  // namespace hash

// Operation::expand_public and Operation::expand_secret, which read kKeys. They check the keys if
// the job has kVerdicts, and expand them if it has kExpanded.
namespace expand {
constexpr Column kExpanded = kOutput;
constexpr Column kKey = kOutput, kMatrix = kSecondOutput;  // its two parts, in the staged engine
}  // namespace expand

}  // namespace op

// The index in their batch of a job's items, from which each derives its coins out of Job::seed.
struct BatchIndices {
  RINGMILL_INLINE explicit BatchIndices(const Job& job)
      : first(job.first),
        listed(job.columns[op::kBatchIndex].present
                   ? reinterpret_cast<const uint64_t*>(job.columns[op::kBatchIndex].data)
                   : nullptr) {}

  RINGMILL_INLINE uint64_t operator[](uint64_t item) const {
    return listed != nullptr ? listed[item] : first + item;
  }

  uint64_t first;
  const uint64_t* listed;
};

// In place of a column that an operation does not have.
constexpr Column kNoColumn = kColumns;

enum class KeyKind { public_key, secret_key };

constexpr Operation expand_operation(KeyKind kind) {
  return kind == KeyKind::public_key ? Operation::expand_public : Operation::expand_secret;
}

// Copies of a secret column are wiped after use.
enum class Secrecy { public_data, secret };

// An argument's name in messages: in a single call, and in a batch call.
struct ArgumentName {
  const char *single, *batch;
};

// One argument of an operation, other than its keys and its verdicts.
struct Argument {
  constexpr bool is_input() const { return column < kOutput; }

  Column column = kNoColumn;
  ArgumentName name = {};
  Secrecy secrecy = Secrecy::public_data;
};

struct OperationInfo {
  static constexpr int kMaxArguments = 5;

  // Whether callers can ask it of a scheme with this Description::kind.
  constexpr bool is_offered_by(std::string_view kind) const {
    if (is_internal) return false;
    return scheme_kind != nullptr ? kind == scheme_kind : kind != "hash";
  }

  // Whether an item that fails is an answer ("not valid") rather than a mistake of the caller's.
  constexpr bool gives_verdicts() const { return rejection.column != kNoColumn; }

  Operation operation;

  // The Description::kind of the schemes that have it. Null stands for every scheme with keys.
  const char* scheme_kind = nullptr;

  // Whether it is only for a family's own use.
  bool is_internal = false;

  // Whether it is one of HPKE's, which only some KEMs have. The size of an item's output then
  // follows that of its input, so the output may be ragged.
  bool is_hpke = false;

  // What kKeys holds, if the operation takes keys.
  KeyKind key_kind = KeyKind::public_key;

  // Whether it consumes randomness: from kRandomness if that is present, or else from Job::seed.
  bool draws_randomness = false;

  // The output that is a shared secret. An item that fails gets random bytes there, not zeros, so
  // that a caller who ignores the verdict does not go on with a key that everyone knows.
  Column shared_secret = kNoColumn;

  // For an operation that gives verdicts: the input that a rejection is reported against, and the
  // words that follow its name. An input of the wrong size is rejected likewise in a single call.
  // In a batch, rows that all have one wrong size are an error unless `covers_batch_width` is set.
  struct Rejection {
    Column column = kNoColumn;
    const char* reason = nullptr;
    bool covers_batch_width = false;
  } rejection = {};

  // When an item fails, the sizes of its inputs are examined in this order.
  Argument arguments[kMaxArguments] = {};
};

inline constexpr OperationInfo kOperations[] = {
    {.operation = Operation::keygen,
     .draws_randomness = true,
     .arguments = {{kRandomness, {"seed", "seeds"}, Secrecy::secret},
                   {op::keygen::kPublicKey, {"public_key", "public_keys"}},
                   {op::keygen::kSecretKey, {"secret_key", "secret_keys"}, Secrecy::secret}}},

    {.operation = Operation::encrypt,
     .scheme_kind = "cipher",
     .key_kind = KeyKind::public_key,
     .draws_randomness = true,
     .arguments = {{op::encrypt::kMessage, {"message", "messages"}, Secrecy::secret},
                   {kRandomness, {"coins", "coins"}, Secrecy::secret},
                   {op::encrypt::kCiphertext, {"ciphertext", "ciphertexts"}}}},

    {.operation = Operation::decrypt,
     .scheme_kind = "cipher",
     .key_kind = KeyKind::secret_key,
     .rejection = {.column = op::decrypt::kCiphertext, .reason = "decryption failed"},
     .arguments = {{op::decrypt::kCiphertext, {"ciphertext", "ciphertexts"}},
                   {op::decrypt::kMessage, {"message", "messages"}, Secrecy::secret},
                   {op::decrypt::kLength, {"message_size", "lengths"}, Secrecy::secret}}},

    {.operation = Operation::encapsulate,
     .scheme_kind = "kem",
     .key_kind = KeyKind::public_key,
     .draws_randomness = true,
     .shared_secret = op::encapsulate::kSharedSecret,
     .arguments = {{kRandomness, {"coins", "coins"}, Secrecy::secret},
                   {op::encapsulate::kCiphertext, {"ciphertext", "ciphertexts"}},
                   {op::encapsulate::kSharedSecret, {"shared", "shareds"}, Secrecy::secret}}},

    {.operation = Operation::decapsulate,
     .scheme_kind = "kem",
     .key_kind = KeyKind::secret_key,
     .shared_secret = op::decapsulate::kSharedSecret,
     .arguments = {{op::decapsulate::kCiphertext, {"ciphertext", "ciphertexts"}},
                   {op::decapsulate::kSharedSecret, {"shared", "shareds"}, Secrecy::secret}}},

    {.operation = Operation::sign,
     .scheme_kind = "signer",
     .key_kind = KeyKind::secret_key,
     .draws_randomness = true,
     .arguments = {{op::sign::kMessage, {"message", "messages"}, Secrecy::secret},
                   {op::sign::kContext, {"context", "context"}, Secrecy::secret},
                   {kRandomness, {"coins", "coins"}, Secrecy::secret},
                   {op::sign::kSignature, {"signature", "signatures"}},
                   {op::sign::kAttempts, {"attempts", "attempts"}}}},

    {.operation = Operation::verify,
     .scheme_kind = "signer",
     .key_kind = KeyKind::public_key,
     .rejection = {.column = op::verify::kSignature,
                   .reason = "it is not valid for this key and message",
                   .covers_batch_width = true},
     .arguments = {{op::verify::kSignature, {"signature", "signatures"}},
                   {op::verify::kMessage, {"message", "messages"}},
                   {op::verify::kContext, {"context", "context"}}}},

    {.operation = Operation::seal,
     .scheme_kind = "kem",
     .is_hpke = true,
     .key_kind = KeyKind::public_key,
     .draws_randomness = true,
     .arguments = {{op::hpke::kFrom, {"record", "records"}, Secrecy::secret},
                   {op::hpke::kInfo, {"info", "info"}, Secrecy::secret},
                   {op::hpke::kAad, {"aad", "aad"}, Secrecy::secret},
                   {kRandomness, {"coins", "coins"}, Secrecy::secret},
                   {op::hpke::kTo, {"sealed", "sealed"}}}},

    {.operation = Operation::open,
     .scheme_kind = "kem",
     .is_hpke = true,
     .key_kind = KeyKind::secret_key,
     .rejection = {.column = op::hpke::kFrom,
                   .reason = "it does not open with this key, info and aad",
                   .covers_batch_width = true},
     .arguments = {{op::hpke::kFrom, {"sealed", "sealed"}},
                   {op::hpke::kInfo, {"info", "info"}, Secrecy::secret},
                   {op::hpke::kAad, {"aad", "aad"}, Secrecy::secret},
                   {op::hpke::kTo, {"record", "records"}, Secrecy::secret}}},

    {.operation = Operation::absorb,
     .scheme_kind = "hash",
     .arguments = {{op::hash::kMessage, {"message", "messages"}, Secrecy::secret},
                   {op::hash::kState, {"state", "states"}, Secrecy::secret},
                   {op::hash::kUnusedBits, {"unused_bits", "unused_bits"}},
                   {op::hash::kResult, {"state", "new_states"}, Secrecy::secret}}},

    {.operation = Operation::digest,
     .scheme_kind = "hash",
     .arguments = {{op::hash::kMessage, {"message", "messages"}, Secrecy::secret},
                   {op::hash::kState, {"state", "states"}, Secrecy::secret},
                   {op::hash::kUnusedBits, {"unused_bits", "unused_bits"}},
                   {op::hash::kResult, {"digest", "digests"}, Secrecy::secret}}},

    {.operation = Operation::expand_public, .is_internal = true, .key_kind = KeyKind::public_key},
    {.operation = Operation::expand_secret, .is_internal = true, .key_kind = KeyKind::secret_key},
};

constexpr const OperationInfo& operation_info(Operation operation) {
  return kOperations[static_cast<int>(operation)];
}

static_assert(
    [] {
      for (const OperationInfo& row : kOperations) {
        if (&operation_info(row.operation) != &row) return false;
      }
      return true;
    }(),
    "the rows of kOperations must be in the order of the enumerators");

}  // namespace ringmill
