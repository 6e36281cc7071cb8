// One call on a ring. It checks that its rows are polynomials, and chooses the engine as well as
// the device. Its arguments make up a request for the wide engine, which it rewrites for the 32-bit
// one where that is to run it.
//
// Only a fault within `execute` zeroes the outputs. So the functions that add arguments and options
// allocate nothing, unless they refuse the call.
#pragma once

#include "api/call/call.hpp"
#include "api/ring_handle.hpp"
#include "ring/general/host/request.hpp"
#include "ring/wide/host/request.hpp"

namespace ringmill {

class RingCall final : public Call {
 public:
  using WideOperation = ring::wide::WideOperation;

  RingCall(const ringmill_ring* handle, WideOperation operation, const ringmill_options* options);

  // Adds the result, whose rows have `polys` polynomials of `ring`, or else of the call's ring. Of
  // that ring's limbs they may lack the last `dropped_limbs`.
  RingCall& output(const ringmill_batch* out, uint64_t polys = 1,
                   const ring::wide::Ring* ring = nullptr, int dropped_limbs = 0);
  RingCall& prepared_output(const ringmill_batch* out);
  RingCall& integers_output(const ringmill_batch* out);
  RingCall& verdicts(const ringmill_batch* ok);

  // Each adds the next operand. They must come in the order that WideOperation gives.
  RingCall& input(const char* name, const ringmill_batch* batch, uint64_t polys = 1);
  RingCall& positions(const char* name, const ringmill_sparse* sparse);
  RingCall& integers(const ringmill_batch* batch);

  // Sets the method of a product of single polynomials, once its operands have been added.
  RingCall& method(const ringmill_method* method);
  RingCall& inverse_method(const char* name);

  // Sets the form of ntt, intt or pointwise. Throws if the ring has no such transform.
  RingCall& transform(const ringmill_transform* transform);

  // Sets what `sample` draws. A null seed stands for one from the system.
  RingCall& distribution(const ringmill_distribution* distribution, const uint8_t* seed);

  ring::wide::Request request;

 private:
  void check_contents() override;
  uint64_t run() override;
  [[noreturn]] void explain(uint64_t item) const override;

  Column next_column() const { return static_cast<Column>(op::ring::kFirstOperand + inputs_); }
  Rows& add_rows(Column column, const char* name, const ringmill_batch* batch);
  uint8_t integer_width(Column column, uint64_t integers) const;
  ring::wide::Format format_of(Column column, const ringmill_batch& batch, uint64_t integers) const;
  int integer_words(Column column) const;
  void check_prepared(Column column, uint64_t polys) const;

  std::optional<ring::RingOperation> narrow_operation(int device) const;
  ring::Request narrow_request(ring::RingOperation operation, int device) const;
  int pick_device();
  uint64_t run_narrow(ring::Request narrow);

  const ringmill_ring& handle_;
  const ring::wide::Ring& ring_;
  int inputs_ = 0;
  std::optional<ring::Method> method_;  // none for `matmul` itself, and for other operations
  int window_ = ring::kDefaultWindow;
  bool by_almost_inverse_ = false;
  uint64_t root_order_ = 0;  // zero unless the call has a transform
  const uint64_t* callers_roots_ = nullptr;
  std::vector<uint64_t> given_roots_;  // those, reduced and checked
  uint64_t given_root_ = 0;            // takes the place of given_roots_ for one modulus
  const uint8_t* seed_ = nullptr;
};

// The bytes in a result of ringmill_ring_prepare.
uint64_t prepared_size(const ring::wide::Ring& ring);

}  // namespace ringmill
