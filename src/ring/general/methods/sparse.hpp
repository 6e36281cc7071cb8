// Multiplication by additions alone, for a first operand a that is mostly zero: the methods
// `sparse` and `sliding-window` (Yüce Tok, Algorithms 10 to 12 and 20 to 23). The first is the
// second with a window of 1.
//
// The operand b is prepared as tables of rotations (rotations.hpp), and a as a list of the
// rotations to add and to subtract (term_lists.hpp). If its coefficients go beyond -1..1, there is
// a list for each bit of their absolute values, and Horner's rule combines the sums.
//
// CT: NOT constant time. Branches and addresses depend on a. None depends on b.
#pragma once

#include <algorithm>

#include "ring/general/methods/method.hpp"
#ifdef RINGMILL_ON_CPU
#include "ring/general/cpu/find_terms.hpp"
#else
#include "ring/general/cuda/find_terms.cuh"
#endif

namespace ringmill::ring::inline RINGMILL_TARGET {

template <class Coefficients>
class SparseMethod : public MethodBase {
 public:
  explicit SparseMethod(const Request& request)
      : MethodBase(request),
        bits_(ceil_log2(request.bound() + uint64_t{1})),
        origin_(kMargin + row_words<Coefficients>(shape.n)),
        table_words_(2 * row_words<Coefficients>(shape.n)),
        recoding_{
            .window = request.method == Method::sparse ? 1 : std::min(request.window, shape.n),
            .origin = static_cast<uint32_t>(origin_ * sizeof(uint32_t)),
            .table_bytes = static_cast<uint32_t>(table_words_ * sizeof(uint32_t)),
            .coefficient_bytes = sizeof(typename Coefficients::Type)} {
    operand_words[0] = bits_ * TermList::words_for(shape.n);
    operand_words[1] = recoding_.tables() * table_words_ + 2 * kMargin;
    work_words = find_terms_words(shape.n) + kMargin;
  }

  RINGMILL_KERNEL_FN void prepare(int side, uint32_t* to, const Source& source,
                                  uint32_t* work) const {
    if (side == 0) return find_terms_vartime(to, bits_, source, work, recoding_, shape);
    uint32_t* b = to + origin_;
    Coefficients::read(b, shape, source);
    Coefficients::extend(b, shape);
    for (int d = 1; d < recoding_.window; ++d) {
      const auto table = [&](bool same_sign) {
        return b + Recoding::table_of_pair(d, same_sign) * table_words_;
      };
      Coefficients::combine(table(true), table(false), b, d, shape);
    }
  }

  RINGMILL_KERNEL_FN void multiply(const Sink& sink, uint32_t* lists, uint32_t* tables,
                                   uint32_t* work) const {
    constexpr int kPart = kMaxTerms / 2;  // of each sign
    for (int bit = bits_ - 1; bit >= 0; --bit) {
      const TermList list(lists, bit, shape.n);
      const auto longest = static_cast<int>(list.count(list.count(true) > list.count(false)));
      for (int done = 0; done == 0 || done < longest; done += kPart) {
        const int carry = done != 0 ? 1 : bit == bits_ - 1 ? 0 : 2;
        Coefficients::add(work, carry, tables, list.part(done, kPart), shape);
      }
    }
    Coefficients::write(sink, work, shape);
  }

 private:
  int bits_;         // in the largest absolute value of a coefficient of a
  int origin_;       // the word of a prepared b at which table 0 has its constant term
  int table_words_;  // between one table and the next
  Recoding recoding_;
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
