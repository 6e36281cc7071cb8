// The calls of the section "Rings" of ringmill.h that compute. ring_handle.cpp has the others.
#include <numeric>

#include "api/call/boundary.hpp"
#include "api/call/ring_call.hpp"

using namespace ringmill;
using ring::wide::WideOperation;

namespace {

void transform_by_root(const ringmill_ring* ring, WideOperation operation,
                       const ringmill_batch* out, const ringmill_batch* a, uint64_t root,
                       ringmill_order order, const ringmill_options* options) {
  RingCall call(ring, operation, options);
  if (root != 0 && ring->wide.limbs != 1)
    fail(Fault::input, "root: an RNS needs one for each prime, which ringmill_transform takes");
  const ringmill_transform form = {sizeof form, root != 0 ? &root : nullptr, order, 0};
  call.output(out).input("a", a).transform(&form).execute();
}

}  // namespace

ringmill_status ringmill_ring_add(const ringmill_ring* ring, const ringmill_batch* out,
                                  const ringmill_batch* a, const ringmill_batch* b,
                                  const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::add, options).output(out).input("a", a).input("b", b).execute();
  });
}

ringmill_status ringmill_ring_subtract(const ringmill_ring* ring, const ringmill_batch* out,
                                       const ringmill_batch* a, const ringmill_batch* b,
                                       const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::subtract, options)
        .output(out)
        .input("a", a)
        .input("b", b)
        .execute();
  });
}

ringmill_status ringmill_ring_negate(const ringmill_ring* ring, const ringmill_batch* out,
                                     const ringmill_batch* a, const ringmill_options* options) {
  return guard(
      [&] { RingCall(ring, WideOperation::negate, options).output(out).input("a", a).execute(); });
}

ringmill_status ringmill_ring_scale(const ringmill_ring* ring, const ringmill_batch* out,
                                    const ringmill_batch* a, const uint64_t* k,
                                    const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::scale, options);
    call.request.scalars = {&require(k, "k"), ring->wide.moduli.size()};
    call.output(out).input("a", a).execute();
  });
}

ringmill_status ringmill_ring_centre(const ringmill_ring* ring, const ringmill_batch* out,
                                     const ringmill_batch* a, const ringmill_options* options) {
  return guard(
      [&] { RingCall(ring, WideOperation::centre, options).output(out).input("a", a).execute(); });
}

ringmill_status ringmill_ring_automorphism(const ringmill_ring* ring, const ringmill_batch* out,
                                           const ringmill_batch* a, uint64_t k,
                                           const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::automorphism, options);
    const uint64_t order = ring->wide.root_order();
    if (std::gcd(k, order) != 1) {
      fail(Fault::input, "k: x -> x^", k, " is not an automorphism: k must be ",
           ring->wide.negacyclic ? "odd, and " : "", "coprime to n = ", ring->wide.n);
    }
    call.request.inverse_exponent = static_cast<uint32_t>(ring::inverse_mod(k, order));
    call.output(out).input("a", a).execute();
  });
}

ringmill_status ringmill_ring_multiply(const ringmill_ring* ring, const ringmill_batch* out,
                                       const ringmill_batch* a, const ringmill_batch* b,
                                       const ringmill_method* method,
                                       const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::matmul, options)
        .output(out)
        .input("a", a)
        .input("b", b)
        .method(method)
        .execute();
  });
}

ringmill_status ringmill_ring_prepared_size(size_t* size, const ringmill_ring* ring) {
  return guard([&] { require(size, "size") = prepared_size(require(ring, "ring").wide); });
}

ringmill_status ringmill_ring_prepare(const ringmill_ring* ring, const ringmill_batch* out,
                                      const ringmill_batch* a, const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::prepare, options).prepared_output(out).input("a", a).execute();
  });
}

ringmill_status ringmill_ring_matmul(const ringmill_ring* ring, const ringmill_batch* out,
                                     const ringmill_batch* matrix, const ringmill_batch* vector,
                                     const ringmill_batch* add, uint64_t rows, uint64_t columns,
                                     const ringmill_options* options) {
  return guard([&] {
    using ring::wide::kMaxColumns, ring::wide::kMaxItemLimbs;
    RingCall call(ring, WideOperation::matmul, options);
    if (columns < 1 || columns > kMaxColumns)
      fail(Fault::input, "matrix: got ", columns, " columns, expected 1 to ", kMaxColumns);
    const uint64_t most = kMaxItemLimbs / (columns * ring->wide.limbs);
    if (rows < 1 || rows > most)
      fail(Fault::input, "matrix: got ", rows, " rows, expected 1 to ", most);
    call.request.rows = static_cast<int>(rows), call.request.columns = static_cast<int>(columns);
    call.output(out, rows).input("matrix", matrix, rows * columns).input("vector", vector, columns);
    if (add != nullptr) call.input("add", add, rows);
    call.execute();
  });
}

ringmill_status ringmill_ring_multiply_product_form(
    const ringmill_ring* ring, const ringmill_batch* out, const ringmill_batch* a,
    const ringmill_batch* f1, const ringmill_batch* f2, const ringmill_batch* f3,
    const ringmill_method* method, const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::product_form, options);
    call.output(out).input("f1", f1).input("f2", f2).input("f3", f3);
    call.input("a", a).method(method).execute();
  });
}

