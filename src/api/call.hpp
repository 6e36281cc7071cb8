// One call of a scheme's operation: gathers and checks its arguments, chooses the device, runs the
// batch, and explains the first item that failed.
#pragma once

#include "api/columns.hpp"
#include "api/keys.hpp"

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

class Call final : Columns, CpuKernel, GpuKernel {
 public:
  enum class Shape { single, batch };
  Call(const ringmill_scheme* scheme, Operation operation, Shape shape,
       const ringmill_options* options = nullptr);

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

  // A row as the host can read it. Of one too long to be valid, only the start may be read.
  Row fetch(Column column, uint64_t item, Scratch& scratch) const;
  [[noreturn]] void explain(uint64_t item) const;
  std::string misfit(Column column, uint64_t size) const;
  const char* pick(Name name) const { return single_ ? name.one : name.many; }

  const ringmill_scheme& scheme_;
  const Operation operation_;
  const bool single_;
  Sizes sizes_[kColumns] = {};
  const ringmill_keys* table_ = nullptr;
  KeyKind key_kind_ = KeyKind::public_key;
};

}  // namespace ringmill
