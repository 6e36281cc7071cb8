// Maps a Request to the operation that serves it. The methods `fft` and `tensor` are missing here,
// because each back end adds its own.
#pragma once

#include "ring/general/methods/almost_inverse.hpp"
#include "ring/general/methods/crt.hpp"
#include "ring/general/methods/index_product.hpp"
#include "ring/general/methods/inverse.hpp"
#include "ring/general/methods/karatsuba.hpp"
#include "ring/general/methods/montgomery.hpp"
#include "ring/general/methods/product.hpp"
#include "ring/general/methods/schoolbook.hpp"
#include "ring/general/methods/sparse.hpp"
#include "ring/general/methods/transform.hpp"
#ifdef RINGMILL_ON_CPU
#include "ring/general/cpu/coefficients16.hpp"
#include "ring/general/cpu/dot_ntt_method.hpp"
#endif

namespace ringmill::ring::inline RINGMILL_TARGET {

// with_operation for the products that sum rotations, on the narrowest coefficients that q allows.
template <class Run>
uint64_t with_sparse_operation(const Request& request, Run run) {
  const auto run_with = [&]<class Coefficients>(Coefficients /*type*/) {
    return request.list_count() != 0 ? run(IndexProduct<Coefficients>(request))
                                     : run(Product<SparseMethod<Coefficients>>(request));
  };
#ifdef RINGMILL_ON_CPU
  if (Coefficients16::suits(request.ring.q)) return run_with(Coefficients16());
#endif
  return run_with(Coefficients32());
}

// with_operation for the method `ntt`, by the quickest transforms that q and the processor allow.
template <class Run>
uint64_t with_ntt_operation(const Request& request, Run run) {
#ifdef RINGMILL_ON_CPU
  if constexpr (kHasDotNtt) {
    if (suits_dot_ntt(request.ring)) {
#ifdef RINGMILL_X86_AVX512
      if (has_vnni()) return run(Product<DotNttMethod<true>>(request));
#endif
      return run(Product<DotNttMethod<false>>(request));
    }
  }
#endif
  return run(Product<NttMethod>(request));
}

// Constructs the operation, and returns run(operation).
template <class Run>
uint64_t with_operation(const Request& request, Run run) {
  switch (request.operation) {
    case RingOperation::ntt:
    case RingOperation::intt:
      return has_radix2_ntt(request.ring, NttKind::complete) ? run(Radix2Transform(request))
                                                             : run(BluesteinTransform(request));
    case RingOperation::inverse:
      return run(Inverse(request));
    case RingOperation::almost_inverse:
      return run(AlmostInverse(request));
    case RingOperation::index_product:
    case RingOperation::index_product_form:
      return with_sparse_operation(request, run);
    default:
      break;
  }
  switch (request.method) {
    case Method::schoolbook:
      return run(Product<SchoolbookMethod>(request));
    case Method::karatsuba:
      return run(Product<KaratsubaMethod>(request));
    case Method::sparse:
    case Method::sliding_window:
      return with_sparse_operation(request, run);
    case Method::montgomery:
    case Method::montgomery_interleaved:
      return run(Product<MontgomeryMethod>(request));
    case Method::ntt:
      return with_ntt_operation(request, run);
    case Method::crt:
      return run(Product<CrtMethod>(request));
    default:
      throw std::logic_error("a ring method reached a back end that lacks it");
  }
}

}  // namespace ringmill::ring::inline RINGMILL_TARGET
