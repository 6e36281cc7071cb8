// One call of a scheme that has keys. What differs between operations comes from their rows of
// kOperations, in engines/operations.hpp.
#pragma once

#include <optional>

#include "api/call/boundary.hpp"
#include "api/call/byte_call.hpp"
#include "api/call/single_use.hpp"
#include "api/keys.hpp"

namespace ringmill {

class KeyedCall final : public ByteCall {
 public:
  // Throws unless the scheme has the operation.
  KeyedCall(const ringmill_scheme* scheme, Operation operation, Arity arity,
            const ringmill_options* options = nullptr);

  const Description& description() const { return scheme_.description(); }

  // Adds the keys, which must be of the kind that the operation takes.
  void keys(const ringmill_batch_keys* keys);

  // If the scheme's keys are for a single use, makes execute() mark them under this rule.
  void spend_keys(ringmill_reuse reuse) {
    if (description().single_use) reuse_ = reuse;
  }

  void set_variant(uint32_t variant) { batch_.job.variant = variant; }

 private:
  void check_contents() override;
  uint64_t run() override;
  [[noreturn]] void explain(uint64_t item) const override;
  void abandon() override {
    if (marks_) marks_->unmark_from(batch_.started);
  }

  void add_table(const ringmill_keys& table, const ringmill_batch* index);
  std::string key_error_at(uint64_t item) const;
  void mark_single_use_keys();
  RowStats fit_to_rows(Batch& batch) const;
  uint64_t plan(RowStats messages);
  uint64_t run_batch(Batch& batch, RowStats messages) const;
  void fit_to_device(Batch& batch, int device, RowStats messages) const;
  bool needs_seed() const;
  void use_table_on(Batch& batch, int device) const;
  [[noreturn]] void diagnose(uint64_t item) const;

  const ringmill_scheme& scheme_;
  const KeyedAlgorithm& algorithm_;
  const OperationInfo& info_;
  const ringmill_keys* table_ = nullptr;  // null for raw keys
  bool expands_table_ = false;
  int device_ = kCpu;
  std::optional<ringmill_reuse> reuse_;  // set only if the keys are for a single use
  std::optional<SingleUseMarks> marks_;
  std::unique_ptr<ringmill_keys>
      own_table_;                      // of a shared raw key that repays a table of multiples
  std::optional<Scratch> shared_key_;  // holds the copy of a raw key that serves every item
};

// A key handle as the keys of a single call.
inline ringmill_batch_keys one_key(const ringmill_keys* key, const char* name) {
  return {sizeof(ringmill_batch_keys), &require(key, name), nullptr, nullptr};
}

// The row size of an output that has two forms: `usual`, unless the caller's rows have the size of
// the `other` form. That is zero for a scheme that lacks it.
inline uint64_t output_size(const ringmill_batch* rows, uint64_t usual, uint64_t other) {
  const bool readable = rows != nullptr && rows->struct_size == sizeof *rows;
  return readable && other != 0 && rows->row_size == other ? other : usual;
}

}  // namespace ringmill
