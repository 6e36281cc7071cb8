// Which rows a stage reads and writes.
//
// On a GPU, the stages of a small batch run side by side if their footprints allow it. A stage
// gives its footprint through a member function `footprint()`. One that has none runs after all
// earlier stages and before all later ones, which is always right.
//
// A footprint leaves out the job's input columns, which no stage writes. It also leaves out
// fail_if, since the order of those writes does not matter. So a stage that reads Stages::failed
// must not have one.
#pragma once

#include <algorithm>
#include <optional>

#include "symmetric/sponge.hpp"

namespace ringmill::staged {

struct Footprint {
  // The rows of an optional word for each item.
  static RowSlice words(RowSpan rows) { return {rows, rows.present() ? 4U : 0U}; }

  // Whether the two stages must keep their order.
  bool conflicts_with(const Footprint& other) const {
    return overlap(writes, other.writes) || overlap(writes, other.reads) ||
           overlap(reads, other.writes);
  }

  RowSlice reads[4] = {}, writes[4] = {};

 private:
  // Variables do not share memory, and slices of one variable share its stride. So two slices
  // overlap for some items only if their first rows do.
  static bool overlap(const RowSlice (&some)[4], const RowSlice (&others)[4]) {
    return std::ranges::any_of(some, [&](const RowSlice& a) {
      return a.size != 0 && std::ranges::any_of(others, [&](const RowSlice& b) {
               return b.size != 0 && a.rows.data < b.rows.data + b.size &&
                      b.rows.data < a.rows.data + a.size;
             });
    });
  }
};

template <class Stage>
std::optional<Footprint> footprint_if_any(const Stage& stage) {
  if constexpr (requires { stage.footprint(); }) {
    return stage.footprint();
  } else {
    return std::nullopt;
  }
}

inline Footprint footprint_of(const sponge::Hash& hash) {
  return {.reads = {hash.first, hash.second, Footprint::words(hash.enabled),
                    Footprint::words(hash.tag.item_offset)},
          .writes = {{hash.out.rows, hash.out.size * hash.tag.sponges()}}};
}

inline Footprint footprint_of(const sponge::MessageHash& hash) {
  return {.reads = {{hash.heads, hash.heads.stride}, Footprint::words(hash.head_sizes)},
          .writes = {hash.out}};
}

}  // namespace ringmill::staged
