// From a request to the operation that serves it, for the methods that all back ends share.
#pragma once

#include "ring/methods/crt.hpp"
#include "ring/methods/inverse.hpp"
#include "ring/methods/karatsuba.hpp"
#include "ring/methods/montgomery.hpp"
#include "ring/methods/pointwise.hpp"
#include "ring/methods/product.hpp"
#include "ring/methods/schoolbook.hpp"
#include "ring/methods/sparse.hpp"
#include "ring/methods/transform.hpp"

namespace ringmill::RINGMILL_TARGET::rings {

// Returns run(operation).
template <class Run>
uint64_t with_operation(const Request& request, Run run) {
  switch (request.operation) {
    case Operation::pointwise:
      return run(Product<Pointwise>(request));
    case Operation::ntt:
    case Operation::intt:
      return has_network(request.ring, Depth::points) ? run(NetworkTransform(request))
                                                      : run(ChirpTransform(request));
    case Operation::inverse:
      return run(Inverse(request));
    default:
      break;
  }
  switch (request.method) {
    case Method::schoolbook:
      return run(Product<Schoolbook>(request));
    case Method::karatsuba:
      return run(Product<Karatsuba>(request));
    case Method::sparse:
      return run(Product<Sparse<Singles>>(request));
    case Method::sliding_window:
      return run(Product<Sparse<Pairs>>(request));
    case Method::montgomery:
    case Method::montgomery_interleaved:
      return run(Product<Montgomery>(request));
    case Method::ntt:
      return run(Product<Ntt>(request));
    case Method::crt:
      return run(Product<Crt>(request));
    default:
      throw std::logic_error("a ring method reached a back end that lacks it");
  }
}

}  // namespace ringmill::RINGMILL_TARGET::rings
