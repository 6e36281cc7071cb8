// The program of each operation (host/request.hpp), for one sub-batch.
#pragma once

#include "ring/wide/convolution.hpp"
#include "ring/wide/host/request.hpp"
#include "ring/wide/stages/inverse.hpp"
#include "ring/wide/stages/sampling.hpp"

namespace ringmill::ring::wide::inline RINGMILL_TARGET {

// The items of a job that a program runs on.
struct SubBatch {
  const Job& job;
  Failures failures;  // it has the index of the first
  uint32_t items;
  const Seed* key;  // the job's seed, on the device
};

template <class T>
class Program : Steps<T> {
  using Steps<T>::executor, Steps<T>::ring, Steps<T>::machine, Steps<T>::items, Steps<T>::moduli;
  using Steps<T>::extent, Steps<T>::allocate, Steps<T>::run, Steps<T>::map, Steps<T>::residues;
  static constexpr bool kIsWide = sizeof(T) == 8;

 public:
  Program(Executor& executor, const Request& request, const SubBatch& batch)
      : Steps<T>(executor, request.ring, request.machine, batch.items),
        request_(request),
        batch_(batch),
        out_(column(op::ring::kResult, request.output, ring.limbs, ring.n)) {}

  void operator()() const {
    switch (request_.operation) {
      case WideOperation::add:
        return void(map(BinaryKind::add, out_, input(0), input(1)));
      case WideOperation::subtract:
        return void(map(BinaryKind::subtract, out_, input(0), input(1)));
      case WideOperation::negate:
        return void(map(UnaryKind::negate, out_, input(0)));
      case WideOperation::centre:
        return void(map(UnaryKind::centre, out_, input(0)));
      case WideOperation::scale:
        return scale();
      case WideOperation::automorphism:
        return run(extent(), Permute<T>{out_, this->unrolled(input(0)), nullptr,
                                        shoup_pair<T>(request_.inverse_exponent, 2 * ring.n)});
      case WideOperation::pointwise:
        return pointwise();
      case WideOperation::ntt:
      case WideOperation::intt:
        return transform(request_.operation == WideOperation::intt);
      case WideOperation::prepare:
        return prepare();
      case WideOperation::matmul:
        return matmul();
      case WideOperation::product_form:
        return product_form();
      case WideOperation::inverse:
        return inverse();
      case WideOperation::sample:
        return sample();
      default:
        if constexpr (kIsWide) change_moduli();
    }
  }

 private:
  Polys column(int number, Format format, int limbs, int length) const {
    const Rows& rows = batch_.job.columns[number];
    const uint64_t limb = uint64_t{format.width} * length;
    return {rows.data + batch_.failures.first_item * rows.stride,
            rows.stride,
            limb * limbs,
            limb,
            length,
            format};
  }

  Polys input(int i) const {
    const Request::Input& given = request_.inputs[i];
    const int number = op::ring::kFirstOperand + i;
    return given.format.is_prepared
               ? column(number, given.format, given.prepared_limbs, padded(product_length(ring)))
               : column(number, given.format, ring.limbs, ring.n);
  }

  // The array that has `length` residues at this address of the device, for every item and limb.
  static Polys table(const T* data, int length) {
    return {reinterpret_cast<uint8_t*>(const_cast<T*>(data)),
            0,
            0,
            0,
            length,
            Format::residues(sizeof(T))};
  }

  void scale() const {
    Scale<T> stage = {out_, input(0), moduli};
    for (int limb = 0; limb < ring.limbs; ++limb)
      stage.scalars[limb] = shoup_pair<T>(request_.scalars[limb], ring.moduli[limb]);
    run(extent(), stage);
  }

  void pointwise() const {
    if (request_.layers < 0) return void(map(BinaryKind::multiply, out_, input(0), input(1)));
    const T* table =
        gammas<T>(ring, request_.roots, request_.layers, request_.natural_order, machine.device);
    run(extent(), FactorProducts<T>{out_, residues(input(0)), residues(input(1)), moduli, table,
                                    static_cast<T>(ring.n >> request_.layers)});
  }

  void transform(bool is_inverse) const {
    if (ring.n == 1) return void(map(UnaryKind::copy, out_, input(0)));
    if constexpr (kIsWide) {
      if (ring.log_n < 0) return bluestein(is_inverse);
    }
    const int layers = request_.layers < 0 ? ring.log_n : request_.layers;
    const NttPlan<T>& plan = plan_ntt<T>(ring, request_.roots, layers, machine);
    if (!request_.natural_order) return Steps<T>::transform({plan, is_inverse, out_, input(0)});
    const T* reversal = factor_reversal<T>(ring, layers, machine.device);
    const Polys reversed = allocate(extent());
    if (is_inverse) run(extent(), Permute<T>{reversed, residues(input(0)), reversal});
    Steps<T>::transform(
        {plan, is_inverse, is_inverse ? out_ : reversed, is_inverse ? reversed : input(0)});
    if (!is_inverse) run(extent(), Permute<T>{out_, reversed, reversal});
  }

