// A Request describes one operation of the wide engine on a batch. The API builds it, and `run`
// passes it to a back end.
#pragma once

#include "base/target.hpp"
#include "batch/batch.hpp"
#include "ring/general/host/columns.hpp"
#include "ring/wide/host/ntt_plan.hpp"
#include "ring/wide/host/sampler_plan.hpp"

namespace ringmill::ring::wide {

// Operand i is in the column op::ring::kFirstOperand + i, and the result goes to op::ring::kResult.
// A row holds a polynomial's limbs end to end, and a matrix's polynomials row by row.
enum class WideOperation {
  add,           // operands a, b
  subtract,      // a, b
  pointwise,     // a, b, in the NTT domain
  negate,        // a
  scale,         // a
  centre,        // a
  automorphism,  // a
  ntt,           // a
  intt,          // a
  prepare,       // a
  matmul,  // a matrix, a vector, and maybe a vector to add; `multiply` is one row by one column
  product_form,   // f1, f2, f3, a
  inverse,        // a; also writes kVerdicts, if the job has that column
  sample,         // none; the job's seed is the key of the stream
  rescale,        // a
  extend,         // a
  from_integers,  // n integers of `words` 64-bit words each
  to_integers,    // a; the result is such integers
};

// How `matmul` and `product_form` multiply. With `positions`, the first operand or each factor is a
// list of them.
enum class Products { ntt, schoolbook, positions };

struct Request {
  struct Input {
    Format format;
    int plus_count = 0, minus_count = 0;  // of a list of positions
    int prepared_limbs = 0;               // in each of a prepared operand's polynomials
  };

  const Ring& ring;
  WideOperation operation;
  Machine machine = {.device = kCpu, .has_ifma = false};
  Input inputs[4] = {};
  Format output = {};

  Products products = Products::ntt;
  uint64_t bound = 0;  // if not zero, of the centred coefficients of the first operand or factors
  int rows = 1, columns = 1;
  int prepared_limbs = 0;  // what `prepare` gives

  // For ntt, intt and pointwise. `layers` is -1 for a complete transform.
  // NOLINTNEXTLINE(readability-redundant-member-init): so that a designated list may leave it out
  std::span<const uint64_t> roots = std::span<const uint64_t>();
  int layers = -1;
  bool natural_order = true;

  // NOLINTNEXTLINE(readability-redundant-member-init): as above
  std::span<const uint64_t> scalars = std::span<const uint64_t>();  // of `scale`, for each limb
  uint32_t inverse_exponent = 0;  // of an automorphism: 1 / k modulo root_order()
  bool by_divsteps = false;       // for `inverse`; otherwise by the transform
  const Ring* other = nullptr;    // what `extend` goes to
  int words = 1;
  Distribution distribution = {};
  uint64_t first_sample = 0;  // the index in its stream of the batch's first item
};

// A rough time for one item on one core.
double cost_ns(const Request& request);

// Whether an item's time grows as n^2, so that it must be possible to interrupt it.
bool is_quadratic(const Request& request);

// Runs the request on a batch, which must not be empty. Returns the index of the first item that
// breaks its bound, has a position out of range or has no inverse, or kNoItem.
uint64_t run(Request request, Target target, Batch& batch);

uint64_t run_with_cuda(const Request& request, const Batch& batch);

}  // namespace ringmill::ring::wide

namespace ringmill {
// The CPU back end, compiled once for each target.
RINGMILL_FOR_TARGETS(uint64_t run_wide_ring(const ring::wide::Request& request, const Batch& batch))
}  // namespace ringmill
