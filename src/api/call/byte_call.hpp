// A call whose rows are strings of bytes. Each argument has a name and a secrecy, which come from a
// table, and a rule for the size of its rows, which is given as the argument is added.
#pragma once

#include <span>

#include "api/call/call.hpp"
#include "base/memory.hpp"

namespace ringmill {

// A single call runs as a batch of one, but its messages have singular names and no index.
enum class Arity { single, batch };

// The sizes that an input's rows may have: any multiple of `unit` from `min` to `max`.
struct SizeRule {
  static SizeRule exactly(uint64_t size) { return {.min = size, .max = size}; }
  bool allows(uint64_t size) const { return min <= size && size <= max && size % unit == 0; }

  uint64_t min = 0, max = 0, unit = 1;

  // Words to append to a message about a wrong size. If `hint_size` is not zero, they are appended
  // only for a row of that size.
  const char* hint = "";
  uint64_t hint_size = 0;
};

// One buffer as a batch of one row.
struct SingleRow {
  SingleRow(const void* data, size_t size) : batch(ringmill_rows(data, 1, size)) {}

  const ringmill_batch* required() const { return &batch; }

  // Null for a null buffer of size zero, which is how a caller leaves an argument out.
  const ringmill_batch* optional() const { return batch.data || batch.row_size ? &batch : nullptr; }

  // As the row of every item.
  const ringmill_batch* shared() {
    batch.flags = RINGMILL_SHARED;
    return &batch;
  }

  ringmill_batch batch;
};

class ByteCall : public Call {
 public:
  // Each of these adds an argument. Unless an Argument is given, `column` must be in the call's
  // table. The first argument sets the count that the others must have.
  void input(Column column, const ringmill_batch* batch, SizeRule rule);
  void output(Column column, const ringmill_batch* batch, uint64_t size);
  void verdicts(const ringmill_batch* ok);  // which may be null

  // An input like the others, unless it is one row that is flagged RINGMILL_SHARED. It may be null.
  void optional_input(Column column, const ringmill_batch* batch, SizeRule rule);

  // A fixed or packed output, in which a row has `growth` more bytes than the item's row of kInput.
  void grown_output(Column column, const ringmill_batch* batch, int64_t growth);

  // An input whose size kernels do not check. Its rows all have one size, and may be shared.
  void fixed_input(const Argument& argument, const ringmill_batch* batch, uint64_t size);
  void fixed_input(Column column, const ringmill_batch* batch, uint64_t size) {
    fixed_input(argument(column), batch, size);
  }

  // In a single call, makes an input of the wrong size an error, where it would only be rejected.
  void require_size_if_single(Column column) const {
    if (single_) check_size(column, 0);
  }

 protected:
  // Messages call the algorithm `subject`. The table of `arguments` must outlive the call.
  ByteCall(const Settings& settings, const char* subject, std::span<const Argument> arguments,
           Arity arity, const ringmill_options* options)
      : Call(settings, options),
        single_(arity == Arity::single),
        arguments_(arguments),
        subject_(subject) {}
  ~ByteCall() = default;

  Rows& add(const Argument& argument, const ringmill_batch* batch, uint64_t limit,
            bool may_be_shared = false);
  const char* name_for_arity(ArgumentName name) const { return single_ ? name.single : name.batch; }

  // The size that every valid row of an input has, if there is only one.
  std::optional<uint64_t> only_size(Column column) const {
    const SizeRule& rule = rules_[column];
    return rule.min == rule.max ? std::optional(rule.max) : std::nullopt;
  }

  // What follows an argument's name in a message about an item: "[7]", or nothing in a single call.
  std::string subscript(uint64_t item) const;

  // Copies an item's row to `scratch`, from the host or a GPU. The result has the row's own size,
  // which may be kBadSize, but holds only its first `max_bytes`.
  Row copy_row(Column column, uint64_t item, Scratch& scratch, uint64_t max_bytes) const;

  // Throws for the first input, in the table's order, whose row for this item breaks its rule, or
  // else for a grown output's row.
  void check_sizes(uint64_t item) const;

  const bool single_;
  const std::span<const Argument> arguments_;

  // If this is set, an input whose rows all have one wrong size fails each item, not the call.
  bool wrong_width_fails_items_ = false;

 private:
  const Argument& argument(Column column) const {
    return *std::ranges::find(arguments_, column, &Argument::column);
  }
  void check_grown_size(uint64_t input_size, uint64_t size, const std::string& subscript) const;
  void check_size(Column column, uint64_t item) const;
  void add_output(const Argument& argument, const ringmill_batch* batch, uint64_t size);
  void require_fixed(Column column, uint64_t size, const char* if_ragged);
  std::string size_error(Column column, uint64_t size) const;

  const char* subject_;
  SizeRule rules_[kColumns] = {};
  Column grown_ = kNoColumn;
  int64_t growth_ = 0;
};

}  // namespace ringmill
