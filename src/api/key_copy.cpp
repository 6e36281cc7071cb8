#include "api/key_copy.hpp"

#include <pthread.h>

#include <utility>

#include "base/limits.hpp"

namespace ringmill {
namespace {

std::atomic<uint64_t> generation{1};
[[maybe_unused]] const int count_forks = pthread_atfork(nullptr, nullptr, [] { ++generation; });

struct Budget {
  std::atomic<uint64_t> size{0};  // zero until it is first needed, since asking a GPU is slow
  std::atomic<uint64_t> used{0};
};
constinit Budget host_budget, gpu_budgets[gpu::kMaxDevices];

std::atomic<int> early_expansions{0};

}  // namespace

uint64_t process_generation() { return generation; }

std::optional<BudgetShare> BudgetShare::take(int device, uint64_t size) {
  Budget& budget = device == kCpu ? host_budget : gpu_budgets[device];
  if (budget.size == 0)
    budget.size = device == kCpu ? available_memory() / 8 : gpu::properties(device).memory / 4;
  uint64_t used = budget.used;
  do {
    if (used + size > budget.size) return std::nullopt;
  } while (!budget.used.compare_exchange_weak(used, used + size));
  BudgetShare share;
  share.used_ = &budget.used, share.size_ = size;
  return share;
}

BudgetShare::BudgetShare(BudgetShare&& other) noexcept
    : used_(std::exchange(other.used_, nullptr)), size_(other.size_) {}

BudgetShare::~BudgetShare() {
  if (used_ != nullptr) *used_ -= size_;
}

bool EarlyExpansion::request() {
  if (++early_expansions > kMaxKeys || is_granted_.exchange(true)) --early_expansions;
  return is_granted_;
}

void EarlyExpansion::release() {
  if (is_granted_ && is_granted_.exchange(false)) --early_expansions;
}

KeyCopy::KeyCopy(int device, size_t size, BudgetShare share) : share_(std::move(share)) {
  if (device == kCpu) {
    on_host_.emplace(size);
  } else {
    on_gpu_.emplace(gpu::Memory::device, device, size, gpu::Contents::undefined);
  }
}

}  // namespace ringmill
