#include "ring/wide/host/ntt_plan.hpp"

#include <algorithm>
#include <cmath>

#include "ring/general/host/bluestein_plan.hpp"

namespace ringmill::ring::wide {
namespace {

constexpr int kIfmaBits = 52;
constexpr int kOverread = 16;  // spare twiddle factors, since the CPU loads whole vectors of them

template <class T>
Reduction reduction_for(uint64_t p, Machine machine) {
  const int spare_bits = 8 * static_cast<int>(sizeof(T)) - ceil_log2(p / 2 + 1) - 1;
  if (sizeof(T) == 8 && p < uint64_t{1} << 50) {
    if (machine.device != kCpu) return Reduction::doubles;
    if (machine.has_ifma && p > 1 << 12) return Reduction::ifma;
  }
  constexpr int kLazyBits = sizeof(T) == 8 ? 3 : 2;
  if (sizeof(T) == 8 && machine.has_ifma && spare_bits >= kLazyBits) return Reduction::lazy_by_ifma;
  return spare_bits >= kLazyBits       ? Reduction::lazy
         : spare_bits == kLazyBits - 1 ? Reduction::tight
                                       : Reduction::montgomery;
}

// Converts constants to the form that a Reduction multiplies by.
template <class T>
struct Form {
  Form(Reduction reduction, uint64_t p)
      : reduction(reduction), p(p), p_inverse(inverse_mod(p, 0)) {}

  ShoupPair<T> operator()(uint64_t w) const {
    if (reduction == Reduction::montgomery) {
      const auto scaled = static_cast<T>(product_mod(w, radix(), p));
      return {scaled, static_cast<T>(scaled * p_inverse)};
    }
    if (reduction == Reduction::doubles) {
      const auto centred = static_cast<double>(static_cast<int64_t>(w > p / 2 ? w - p : w));
      return {bits_of(centred), bits_of(centred / static_cast<double>(p))};
    }
    ShoupPair<T> pair = shoup_pair<T>(w, p);
    if (reduction == Reduction::ifma) pair.quotient >>= 64 - kIfmaBits;
    return pair;
  }

  // What the product of two residues is divided by, modulo p.
  uint64_t radix() const {
    const int bits = reduction == Reduction::ifma ? kIfmaBits : 8 * sizeof(T);
    return reduction == Reduction::doubles ? 1 : (__uint128_t{1} << bits) % p;
  }

  static T bits_of(double x) { return static_cast<T>(std::bit_cast<uint64_t>(x)); }

