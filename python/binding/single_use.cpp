// Marks single-use keys as used for one batch. python/ringmill/_schemes/single_use.py has the
// rules.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "imports.hpp"
#include "keys.hpp"
#include "objects.hpp"
#include "outputs.hpp"

namespace {

// A copy of key indices on the host, so that the keys that are marked are the keys that are used.
Layout copy_of_index(Rows& index) {
  const uint64_t count = index.count.value_or(0);
  Layout copy =
      Layout::allocate({static_cast<int64_t>(count)}, {'i', 8}, std::nullopt, Contents::kPublic);
  auto* next = reinterpret_cast<int64_t*>(copy.address);
  const uint64_t step = std::min<uint64_t>(index.max_window(), 1 << 20);
  for (uint64_t start = 0; start < count; start += step) {
    Rows* const arguments[] = {&index};
    const WindowCloser closer{arguments};
    index.open_window(start, std::min(start + step, count));
    const Batch& window = *window_of(&index);
    const void* data = window.data;
    std::optional<Buffer> downloaded;
    if ((window.flags & RINGMILL_ON_DEVICE) != 0) {
      const size_t size = window.count * window.row_size;
      uint8_t* host = downloaded.emplace(size, RINGMILL_HOST).data();
      check(without_gil([&] { return ringmill_copy(host, data, size, index.gpu.value_or(0)); }));
      data = host;
    }
    next = window.row_size == 4
               ? std::copy_n(static_cast<const int32_t*>(data), window.count, next)
               : std::copy_n(static_cast<const int64_t*>(data), window.count, next);
  }
  return copy;
}

class Claims {
 public:
  using Positions = std::vector<size_t>;

  // Marks one key of a handle, and returns whether it was used already.
  bool claim(nb::handle keys, uint64_t index) {
    claimed_.emplace_back(nb::borrow(keys), index);
    const bool was_used = mark(keys, index, true);
    if (was_used) claimed_.pop_back();
    return was_used;
  }

  // Claims the key objects of a list. Returns the positions of those that were used already, and of
  // the items that are no open key objects of this type and scheme.
  std::pair<Positions, Positions> claim_list(const Scheme& scheme, const nb::list& items,
                                             nb::handle type) {
    Positions used, others;
    claimed_.reserve(claimed_.size() + items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      const nb::handle key = handle_of(Objects(items)[i], type, scheme);
      if (!key.is_valid()) {
        others.push_back(i);
      } else if (claim(key, 0)) {
        used.push_back(i);
      }
    }
    return {used, others};
  }

  // Claims the keys that an index picks. Returns a copy of the index, and the first position whose
  // key was used already. With `drop_used`, the copy has -1 at each such position.
  std::pair<nb::object, std::optional<size_t>> claim_indexed(nb::handle table, Rows& index,
                                                             const OutputRows& out,
                                                             bool drop_used) {
    if (out.is_given && index.overlaps(out.layout))
      fail(input_error, "{}: this output overlaps {}", out.name, index.name);
    Layout copy = copy_of_index(index);
    const std::span numbers(reinterpret_cast<int64_t*>(copy.address), copy.shape[0]);
    std::optional<size_t> first_used;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (!claim(table, numbers[i])) continue;
      first_used = first_used.value_or(i);
      if (drop_used) numbers[i] = -1;
    }
    return {make_rows<ArrayRows>(index.name, std::move(copy)), first_used};
  }

  // Marks the keys that were claimed as unused again.
  void undo() {
    for (const auto& [keys, index] : claimed_) mark(keys, index, false);
    claimed_.clear();
  }

 private:
  static bool mark(nb::handle keys, uint64_t index, bool used) {
    uint8_t before = 0;
    check(ringmill_keys_mark(&before, nb::cast<const Keys&>(keys).get(), &index, 1, used));
    return before != 0;
  }

  std::vector<std::pair<nb::object, uint64_t>> claimed_;
};

}  // namespace

void bind_single_use(nb::module_& m) {
  nb::class_<Claims>(m, "Claims")
      .def(nb::init<>())
      .def("claim", &Claims::claim)
      .def("claim_list", &Claims::claim_list)
      .def("claim_indexed", &Claims::claim_indexed)
      .def("undo", &Claims::undo);
}
