// The public operations `ntt` and `intt`. Value i of the NTT of a is a(omega^i) in a cyclic ring,
// and a(psi^(2i+1)) in a negacyclic one, where omega or psi is the request's root. Results are in
// [0, q), and NTT values are in natural or bit-reversed order, as requested.
// CT: leaks nothing.
#pragma once

#include "ring/general/host/bluestein_plan.hpp"
#include "ring/general/methods/ntt.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// The transform by butterflies. Requires has_radix2_ntt(ring, NttKind::complete).
class Radix2Transform {
 public:
  static constexpr bool kFitsSharedMemory = true;  // on a GPU, the wide engine takes long ones

  explicit Radix2Transform(const Request& request)
      : shape_(request.ring.shape),
        format_(request.inputs[0].format),
        output_width_(request.output_width),
        is_inverse_(request.operation == RingOperation::intt),
        ntt_(complete_ntt_constants(request.ring, request.root, kLanes, request.device)),
        scale_(shoup_constant(is_inverse_ ? inverse_mod(shape_.n, request.ring.q) : 1,
                              request.ring.q)),
        reversal_(request.natural_order ? bit_reversal(request.ring, request.device) : nullptr) {
    config = {.scratch_words = FastLayout::words_for(ntt_.span),
              .items_per_team = ntt_.span >> ntt_.log_length,
              .threads = ntt_.span / kLanes};
  }

  RINGMILL_KERNEL_FN void operator()(const Job& job, const WorkUnit& unit) const {
    with_layout(unit.scratch, [&](auto layout) {
      using Layout = decltype(layout);
      uint32_t* x = Layout::base(unit.scratch);
      const uint32_t q = ntt_.p;
      read_scaled<Layout>(x, shape_,
                          source_of(job.columns[op::ring::kFirstOperand], format_, unit, unit.rows),
                          ntt_, scale_);
      if (!is_inverse_) forward_ntt<Layout, NttKind::complete>(x, ntt_);
      team::each_word(ntt_.span, [&](int i) {
        put(x + Layout::offset_of(i), reduce_once(get(x + Layout::offset_of(i)), 2 * q));
      });
      team::sync();
      if (reversal_ != nullptr) bit_reverse<Layout>(x, unit.rows);
      if (is_inverse_) inverse_ntt<Layout, NttKind::complete>(x, ntt_);
      write_reduced<Layout>(sink_of(job.columns[op::ring::kResult], output_width_, unit), x,
                            shape_.n, ntt_, q);
    });
  }

  RingTeamConfig config;

 private:
  // Applies the bit-reversal permutation to each row, in place. Ends with a sync.
  template <class Layout>
  RINGMILL_KERNEL_FN void bit_reverse(uint32_t* x, int rows) const {
    const int n = shape_.n;
    const uint32_t* reversal = reversal_;
    team::each(rows * n, [&](int i) {
      const int j = (i & -n) + static_cast<int>(reversal[i & (n - 1)]);
      if (i >= j) return;
      const uint32_t saved = x[Layout::offset_of(i)];
      x[Layout::offset_of(i)] = x[Layout::offset_of(j)];
      x[Layout::offset_of(j)] = saved;
    });
    team::sync();
  }

  Shape shape_;
  IntegerFormat format_;
  int output_width_;
  bool is_inverse_;
  NttConstants ntt_;
  ShoupConstant scale_;       // 1 / n for the inverse, and otherwise 1
  const uint32_t* reversal_;  // null if bit-reversed order, the butterflies' own, is wanted
};

// The transform for any ring that has a root of unity, by Bluestein's algorithm
// (host/bluestein_plan.hpp). It costs one product with the chirp, in a longer cyclic ring.
class BluesteinTransform {
 public:
  explicit BluesteinTransform(const Request& request)
      : BluesteinTransform(
            request, plan_bluestein(request.ring, request.root,
                                    request.operation == RingOperation::intt, request.device)) {}

  RINGMILL_KERNEL_FN void operator()(const Job& job, const WorkUnit& unit) const {
    const Modulus m = shape_.modulus;
    const int n = shape_.n, length = product_.shape.n;
    uint32_t *x_ntt = unit.scratch, *long_rows = x_ntt + product_.work_words,
             *row = long_rows + config.items_per_team * length;
    if (unit.prepare_common) {
      Source chirp = source_of(chirp_, length, config.items_per_team);
      chirp.stride = 0;  // every row of the span gets the same chirp
      prepare_ntt_operand(product_, 1, unit.common, chirp);
    }
    if (unit.rows == 0) return;

    // Scales each input and reverses it, which turns the correlation into a convolution.
    const Source source = source_of(job.columns[op::ring::kFirstOperand], format_, unit, unit.rows);
    for (int r = 0; r < unit.rows; ++r) {
      uint32_t* x = long_rows + r * length;
      read_poly(x, shape_, source, r);
      team::each(
          n, [&](int i) { row[i] = x[reversal_ != nullptr && is_inverse_ ? reversal_[i] : i]; });
      team::sync();
      team::generate(row, n,
                     [&](int i) { return mul_mod(get(row + i), get(input_scales_ + i), m); });
      team::each(length, [&](int i) { x[i] = i < n ? row[n - 1 - i] : 0; });
      team::sync();
    }
    prepare_ntt_operand(product_, 0, x_ntt, source_of(long_rows, length, unit.rows));
    // Coefficient n - 1 + i of this product is value i of the correlation.
    product_.multiply(sink_of(long_rows, length, unit.rows), x_ntt, unit.common, x_ntt);
    for (int r = 0; r < unit.rows; ++r) {
      uint32_t* x = long_rows + r * length;
      team::generate(
          row, n, [&](int i) { return mul_mod(get(x + n - 1 + i), get(output_scales_ + i), m); });
      team::each(
          n, [&](int i) { x[i] = row[reversal_ != nullptr && !is_inverse_ ? reversal_[i] : i]; });
      team::sync();
      write_poly(sink_of(job.columns[op::ring::kResult], output_width_, unit), x, n, r);
    }
  }

  RingTeamConfig config;

 private:
  BluesteinTransform(const Request& request, const BluesteinPlan& plan)
      : shape_(request.ring.shape),
        format_(request.inputs[0].format),
        output_width_(request.output_width),
        is_inverse_(request.operation == RingOperation::intt),
        product_({.ring = plan.ring,
                  .operation = RingOperation::multiply,
                  .method = Method::ntt,
                  .device = request.device}),
        input_scales_(plan.input_scales),
        chirp_(plan.chirp),
        output_scales_(plan.output_scales),
        reversal_(request.natural_order ? nullptr : bit_reversal(request.ring, request.device)) {
    const int ntt_words = product_.work_words, items = product_.items_per_team;
    config = {.common_words = ntt_words,
              .scratch_words = ntt_words + items * product_.shape.n + padded(shape_.n),
              .items_per_team = items,
              .threads = product_.threads};
  }

  Shape shape_;
  IntegerFormat format_;
  int output_width_;
  bool is_inverse_;
  NttMethod product_;
  const uint32_t *input_scales_, *chirp_, *output_scales_,
      *reversal_;  // the last is null for natural order
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
