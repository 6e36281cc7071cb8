// One call of any operation: gathers and checks its arguments, chooses the device, runs the batch,
// and explains the first item that failed.
#pragma once

#include "api/keys.hpp"
#include "platform/batch.hpp"

namespace ringmill {

// An argument's name in a single call, and in a batch.
struct Name {
  const char *one, *many;
};

// The sizes that an input's rows may have: a multiple of `unit` from `least` to `most`.
struct Sizes {
  static Sizes exactly(uint64_t size) { return {size, size, 1}; }
  bool allow(uint64_t size) const { return least <= size && size <= most && size % unit == 0; }
  uint64_t least, most, unit;
};

enum class Secrecy { open, secret };

class Call final : Kernel {
 public:
  enum class Shape { single, batch };
  Call(const ringmill_scheme* scheme, Operation operation, Shape shape,
       const ringmill_options* options = nullptr);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  const Description& sizes() const { return scheme_.sizes(); }

  // The first argument given sets the count that the others must have.
  void input(Column column, Name name, const ringmill_batch* batch, Sizes sizes, Secrecy secrecy);
  void output(Column column, Name name, const ringmill_batch* batch, uint64_t size,
              Secrecy secrecy);
  void keys(KeyKind kind, const ringmill_batch_keys* keys);

  // Throws if any item failed.
  void execute();

 private:
  uint64_t run(const Job& job) const override;
  void launch(const Job& job, gpu::Queue queue) const override;

  Rows& add(Column column, Name name, const ringmill_batch* batch, uint64_t limit, Secrecy secrecy);
  void use_table(const ringmill_keys& table, const ringmill_batch* index);
  void use_raw_keys(const ringmill_batch* rows);
  void check_overlaps() const;
  int choose_device() const;
  void zero_outputs(uint64_t items) const noexcept;

  // A row as the host can read it. Of one too long to be valid, only the start may be read.
  Row fetch(Column column, uint64_t item, Scratch& scratch) const;
  [[noreturn]] void explain(uint64_t item) const;
  std::string misfit(Column column, uint64_t size) const;
  const char* name(Column column) const {
    return single_ ? names_[column].one : names_[column].many;
  }

  const ringmill_scheme& scheme_;
  const Operation operation_;
  const bool single_;
  uint64_t first_index_ = 0;
  Batch batch_;
  Name names_[kColumns] = {};
  Sizes sizes_[kColumns] = {};
  const char* counted_by_ = nullptr;
  const ringmill_keys* table_ = nullptr;
  KeyKind key_kind_ = KeyKind::public_key;
  int data_gpu_ = -1;
  const char* on_gpu_ = nullptr;  // the first argument there
};

}  // namespace ringmill