  Reduction reduction;
  uint64_t p, p_inverse;
};

// With L layers, node i of layer l is root^(e 2^(L-1-l)), where e is i with its l bits reversed, or
// twice that plus 1 if the ring is negacyclic. The inverse's heap follows the forward one.
template <class T>
std::vector<ShoupPair<T>> twiddle_table(const Ring& ring, uint64_t root, int layers,
                                        const Form<T>& form, bool is_for_gpu) {
  const uint32_t nodes = 1U << layers;
  const int first_transposed = is_for_gpu ? ring.log_n - kThreadLayers : -1;
  std::vector<ShoupPair<T>> table(2 * nodes + kOverread);
  for (const bool is_inverse : {false, true}) {
    const auto roots = powers<T>(is_inverse ? inverse_mod(root, form.p) : root, nodes, form.p);
    for (int layer = 0; layer < layers; ++layer) {
      ShoupPair<T>* row = &table[is_inverse * nodes + (1U << layer)];
      const int depth = first_transposed < 0 ? 0 : std::max(layer - first_transposed, 0);
      for (uint32_t i = 0; i < 1U << layer; ++i) {
        const uint32_t reversed = reverse_bits(i, layer);
        const uint32_t exponent = ring.negacyclic ? 2 * reversed + 1 : reversed;
        row[(i >> depth) + (i % (1U << depth) << (layer - depth))] =
            form(roots[exponent << (layers - 1 - layer)]);
      }
    }
  }
  return table;
}

// Stands for the roots in a key of the ring's cache.
int64_t key_of(const Ring& ring, std::span<const uint64_t> roots, int layers) {
  if (roots.size() == 1) return static_cast<int64_t>(roots[0]);
  return std::ranges::equal(roots, ring.roots(ring.root_order(layers))) ? 0 : ring.key_of(roots);
}

// The largest 30-bit or 50-bit primes with the roots for every length, which are
// ntt_primes(2 * kMaxLength, bits, 4). Four of them exceed twice the largest coefficient of a sum
// of products, which is kMaxColumns kMaxLength R^2.
const std::array<uint64_t, 4>& auxiliary_primes(const Ring& ring) {
  static_assert(kMaxLength == 1 << 17);
  static constexpr std::array<uint64_t, 4> kNarrow = {1073479681, 1068236801, 1062469633,
                                                      1056440321};
  static constexpr std::array<uint64_t, 4> kWide = {1125899902124033, 1125899886395393,
                                                    1125899884036097, 1125899882987521};
  return ring.is_narrow ? kNarrow : kWide;
}

}  // namespace

template <class T>
const NttPlan<T>& plan_ntt(const Ring& ring, std::span<const uint64_t> roots, int layers,
                           Machine machine) {
  const int device = machine.device;
  const Cache::Key key = {key_of(ring, roots, layers), layers, machine.has_ifma, device};
  const auto reduction_of = [&](int limb) {
    if (ring.log_n < kThreadLayers) return Reduction::montgomery;  // which serves every prime
    return reduction_for<T>(device == kCpu ? ring.moduli[limb] : ring.largest_residue + 1, machine);
  };
  const auto prime_of = [&](int limb) -> Prime<T> {
    const uint64_t p = ring.moduli[limb], scale = inverse_mod(uint64_t{1} << layers, p);
    const Form<T> form(reduction_of(limb), p);
    const ShoupPair<T>* table = ring.cached_table(
        {static_cast<int64_t>(roots[limb]), limb, 2 * layers + machine.has_ifma}, device,
        [&] { return twiddle_table(ring, roots[limb], layers, form, device != kCpu); });
    return {.modulus = modulus_of<T>(p),
            .scale = form(scale),
            .product_scale = form(product_mod(scale, form.radix(), p)),
            .p_inverse = form.reduction == Reduction::doubles
                             ? form.bits_of(1 / static_cast<double>(p))
                             : static_cast<T>(form.p_inverse),
            .twice_p = static_cast<T>(2 * p),
            .totient = static_cast<T>(p - p / ring.factors[limb].prime),
            .twiddles = table,
            .inverse_twiddles = table + (1 << layers),
            .reduction = form.reduction};
  };
  return ring.cached(key, [&] {
    const Prime<T>* primes = ring.cached_table(key, device, [&] {
      std::vector<Prime<T>> all(ring.limbs);
      for (int limb = 0; limb < ring.limbs; ++limb) all[limb] = prime_of(limb);
      return all;
    });
    return NttPlan<T>{.primes = primes,
                      .limbs = ring.limbs,
                      .log_length = ring.log_n,
                      .layers = layers,
                      .reduction = reduction_of(0)};
  });
}

template <class T>
const T* gammas(const Ring& ring, std::span<const uint64_t> roots, int layers, bool natural_order,
                int device) {
  return ring.cached_table({key_of(ring, roots, layers), layers, natural_order}, device, [&] {
    const int stride = round_up(ring.n, 32), degree = ring.n >> layers;
    std::vector<T> all(ring.limbs * stride, 1);
    for (int limb = 0; limb < ring.limbs; ++limb) {
      const auto root_powers = powers<T>(roots[limb], 2 << layers, ring.moduli[limb]);
      for (int k = 0; k < 1 << layers; ++k) {
        const int i = natural_order ? k : reverse_bits(k, layers);
        std::fill_n(&all[limb * stride + k * degree], degree - 1,
                    root_powers[ring.negacyclic ? 2 * i + 1 : i]);
      }
    }
    return all;
  });
}

template <class T>
const T* factor_reversal(const Ring& ring, int layers, int device) {
  return ring.cached_table({layers}, device, [&] {
    const int degree = ring.n >> layers;
    std::vector<T> all(round_up(ring.n, 32));
    for (int i = 0; i < ring.n; ++i)
      all[i] = reverse_bits(i / degree, layers) * degree + i % degree;
    return all;
  });
}

int product_layers(const Ring& ring) {
  if (ring.log_n < 0 || (!ring.is_rns && ring.factors.size() != 1) || ring.factors[0].prime == 2)
    return -1;
  if (has_root(ring.root_order(), ring.factors)) return ring.log_n;
  return ring.n >= 2 && has_root(ring.root_order() / 2, ring.factors) ? ring.log_n - 1 : -1;
}

int product_limbs(const Ring& ring, int columns) {
  if (product_layers(ring) >= 0) return ring.limbs;
  // The margin is far larger than the rounding errors.
  const auto largest = static_cast<double>(ring.largest_residue);
  double range = 2.001 * columns * ring.n * largest * largest;
  int limbs = 0;
  for (; range >= 1; ++limbs) range /= static_cast<double>(auxiliary_primes(ring).at(limbs));
  return limbs;
}

int product_length(const Ring& ring) {
  return ring.log_n >= 0 ? ring.n : 1 << ceil_log2(2 * ring.n);
}

template <class T>
const ProductPlan<T>& plan_products(const Ring& ring, int limbs, Machine machine) {
  return ring.cached({limbs, machine.has_ifma, machine.device}, [&]() -> ProductPlan<T> {
    if (const int layers = product_layers(ring); layers >= 0) {
      const std::span<const uint64_t> roots = ring.roots(ring.root_order(layers));
      return {.ntt = plan_ntt<T>(ring, roots, layers, machine),
              .gammas = layers == ring.log_n
                            ? nullptr
                            : gammas<T>(ring, roots, layers, false, machine.device),
              .auxiliary_moduli = nullptr,
              .to_q = {}};
    }
    const Ring& auxiliary = ring.cached({limbs}, [&] {
      const uint64_t* first = auxiliary_primes(ring).data();
      return Ring(product_length(ring), {first, first + limbs}, ring.negacyclic && ring.log_n >= 0,
                  /*is_rns=*/true);
    });
    return {.ntt = plan_ntt<T>(auxiliary, auxiliary.roots(auxiliary.root_order()), auxiliary.log_n,
                               machine),
            .gammas = nullptr,
            .auxiliary_moduli = auxiliary.moduli_on<T>(machine.device),
            .to_q = plan_radix<T>(auxiliary, ring, machine.device)};
  });
}

const uint64_t* bluestein_table(const Ring& ring, uint64_t root, bool is_inverse, int length,
                                int device) {
  return ring.cached_table({static_cast<int64_t>(root), is_inverse}, device, [&] {
    std::vector<uint64_t> all =
        bluestein_tables(ring.n, ring.moduli[0], ring.negacyclic, root, is_inverse, length);
    for (int i = 0; i < round_up(ring.n, 32); ++i) all.push_back(std::max(ring.n - 1 - i, 0));
    return all;
  });
}

using Roots = std::span<const uint64_t>;
template const NttPlan<uint32_t>& plan_ntt(const Ring&, Roots, int, Machine);
template const NttPlan<uint64_t>& plan_ntt(const Ring&, Roots, int, Machine);
template const uint32_t* gammas(const Ring&, Roots, int, bool, int);
template const uint64_t* gammas(const Ring&, Roots, int, bool, int);
template const uint32_t* factor_reversal(const Ring&, int, int);
template const uint64_t* factor_reversal(const Ring&, int, int);
template const ProductPlan<uint32_t>& plan_products(const Ring&, int, Machine);
template const ProductPlan<uint64_t>& plan_products(const Ring&, int, Machine);

}  // namespace ringmill::ring::wide
