// The part of RingCall that takes the rows of its arguments.
#include "api/call/boundary.hpp"
#include "api/call/ring_call.hpp"

namespace ringmill {

using namespace ring::wide;

namespace {

uint8_t word_size(const Ring& ring) { return ring.is_narrow ? 4 : 8; }

bool is_aligned(const Rows& rows, uint64_t unit) {
  return (reinterpret_cast<uintptr_t>(rows.data) | rows.stride) % unit == 0;
}

}  // namespace

uint64_t prepared_size(const Ring& ring) {
  return uint64_t{word_size(ring)} * product_limbs(ring, kMaxColumns) *
         round_up(product_length(ring), 32);
}

Rows& RingCall::add_rows(Column column, const char* name, const ringmill_batch* batch) {
  const WideOperation operation = request.operation;
  const bool has_several_operands = operation <= WideOperation::pointwise ||
                                    operation == WideOperation::matmul ||
                                    operation == WideOperation::product_form;
  Rows& rows = add(column, name, batch, require_sized(batch, name).row_size, Secrecy::secret,
                   has_several_operands && column != op::ring::kResult);
  if (rows.ragged()) fail(Fault::input, name, ": polynomials take no offsets or lengths");
  if ((batch->flags & RINGMILL_PREPARED) != 0 && column != op::ring::kResult &&
      (operation != WideOperation::matmul || inputs_ >= 2)) {
    fail(Fault::input, name, ": a prepared operand can only be a factor in multiply or matmul");
  }
  return rows;
}

// The bytes in each of a row's integers. Throws unless it has this many.
uint8_t RingCall::integer_width(Column column, uint64_t integers) const {
  const Rows& rows = batch_.job.columns[column];
  const uint64_t width = rows.width / integers;
  if (rows.width % integers != 0 || width > 8 || !std::has_single_bit(width)) {
    fail(Fault::input, name(column), ": got rows of ", rows.width, " bytes, expected ", integers,
         " integers of 1, 2, 4 or 8");
  }
  if (!is_aligned(rows, width)) fail(Fault::input, name(column), ": its integers are not aligned");
  return static_cast<uint8_t>(width);
}

Format RingCall::format_of(Column column, const ringmill_batch& batch, uint64_t integers) const {
  const Format format = {.width = integer_width(column, integers),
                         .is_signed = (batch.flags & RINGMILL_SIGNED) != 0,
                         .is_boolean = (batch.flags & RINGMILL_BOOLEAN) != 0};
  if (format.is_boolean && (format.width != 1 || format.is_signed))
    fail(Fault::input, name(column), ": RINGMILL_BOOLEAN is for unsigned integers of one byte");
  return format;
}

// The 64-bit words in each of a row's n long integers.
int RingCall::integer_words(Column column) const {
  constexpr uint64_t kMaxWords = 1 << 12;
  const Rows& rows = batch_.job.columns[column];
  const uint64_t unit = sizeof(uint64_t) * ring_.n, words = rows.width / unit;
  if (rows.width % unit != 0 || words < 1 || words > kMaxWords) {
    fail(Fault::input, name(column), ": got rows of ", rows.width, " bytes, expected ", ring_.n,
         " integers of 1 to ", kMaxWords, " words of 8");
  }
  if (!is_aligned(rows, 8)) fail(Fault::input, name(column), ": its integers are not aligned");
  return static_cast<int>(words);
}

void RingCall::check_prepared(Column column, uint64_t polys) const {
  const Rows& rows = batch_.job.columns[column];
  if (rows.width != polys * prepared_size(ring_)) {
    fail(Fault::input, name(column), ": got rows of ", rows.width, " bytes, expected ", polys,
         " prepared polynomials of ", prepared_size(ring_));
  }
  if (!is_aligned(rows, word_size(ring_))) fail(Fault::input, name(column), ": it is not aligned");
}

RingCall& RingCall::output(const ringmill_batch* out, uint64_t polys, const Ring* ring,
                           int dropped_limbs) {
  const Ring& of = ring != nullptr ? *ring : ring_;
  add_rows(op::ring::kResult, "out", out);
  const uint8_t width = integer_width(op::ring::kResult, polys * (of.limbs - dropped_limbs) * of.n);
  const bool is_centred = request.operation == WideOperation::centre;
  const bool keeps_sign_bit = !is_centred && (out->flags & RINGMILL_SIGNED) != 0;
  const int bits = 8 * width - keeps_sign_bit;
  if (width == 1 || (bits < 64 && of.largest_residue >> bits != 0)) {
    fail(Fault::input, "out: got ", keeps_sign_bit ? "signed " : "", "integers of ", 8 * width,
         " bits, expected at least 16, and enough for q = ", modulus_text(of.largest_residue + 1));
  }
  request.output = {.width = width, .is_signed = is_centred};
  return *this;
}

RingCall& RingCall::prepared_output(const ringmill_batch* out) {
  add_rows(op::ring::kResult, "out", out);
  check_prepared(op::ring::kResult, 1);
  request.prepared_limbs = product_limbs(ring_, kMaxColumns);
  return *this;
}

RingCall& RingCall::integers_output(const ringmill_batch* out) {
  add_rows(op::ring::kResult, "out", out);
  request.words = integer_words(op::ring::kResult);
  if (const int needed = ring::wide::integer_words(ring_); request.words < needed)
    fail(Fault::input, "out: got integers of ", request.words, " words, and q needs ", needed);
  return *this;
}

RingCall& RingCall::verdicts(const ringmill_batch* ok) {
  if (ok == nullptr) return *this;
  const Rows& rows = add(kVerdicts, "ok", ok, 1, Secrecy::public_data);
  if (rows.ragged() || rows.width != 1) fail(Fault::input, "ok: expected one byte for each item");
  return *this;
}

RingCall& RingCall::input(const char* name, const ringmill_batch* batch, uint64_t polys) {
  const Column column = next_column();
  add_rows(column, name, batch);
  Request::Input& input = request.inputs[inputs_++];
  if ((batch->flags & RINGMILL_PREPARED) != 0) {
    check_prepared(column, polys);
    input = {.format = {.width = word_size(ring_), .is_reduced = true, .is_prepared = true},
             .prepared_limbs = product_limbs(ring_, kMaxColumns)};
    return *this;
  }
  input.format = format_of(column, *batch, polys * ring_.limbs * ring_.n);
  return *this;
}

RingCall& RingCall::positions(const char* name, const ringmill_sparse* sparse) {
  constexpr uint64_t kMaxPositions = ring::kMaxLength;
  const ringmill_sparse given = require_sized(sparse, name);
  const Rows& rows = add_rows(next_column(), name, given.positions);
  const uint64_t count = rows.width / sizeof(uint32_t);
  if (rows.width % sizeof(uint32_t) != 0 || !is_aligned(rows, sizeof(uint32_t)))
    fail(Fault::input, name, ": its positions must be aligned integers of 4 bytes");
  if (count > kMaxPositions)
    fail(Fault::input, name, ": got ", count, " positions, expected at most ", kMaxPositions);
  if (given.plus_count > count)
    fail(Fault::input, name, ": plus_count is ", given.plus_count, ", and a row has ", count);
  request.products = Products::positions;
  request.inputs[inputs_++] = {.format = {.width = sizeof(uint32_t)},
                               .plus_count = static_cast<int>(given.plus_count),
                               .minus_count = static_cast<int>(count - given.plus_count)};
  return *this;
}

RingCall& RingCall::integers(const ringmill_batch* batch) {
  const Column column = next_column();
  const bool is_long = add_rows(column, "integers", batch).width > sizeof(uint64_t) * ring_.n;
  if (is_long) request.words = integer_words(column);
  request.inputs[inputs_++].format =
      format_of(column, *batch, uint64_t{1} * ring_.n * request.words);
  return *this;
}

}  // namespace ringmill
