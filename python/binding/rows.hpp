// The arguments of a batch call. Each form is a kind of Rows, which presents a window (a range of
// items) as the C ABI's ringmill_batch. python/ringmill/_batch/__init__.py gives the whole picture.
#pragma once

#include <span>

#include "layout.hpp"

// The max_window() of rows that the C ABI takes all at once and in place.
constexpr uint64_t kWholeBatch = PY_SSIZE_T_MAX;

class Rows {
 public:
  Rows(nb::handle name, std::optional<uint64_t> count, Gpu gpu)
      : name(nb::borrow(name)), count(count), gpu(gpu) {}
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  virtual ~Rows() = default;

  // The most items that one window may have.
  virtual uint64_t max_window() const { return kWholeBatch; }

  // Sets `window` to the items from `start` to `stop`. It is valid until close_window().
  virtual void open_window(uint64_t start, uint64_t stop) = 0;
  virtual void close_window() noexcept {}

  // Whether the caller's argument shares a byte with an output.
  virtual bool overlaps(const Layout& out) const = 0;

  const nb::object name;                // for errors
  const std::optional<uint64_t> count;  // nothing for a row that every item shares
  Gpu gpu;                              // where results go if this argument decides it
  std::optional<Batch> window;
};

// The open window of an argument, or null for an absent one.
inline const Batch* window_of(const Rows* rows) {
  return rows != nullptr && rows->window ? &*rows->window : nullptr;
}

// Closes the windows of some arguments however its scope ends. Null stands for an absent argument.
struct WindowCloser {
  ~WindowCloser() {
    for (Rows* rows : arguments) {
      if (rows != nullptr) rows->close_window();
    }
  }
  std::span<Rows* const> arguments;
};

// An array that has_contiguous_rows(), used in place. With RINGMILL_SHARED among its `flags`, the
// whole array is one row that serves every item.
class ArrayRows : public Rows {
 public:
  ArrayRows(nb::handle name, Layout array, uint32_t flags = 0);

  void open_window(uint64_t start, uint64_t stop) override;
  bool overlaps(const Layout& out) const override;

  const Layout layout;

 private:
  uint32_t flags_;
};

// Makes a kind of Rows as a Python object.
template <class Kind, class... Arguments>
nb::object make_rows(Arguments&&... arguments) {
  static const nb::handle type = nb::type<Kind>();
  nb::object object = nb::inst_alloc(type);
  new (nb::inst_ptr<Kind>(object)) Kind(std::forward<Arguments>(arguments)...);
  nb::inst_mark_ready(object);
  return object;
}

// How many rows of this size to convert at a time.
uint64_t rows_per_window(uint64_t row_size);

// Turns a 1-D array into a 2-D one with a single row.
Layout as_one_row(Layout array);
