// Inversion in the ring, for q = p^k. The inverse modulo p comes from divsteps.hpp. Newton's
// iteration v = v (2 - a v) then lifts it to q. Each iteration takes two NTT products and doubles
// the exponent of p.
//
// CT: leaks only whether the inverse exists.
#pragma once

#include "ring/general/methods/divsteps.hpp"
#include "ring/general/methods/ntt.hpp"

namespace ringmill::ring::inline RINGMILL_TARGET {

// What the operations share. An item that has no inverse gets zeros and a false verdict.
class InverseBase {
 public:
  explicit InverseBase(const Request& request)
      : shape_(request.ring.shape),
        format_(request.inputs[0].format),
        output_width_(request.output_width),
        field_(shape_of(shape_.n, request.ring.factors[0].prime, shape_.negacyclic).modulus),
        p_inverse_(static_cast<uint32_t>(inverse_mod(field_.q | 1, kMaxModulus))),
        newton_steps_(ceil_log2(request.ring.factors[0].exponent)),
        product_(request),
        row_words_(divstep_row_words(shape_.n)) {
    const int ntt_words = newton_steps_ != 0 ? 2 * product_.work_words + 32 : 0;
    config = {
        .scratch_words = 2 * row_words_ + (ntt_words > 8 * row_words_ ? ntt_words : 8 * row_words_),
        .threads = shape_.n / 4};
  }

  RingTeamConfig config;

 protected:
  // Inverts the unit's item. modulo_prime(out, a, temp) sets out = 1 / a modulo p, and returns
  // whether that exists. Its `temp` has 8 row_words_ words.
  template <class ModuloPrime>
  RINGMILL_KERNEL_FN void invert(const Job& job, const WorkUnit& unit,
                                 ModuloPrime modulo_prime) const {
    const int n = shape_.n;
    uint32_t *a = unit.scratch, *inverse = a + row_words_, *temp = inverse + row_words_;
    read_poly(a, shape_, source_of(job.columns[op::ring::kFirstOperand], format_, unit, 1));
    const bool exists = modulo_prime(inverse, a, temp);
    for (int k = 0; exists && k < newton_steps_; ++k) newton_step(inverse, a, temp);
    if (!exists) team::generate(inverse, n, [](int /*i*/) { return Word{}; });
    write_poly(sink_of(job.columns[op::ring::kResult], output_width_, unit), inverse, n);
    if (!team::is_leader()) return;
    job.set_verdict(unit.first_item, exists);
    if (!exists) team::report_failure(unit.first_failed, unit.first_item);
  }

  // v = v (2 - a v) modulo q. Both products use the same NTT of the old v.
  RINGMILL_KERNEL_FN void newton_step(uint32_t* v, const uint32_t* a, uint32_t* temp) const {
    const int n = shape_.n;
    const uint32_t q = shape_.modulus.q;
    uint32_t* v_ntt = temp + product_.work_words;
    prepare_ntt_operand(product_, 1, v_ntt, source_of(v, n));
    RINGMILL_ROLLED
    for (int second = 0; second < 2; ++second) {
      if (second != 0)
        team::generate(
            v, n, [&](int i) { return sub_mod(indices(i) == 0 ? all(2) : Word{}, get(v + i), q); });
      prepare_ntt_operand(product_, 0, temp, source_of(second != 0 ? v : a, n));
      product_.multiply(sink_of(v, n), temp, v_ntt, temp);
    }
  }

  Shape shape_;
  IntegerFormat format_;
  int output_width_;
  Modulus field_;  // p
  uint32_t p_inverse_;
  int newton_steps_;
  NttMethod product_;
  int row_words_;
};

// The operation that uses divsteps.
class Inverse : public InverseBase {
 public:
  using InverseBase::InverseBase;

  RINGMILL_KERNEL_FN void operator()(const Job& job, const WorkUnit& unit) const {
    invert(job, unit, [&](uint32_t* out, const uint32_t* a, uint32_t* temp) {
      // Whether the inverse exists is public, since the caller is told.
      return ct::declassify(
          invert_modulo_prime(out, a, temp, shape_.n, shape_.negacyclic, field_, p_inverse_));
    });
  }
};

}  // namespace ringmill::ring::inline RINGMILL_TARGET
