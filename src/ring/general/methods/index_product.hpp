// Products with polynomials that are given as lists of the positions of 1 and of -1 (Hermans'
// Algorithms 1 and 2). The product form is a (f1 f2 + f3) = f1 (f2 a) + f3 a.
//
// The dense operand becomes a table of rotations (rotations.hpp), in `common` if all items share
// it. A position of n or more fails its item.
//
// CT: NOT constant time. Addresses depend on the positions. None depends on the dense operand.
#pragma once

#include <algorithm>

#include "ring/general/host/request.hpp"
#include "ring/general/methods/rotations.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

template <class Coefficients>
class IndexProduct {
 public:
  explicit IndexProduct(const Request& request)
      : shape_(request.ring.shape),
        list_count_(request.list_count()),
        dense_(request.inputs[list_count_]),
        output_width_(request.output_width),
        row_words_(row_words<Coefficients>(shape_.n)),
        table_words_(2 * row_words_ + kMargin) {
    std::copy_n(request.inputs, list_count_, lists_);
    const int own_tables = (list_count_ > 1) + !dense_.shared;
    config = {.common_words = dense_.shared ? table_words_ : 0,
              .scratch_words = row_words_ + kMargin + own_tables * table_words_ +
                               padded(std::min(request.longest_list(), kTermsAtOnce)),
              .threads = ceil_div(shape_.n, 4)};
  }

  // `scratch` has the result, the table of f2 a in product form, the table of an operand that is
  // not shared, and the terms.
  RINGMILL_KERNEL_FN void operator()(const Job& job, const WorkUnit& unit) const {
    uint32_t *result = unit.scratch, *f2_a = result + row_words_ + kMargin,
             *own = f2_a + (list_count_ > 1 ? table_words_ : 0),
             *terms = own + (dense_.shared ? 0 : table_words_),
             *a = dense_.shared ? unit.common : own;
    if (dense_.shared ? unit.prepare_common : unit.rows != 0) {
      const Rows& column = job.columns[op::ring::kFirstOperand + list_count_];
      Coefficients::read(a + row_words_, shape_, source_of(column, dense_.format, unit, 1));
      Coefficients::extend(a + row_words_, shape_);
    }
    if (unit.rows == 0) return;

    // The last list comes first: f3 a is the result so far, and f1 (f2 a) is added to it.
    RINGMILL_ROLLED
    for (int list = list_count_ - 1; list >= 0; --list) {
      const bool is_f1 = list == 0 && list_count_ > 1, is_f2 = list == 1;
      const Source source = source_of(job.columns[op::ring::kFirstOperand + list], {}, unit, 1);
      multiply_vartime(is_f2 ? f2_a + row_words_ : result, is_f1, is_f1 ? f2_a : a, lists_[list],
                       source, terms);
      if (is_f2) Coefficients::extend(f2_a + row_words_, shape_);
    }
    Coefficients::write(sink_of(job.columns[op::ring::kResult], output_width_, unit), result,
                        shape_);
  }

  RingTeamConfig config;

 private:
  // A longer list is taken in parts, so that a team's memory does not grow with it.
  static constexpr int kTermsAtOnce = 2048;
  static_assert(kTermsAtOnce <= kMaxTerms);

  // out = carry out + the list's polynomial times the table's. The caller's positions may change
  // meanwhile, so each is read once, checked, and kept in `terms`. Ends with a sync.
  RINGMILL_KERNEL_FN void multiply_vartime(uint32_t* out, int carry, const uint32_t* table,
                                           const Input& list, const Source& source,
                                           uint32_t* terms) const {
    const uint32_t *positions = source.row<uint32_t>(0), n = shape_.n,
                   origin = row_words_ * sizeof(uint32_t);
    const int total = list.plus_count + list.minus_count;
    int done = 0;
    do {
      const int count = total - done < kTermsAtOnce ? total - done : kTermsAtOnce;
      team::each(count, [&](int j) {
        auto position = static_cast<uint32_t>(read_integer(positions + done + j, sizeof(uint32_t)));
        if (position >= n) [[unlikely]] {
          team::report_failure(source.first_failed, source.first_item);
          position = 0;
        }
        terms[j] = origin - position * sizeof(typename Coefficients::Type);
      });
      team::sync();
      const int plus_left = list.plus_count > done ? list.plus_count - done : 0,
                plus = plus_left < count ? plus_left : count;
      Coefficients::add(
          out, carry, table,
          {.plus = terms, .minus = terms + plus, .plus_count = plus, .minus_count = count - plus},
          shape_);
      done += count, carry = 1;
    } while (done < total && !team_should_stop(total));
  }

  Shape shape_;
  int list_count_;
  Input lists_[kMaxInputs - 1] = {}, dense_;
  int output_width_;
  int row_words_, table_words_;
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
