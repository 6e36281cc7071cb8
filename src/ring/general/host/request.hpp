// A Request describes one ring operation on a batch of polynomials. The API builds it, and `run`
// passes it to a back end.
#pragma once

#include "base/target.hpp"
#include "batch/batch.hpp"
#include "ring/general/host/columns.hpp"
#include "ring/general/host/ring.hpp"
#include "ring/general/methods.hpp"

namespace ringmill::ring {

// Operand i is in the column op::ring::kFirstOperand + i, and the result goes to op::ring::kResult.
// The two dense products come first, so that `operation <= product_form` selects them.
enum class RingOperation {
  multiply,            // operands a, b
  product_form,        // operands f1, f2, f3, a; the result is a (f1 f2 + f3)
  ntt,                 // operand a
  intt,                // operand a, in the NTT domain
  inverse,             // operand a; also writes kVerdicts, if the job has that column
  almost_inverse,      // the same, by O'Rourke's Algorithms 5 and 6
  index_product,       // as `multiply`, where a's rows are lists of positions
  index_product_form,  // as `product_form`, where those of f1, f2 and f3 are
};
constexpr int kMaxInputs = 4;

struct Input {
  IntegerFormat format;
  bool shared = false;  // all items use the same polynomial
  // For a list of 32-bit positions: how many are those of 1, and how many of -1 then follow.
  // The two counts must add up to at most INT_MAX.
  int plus_count = 0, minus_count = 0;
};

// The format of integers of `width` bytes.
IntegerFormat integer_format(const Ring& ring, int width, bool is_signed);

struct Request {
  // The largest absolute value of a centred coefficient in the first operand of a product.
  uint32_t bound() const {
    return inputs[0].format.bound != 0 ? inputs[0].format.bound : static_cast<uint32_t>(ring.q / 2);
  }

  // How many operands are lists of positions. They come first.
  int list_count() const {
    if (operation == RingOperation::index_product_form) return 3;
    return operation == RingOperation::index_product ? 1 : 0;
  }

  // The most positions in one of those lists.
  int longest_list() const {
    int longest = 0;
    for (const Input& input : inputs)
      longest = std::max(longest, input.plus_count + input.minus_count);
    return longest;
  }

  const Ring& ring;
  RingOperation operation;
  Method method = Method::ntt;  // never `automatic` when a back end sees it
  int device = kCpu;            // a GPU's number, or kCpu
  Input inputs[kMaxInputs] = {};
  int output_width = 4;         // bytes in each coefficient of the result: 2, 4 or 8
  int window = kDefaultWindow;  // for `sliding-window`
  uint32_t root = 0;            // for ntt and intt: a root of unity of order root_order()
  bool natural_order = true;    // of the NTT values; otherwise they are bit-reversed
};

// Runs the request on a batch, which must not be empty. Returns the index of the first item that
// breaks its bound, lists a position of n or more, or has no inverse, or kNoItem.
uint64_t run(const Request& request, Target target, const Batch& batch);

// Computes `count` products on the calling thread. The rows of each array lie end to end, on the
// request's device.
void run_dense(const Request& request, Target target, uint32_t* out, const uint32_t* a,
               const uint32_t* b, uint64_t count);

// The CUDA back end. run_with_cufft serves the method `fft`, which takes several kernels, and
// run_with_cuda serves everything else with one.
uint64_t run_with_cuda(const Request& request, const Batch& batch);
uint64_t run_with_cufft(const Request& request, const Batch& batch);

}  // namespace ringmill::ring

namespace ringmill {
// The CPU back end, compiled once for each target.
RINGMILL_FOR_TARGETS(uint64_t run_ring(const ring::Request& request, const Batch& batch))
}  // namespace ringmill
