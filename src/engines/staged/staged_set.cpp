// The Algorithm that every family of the staged engine shares.
#include "engines/staged/staged_set.hpp"

#include <algorithm>

#include "base/ct.hpp"
#include "base/error.hpp"

namespace ringmill {
namespace {

class StagedAlgorithm final : public KeyedAlgorithm {
 public:
  StagedAlgorithm(const StagedSet& set, StagedBackends backends)
      : KeyedAlgorithm(set.description), set_(set), backends_(backends) {}

  uint64_t run(Target target, Operation operation, const Job& job) const override {
    const std::optional<Job> split = split_expanded_keys(operation, job);
    return backends_.cpu(target).run(set_, operation, split ? *split : job);
  }

  void launch(Operation operation, const Job& job, gpu::LaunchContext context) const override {
    const std::optional<Job> split = split_expanded_keys(operation, job);
    on_gpu().launch(set_, operation, split ? *split : job, context);
  }

  size_t workspace_size(Operation operation, uint64_t count, int /*device*/) const override {
    return on_gpu().workspace_size(set_, operation, count);
  }

  std::string check_key(Target target, KeyKind kind, Row key) const override {
    if (std::string error = size_error(kind, key); !error.empty()) return error;
    const char* message = set_.key(kind).check_message;
    const bool is_seed = kind == KeyKind::secret_key && key.size < description.max_secret_key_size;
    if (message == nullptr || is_seed) return "";
    uint8_t verdict = 0;
    Job job;
    job.count = 1;
    job.columns[kKeys] = Rows::dense(key.data, key.size);
    job.columns[kVerdicts] = Rows::dense(&verdict, 1);
    return run(target, expand_operation(kind), job) == kNoItem ? "" : message;
  }

  void public_key_of(uint8_t* public_key, Row secret_key, const uint8_t* expanded) const override {
    if (set_.public_key_offset == 0) {
      fail(Fault::input, "secret_key: in ", description.name,
           " it does not determine the public key; keep the one from keygen");
    }
    std::memcpy(public_key, expanded + set_.public_key_offset, description.public_key_size);
    ct::declassify(public_key, description.public_key_size);        // it is the public key
    if (secret_key.size < description.max_secret_key_size) return;  // a seed gives a valid one
    const std::string message =
        check_key(choose_target(), KeyKind::public_key, {public_key, description.public_key_size});
    if (!message.empty()) fail(Fault::input, "secret_key: in its public key, ", message);
  }

  size_t expanded_size(KeyKind kind) const override { return set_.key(kind).expanded.total(); }

  size_t multiples_size() const override { return set_.curve ? set_.curve->multiples_size : 0; }

  void write_multiples(Target target, uint8_t* multiples, Row public_key) const override {
    set_.curve->write_multiples(target, multiples, public_key);
  }

  void prepare(Target /*target*/, int device) const override {
    if (set_.curve != nullptr) set_.curve->prepare(device);
  }

  bool has_expand_operations() const override { return true; }

  bool shares_expanded_keys() const override { return true; }

  // Reading a matrix from memory costs far less than sampling it, so even large tables gain.
  size_t largest_expanded_table() const override { return SIZE_MAX; }

  const char* retry_limit_message(Operation /*operation*/) const override {
    return "every attempt was rejected";
  }

  double cost_ns(Operation operation, uint64_t message_size) const override {
    const OperationInfo& info = operation_info(operation);
    const double ns_per_byte = info.is_hpke ? 0.5 : 1.5;
    const bool uses_secret_key = info.key_kind == KeyKind::secret_key && !info.is_internal;
    return ns_per_byte * static_cast<double>(message_size) +
           (uses_secret_key ? set_.secret_key_cost_ns : set_.other_cost_ns);
  }

  bool writes_only_failures() const override { return true; }

  // A large batch is cut into at least four chunks, so that kernels on the other streams fill the
  // gaps between one stream's stages.
  uint64_t largest_chunk(uint64_t count) const override {
    return std::clamp<uint64_t>(4 * ceil_div(count, 16), 1 << 12, 1 << 17);
  }

 private:
  // A program writes the two parts of an expanded key as two outputs. If the job writes expanded
  // keys, this returns it with a column for each part.
  std::optional<Job> split_expanded_keys(Operation operation, const Job& job) const {
    const Rows& whole = job.columns[op::expand::kExpanded];
    if (!operation_info(operation).is_internal || !whole.present) return std::nullopt;
    const ExpandedKeySize& size = set_.key(operation_info(operation).key_kind).expanded;
    std::optional<Job> split = job;
    split->columns[op::expand::kKey].width = size.bytes;
    Rows& matrix = split->columns[op::expand::kMatrix] = whole;
    matrix.data += size.matrix_offset(), matrix.width = size.matrix;
    return split;
  }

  const StagedGpuBackend& on_gpu() const {
    if (backends_.gpu == nullptr) fail(Fault::device, gpu::unavailable_reason());
    return *backends_.gpu;
  }

  const StagedSet& set_;
  const StagedBackends backends_;
};

}  // namespace

std::unique_ptr<const Algorithm> make_staged_algorithm(const StagedSet& set,
                                                       StagedBackends backends) {
  return std::make_unique<StagedAlgorithm>(set, backends);
}

}  // namespace ringmill