ringmill_status ringmill_ring_multiply_sparse(const ringmill_ring* ring, const ringmill_batch* out,
                                              const ringmill_sparse* a, const ringmill_batch* b,
                                              const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::matmul, options);
    call.output(out).positions("a", a).input("b", b);
    if (call.request.inputs[1].format.is_prepared)
      fail(Fault::input, "b: a list of positions cannot multiply a prepared operand");
    call.execute();
  });
}

ringmill_status ringmill_ring_multiply_sparse_product_form(
    const ringmill_ring* ring, const ringmill_batch* out, const ringmill_batch* a,
    const ringmill_sparse* f1, const ringmill_sparse* f2, const ringmill_sparse* f3,
    const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::product_form, options);
    call.output(out).positions("f1", f1).positions("f2", f2).positions("f3", f3);
    call.input("a", a).execute();
  });
}

ringmill_status ringmill_ring_pointwise(const ringmill_ring* ring, const ringmill_batch* out,
                                        const ringmill_batch* a, const ringmill_batch* b,
                                        const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::pointwise, options)
        .output(out)
        .input("a", a)
        .input("b", b)
        .execute();
  });
}

ringmill_status ringmill_ring_ntt(const ringmill_ring* ring, const ringmill_batch* out,
                                  const ringmill_batch* a, uint64_t root, ringmill_order order,
                                  const ringmill_options* options) {
  return guard([&] { transform_by_root(ring, WideOperation::ntt, out, a, root, order, options); });
}

ringmill_status ringmill_ring_intt(const ringmill_ring* ring, const ringmill_batch* out,
                                   const ringmill_batch* a, uint64_t root, ringmill_order order,
                                   const ringmill_options* options) {
  return guard([&] { transform_by_root(ring, WideOperation::intt, out, a, root, order, options); });
}

ringmill_status ringmill_ring_ntt_with(const ringmill_ring* ring, const ringmill_batch* out,
                                       const ringmill_batch* a, const ringmill_transform* transform,
                                       const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::ntt, options)
        .output(out)
        .input("a", a)
        .transform(transform)
        .execute();
  });
}

ringmill_status ringmill_ring_intt_with(const ringmill_ring* ring, const ringmill_batch* out,
                                        const ringmill_batch* a,
                                        const ringmill_transform* transform,
                                        const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::intt, options)
        .output(out)
        .input("a", a)
        .transform(transform)
        .execute();
  });
}

ringmill_status ringmill_ring_pointwise_with(const ringmill_ring* ring, const ringmill_batch* out,
                                             const ringmill_batch* a, const ringmill_batch* b,
                                             const ringmill_transform* transform,
                                             const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::pointwise, options)
        .output(out)
        .input("a", a)
        .input("b", b)
        .transform(transform)
        .execute();
  });
}

ringmill_status ringmill_ring_inverse(const ringmill_ring* ring, const ringmill_batch* out,
                                      const ringmill_batch* ok, const ringmill_batch* a,
                                      const ringmill_options* options) {
  return ringmill_ring_inverse_with(ring, out, ok, a, nullptr, options);
}

ringmill_status ringmill_ring_inverse_with(const ringmill_ring* ring, const ringmill_batch* out,
                                           const ringmill_batch* ok, const ringmill_batch* a,
                                           const char* method, const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::inverse, options);
    call.output(out).inverse_method(method).input("a", a).verdicts(ok).execute();
  });
}

ringmill_status ringmill_ring_sample(const ringmill_ring* ring, const ringmill_batch* out,
                                     const ringmill_distribution* distribution, const uint8_t* seed,
                                     uint64_t first, const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::sample, options);
    if (first > RINGMILL_MAX_COUNT)
      fail(Fault::input, "first: got ", first, ", expected at most ", RINGMILL_MAX_COUNT);
    call.request.first_sample = first;
    call.output(out).distribution(distribution, seed).execute();
  });
}

ringmill_status ringmill_ring_rescale(const ringmill_ring* ring, const ringmill_batch* out,
                                      const ringmill_batch* a, const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::rescale, options);
    if (ring->wide.limbs < 2)
      fail(Fault::input, "rescale: it needs a ring over two or more primes");
    call.output(out, 1, nullptr, /*dropped_limbs=*/1).input("a", a).execute();
  });
}

ringmill_status ringmill_ring_extend(const ringmill_ring* ring, const ringmill_batch* out,
                                     const ringmill_batch* a, const ringmill_ring* other,
                                     const ringmill_options* options) {
  return guard([&] {
    RingCall call(ring, WideOperation::extend, options);
    const ring::wide::Ring* to = call.request.other = &require(other, "other").wide;
    if (to->n != ring->wide.n)
      fail(Fault::input, "other: got a ring with n = ", to->n, ", expected ", ring->wide.n);
    call.output(out, 1, to).input("a", a).execute();
  });
}

ringmill_status ringmill_ring_from_integers(const ringmill_ring* ring, const ringmill_batch* out,
                                            const ringmill_batch* integers,
                                            const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::from_integers, options).output(out).integers(integers).execute();
  });
}

ringmill_status ringmill_ring_to_integers(const ringmill_ring* ring, const ringmill_batch* out,
                                          const ringmill_batch* a,
                                          const ringmill_options* options) {
  return guard([&] {
    RingCall(ring, WideOperation::to_integers, options)
        .integers_output(out)
        .input("a", a)
        .execute();
  });
}