  // The transform for any n (ring/general/host/bluestein_plan.hpp). Reversing the scaled input
  // turns the correlation with the chirp into a product, whose coefficients from n - 1 on are
  // wanted.
  void bluestein(bool is_inverse) const {
    const int n = ring.n, length = padded(product_length(ring));
    const Steps<T> longer(executor, ring.cyclic_ring(length), machine, items);
    const T* chirp = bluestein_table(ring, request_.roots[0], is_inverse, length, machine.device);
    const T *input_scales = chirp + length, *output_scales = input_scales + padded(n);
    const Polys scaled = allocate(extent()), reversed = allocate(extent());
    const Polys product = allocate(longer.extent());
    map(BinaryKind::multiply, scaled, input(0), table(input_scales, n));
    run(extent(), Permute<T>{reversed, scaled, output_scales + padded(n)});
    Convolution<T>(longer, product_limbs(longer.ring, 1))
        .multiply(product, reversed, table(chirp, length));
    map(BinaryKind::multiply, out_, product.part(n - 1, n), table(output_scales, n));
  }

  void prepare() const {
    const int limbs = request_.prepared_limbs, length = product_length(ring);
    const Convolution<T> convolution(*this, limbs);
    const Polys to = column(op::ring::kResult, Format{.width = sizeof(T)}, limbs, padded(length));
    if (length == to.length) return convolution.transform(to, input(0), 1);
    // The copy fills each short limb with zeros. It reduces nothing, and so needs no true moduli.
    const Polys from = convolution.prepared(input(0));
    const Modulus<T>* any = plan_products<T>(ring, limbs, machine).auxiliary_moduli;
    run({items, 1, static_cast<uint32_t>(limbs), to.length},
        Unary<T>{UnaryKind::copy, to, from, any != nullptr ? any : moduli});
  }

  // to = operand `first` of the request, times b, by the request's method.
  void multiply(const Polys& to, int first, const Polys& b) const {
    const Workspace::Scope scope(executor);
    Polys a = input(first);
    if (request_.bound != 0)
      run(extent(), CheckBound<T>{a, moduli, static_cast<T>(request_.bound), batch_.failures});
    if constexpr (kIsWide) {
      if (request_.products == Products::schoolbook)
        return run(extent(), Schoolbook{to, residues(a), this->unrolled(b), moduli});
      if (request_.products == Products::positions) {
        const Request::Input& list = request_.inputs[first];
        a.length = list.plus_count + list.minus_count;
        return run(extent(),
                   SumOfShifts{to, a, this->unrolled(b), list.plus_count, moduli, batch_.failures});
      }
    }
    Convolution<T>(*this, product_limbs(ring, request_.columns))
        .multiply(to, a, b, request_.rows, request_.columns);
  }

  void matmul() const {
    if (!batch_.job.columns[op::ring::kFirstOperand + 2].present)
      return multiply(out_, 0, input(1));
    const Polys product = allocate(extent(request_.rows));
    multiply(product, 0, input(1));
    map(BinaryKind::add, out_, product, input(2), request_.rows);
  }

  // a (f1 f2 + f3) = f1 (f2 a) + f3 a.
  void product_form() const {
    const Polys first = allocate(extent()), second = allocate(extent());
    const Polys a = request_.products == Products::ntt
                        ? Convolution<T>(*this, product_limbs(ring, 1)).prepared(input(3))
                        : input(3);
    multiply(second, 1, a);
    multiply(first, 0, second);
    multiply(second, 2, a);
    map(BinaryKind::add, out_, first, second);
  }

  void inverse() const {
    const Polys refusals = allocate({items, 1, extent().limbs, 1});
    map(UnaryKind::copy, refusals, refusals.part(0, 0));  // which reads as zeros
    if constexpr (kIsWide) {
      if (request_.by_divsteps) invert_by_divsteps(refusals);
    }
    if (!request_.by_divsteps) invert_by_transform(refusals);
    run(extent(), Verdicts<T>{out_, refusals, extent().limbs,
                              batch_.job.columns[kVerdicts].from(batch_.failures.first_item),
                              batch_.failures});
  }

  void invert_by_transform(const Polys& refusals) const {
    const ProductPlan<T>& plan = plan_products<T>(ring, ring.limbs, machine);
    const int n = ring.n;
    const Polys tree = allocate({items, 1, extent().limbs, 2 * n}), values = tree.part(0, n);
    Transform<T> back = {plan.ntt, true, out_, values};
    if (plan.gammas == nullptr) {
      Steps<T>::transform({plan.ntt, false, values, input(0)});
    } else {
      const Polys pairs = allocate(extent());
      back.is_product = true, back.factor = allocate(extent());
      Steps<T>::transform({plan.ntt, false, pairs, input(0)});
      run(extent(), ConjugateAndNorm<T>{back.factor, values, pairs, plan.ntt.primes, plan.gammas});
    }
    const int fewest = n < kLaneCount<Vector<T>> ? n : kLaneCount<Vector<T>>;
    const int lanes =
        n / Executor::kMaxSharedInversions > fewest ? n / Executor::kMaxSharedInversions : fewest;
    run({items, 1, extent().limbs, lanes},
        InvertValues<T>{tree, refusals, n, lanes, plan.ntt.primes});
    Steps<T>::transform(back);
  }

