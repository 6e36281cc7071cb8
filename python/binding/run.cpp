#include "run.hpp"

#include <algorithm>

#include "imports.hpp"
#include "list_rows.hpp"
#include "outputs.hpp"

namespace {

constexpr size_t kMaxArguments = 8;

// Up to kMaxArguments pointers, without the heap.
template <class T>
class Pointers {
 public:
  void add(T* pointer) {
    if (size_ == kMaxArguments) throw nb::type_error("too many arguments");
    pointers_[size_++] = pointer;
  }
  T* const* begin() const { return pointers_; }
  T* const* end() const { return pointers_ + size_; }
  bool empty() const { return size_ == 0; }

 private:
  T* pointers_[kMaxArguments] = {};
  size_t size_ = 0;
};

template <class Kind>
Pointers<Kind> those_of_kind(std::span<Rows* const> arguments) {
  Pointers<Kind> found;
  for (Rows* rows : arguments) {
    if (rows != nullptr && typeid(*rows) == typeid(Kind)) found.add(static_cast<Kind*>(rows));
  }
  return found;
}

Pointers<Rows> rows_in(const nb::args& arguments) {
  Pointers<Rows> all;
  for (const nb::handle each : arguments) all.add(each.is_none() ? nullptr : nb::cast<Rows*>(each));
  return all;
}

uint64_t max_window(std::span<Rows* const> arguments) {
  uint64_t size = kWholeBatch;
  for (const Rows* rows : arguments) {
    if (rows != nullptr) size = std::min(size, rows->max_window());
  }
  return size;
}

class Run {
 public:
  Run(const std::function<void(uint64_t)>& call, std::span<Rows* const> arguments)
      : call_(call),
        arguments_(arguments),
        lists_(those_of_kind<ListRows>(arguments)),
        outputs_(those_of_kind<OutputRows>(arguments)) {}

  void all_items(uint64_t count) {
    const uint64_t step = lists_.empty() || count <= 1 ? kWholeBatch : ListRows::max_held();
    for (ListRows* list : lists_) list->hold(0, std::min(step, count));
    // The C ABI checks for overlaps itself, but cannot if it sees only a window or a copy.
    if (count > step || max_window(arguments_) != kWholeBatch) check_overlaps();
    try {
      uint64_t start = 0;
      do {
        const uint64_t stop = std::min(start + step, count);
        for (ListRows* list : lists_) list->hold(start, stop);
        held_items(start, stop);
        start = stop;
      } while (start < count);
    } catch (...) {
      for (const OutputRows* out : outputs_) {
        if (out->is_given && !was_refused_) out->zero();
      }
      throw;
    }
  }

 private:
  void check_overlaps() const {
    for (const OutputRows* out : outputs_) {
      for (const Rows* rows : arguments_) {
        if (out->is_given && rows != nullptr && rows != out && rows->overlaps(out->layout))
          fail(input_error, "{}: this output overlaps {}", out->name, rows->name);
      }
    }
  }

  void held_items(uint64_t start, uint64_t stop) {
    const uint64_t step = max_window(arguments_);
    do {
      if (start != 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
      window(start, std::min(start + step, stop));
      start += step;
    } while (start < stop);
  }

  void window(uint64_t start, uint64_t stop) {
    const WindowCloser closer{arguments_};
    for (Rows* rows : arguments_) {
      if (rows != nullptr) rows->open_window(start, stop);
    }
    set_written(true);
    try {
      call_(start);
    } catch (const nb::python_error& error) {
      // With nanobind 2.5 and Python 3.11, the exception from Ctrl-C has no value yet.
      const nb::handle value = error.value();
      was_refused_ = start == 0 && value.is_valid() &&
                     nb::getattr(value, "_was_refused", nb::none()).is(Py_True);
      set_written(!was_refused_);
      throw;
    }
  }

  void set_written(bool was_written) const {
    for (OutputRows* out : outputs_) out->was_written = was_written;
  }

  const std::function<void(uint64_t)>& call_;
  std::span<Rows* const> arguments_;
  Pointers<ListRows> lists_;
  Pointers<OutputRows> outputs_;
  bool was_refused_ = false;
};

void check_counts(uint64_t count, nb::handle counted_by, const nb::args& arguments) {
  for (const Rows* rows : rows_in(arguments)) {
    if (rows != nullptr && rows->count.value_or(count) != count) {
      fail(input_error, "{}: got {} rows, expected {}, one for each of the {}", rows->name,
           rows->count, count, counted_by);
    }
  }
}

Gpu gpu_of(const nb::args& arguments) {
  for (const Rows* rows : rows_in(arguments)) {
    if (rows != nullptr && rows->gpu) return rows->gpu;
  }
  return std::nullopt;
}

}  // namespace

void run_windows(uint64_t count, std::span<Rows* const> arguments,
                 const std::function<void(uint64_t)>& call) {
  Run(call, arguments).all_items(count);
}

void bind_run(nb::module_& m) {
  m.def("check_counts", check_counts);
  m.def("gpu_of", gpu_of);
}