  // For q = p^k, Newton's iteration v = v (2 - a v) lifts the inverse modulo p. Each step doubles
  // the exponent.
  void invert_by_divsteps(const Polys& refusals) const {
    const PrimePower& factor = ring.factors[0];
    const Polys v = residues(input(0)), other = allocate(extent());
    const Polys temp = allocate({items, 1, 1, 8 * divstep_row_words(ring.n)});
    executor.run_on_teams(
        extent(), Divsteps{v, temp, refusals, ring.negacyclic, modulus_of<uint64_t>(factor.prime),
                           inverse_mod(factor.prime | 1, 0)});
    for (int step = 0; step < ceil_log2(factor.exponent); ++step) {
      const Workspace::Scope scope(executor);
      const Convolution<T> convolution(*this, product_limbs(ring, 1));
      const Polys transformed = convolution.prepared(v);
      convolution.multiply(other, input(0), transformed);
      convolution.multiply(v, map(UnaryKind::two_minus, other, other), transformed);
    }
    map(UnaryKind::copy, out_, v);
  }

  // `words` random words for each coefficient of `limbs` limbs.
  Polys random_words(int words, uint32_t limbs = 1) const {
    const int length = round_up(words * padded(ring.n), kGroupWords);
    const Polys random = executor.template allocate<uint32_t>({items, 1, limbs, length});
    const uint64_t first = request_.first_sample + batch_.job.first + batch_.failures.first_item;
    executor.template run<uint32_t>({items, 1, limbs, length / salsa20::kWords},
                                    RandomWords{random, batch_.key, first});
    return random;
  }

  void sample() const {
    const Distribution& distribution = request_.distribution;
    if (distribution.kind == Distribution::uniform) {
      const Polys random = random_words(Uniform<T>::kWords * sizeof(T) / 4, extent().limbs);
      return run(extent(), Uniform<T>{out_, random, moduli});
    }
    const bool is_gaussian = distribution.kind == Distribution::gaussian;
    const GaussianPlan plan = is_gaussian ? plan_gaussian(ring, distribution.sigma, machine.device)
                                          : GaussianPlan{nullptr, 0, 1};
    const Extent levels = {items, static_cast<uint32_t>(plan.levels), 1, ring.n};
    const Polys small = executor.template allocate<uint32_t>(levels);
    if (is_gaussian) {
      executor.template run<uint32_t>(levels,
                                      GaussianLevels{small, random_words(3 * plan.levels), plan});
    } else if (distribution.kind == Distribution::binomial) {
      const int eta = static_cast<int>(distribution.eta);
      executor.template run<uint32_t>(levels,
                                      Binomial{small, random_words(ceil_div(eta, 16)), eta});
    } else {
      executor.template run<uint32_t>(levels, Ranks{small, random_words(4)});
      executor.template run<uint32_t>({items, 1, 1, 1}, SelectTernary{small, distribution});
    }
    run(extent(), SumOfLevels<T>{out_, small, levels.entries, moduli});
  }

  void change_moduli() const {
    const uint32_t limbs = ring.limbs, words = request_.words;
    const Extent one_limb = {items, 1, 1, ring.n};
    if (request_.operation == WideOperation::from_integers && words == 1)
      return void(map(UnaryKind::copy, out_, input(0).for_every_limb()));
    if (request_.operation == WideOperation::from_integers)
      return run(extent(), FromIntegers{out_, input(0), words, moduli});
    if (request_.operation == WideOperation::rescale) {
      return run({items, 1, limbs - 1, ring.n}, Rescale{out_, input(0), limbs - 1, moduli,
                                                        last_prime_inverses(ring, machine.device)});
    }
    const Ring& other = request_.operation == WideOperation::extend ? *request_.other : ring;
    const RadixPlan<T> plan = plan_radix<T>(ring, other, machine.device);
    const Polys digits = residues(input(0));
    run(one_limb, ToDigits<T>{digits, digits, limbs, moduli, plan.to_digits, Folding::none});
    if (request_.operation == WideOperation::to_integers)
      return run(one_limb, ToIntegers{out_, digits, allocate(extent()), limbs, words, moduli});
    run({items, 1, static_cast<uint32_t>(other.limbs), ring.n},
        FromDigits<T>{out_, digits, limbs, other.moduli_on<T>(machine.device), plan.weights,
                      false});
  }

  const Request& request_;
  const SubBatch& batch_;
  const Polys out_;
};

inline void run_program(Executor& executor, const Request& request, const SubBatch& batch) {
  if (request.ring.is_narrow && request.operation < WideOperation::rescale)
    return Program<uint32_t>(executor, request, batch)();
  Program<uint64_t>(executor, request, batch)();
}

// The workspace that one item needs. This also builds the tables that the program uses.
inline size_t measure_item(const Request& request, const Job& job) {
  Executor executor;
  run_program(executor, request, {.job = job, .failures = {}, .items = 1, .key = nullptr});
  return executor.peak();
}

}  // namespace ringmill::ring::wide::inline RINGMILL_TARGET
