// The copies that a key table makes of itself, on the CPU and on the emulated GPU.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <thread>
#include <vector>

#include "api/key_table.hpp"
#include "base/limits.hpp"
#include "check.h"
#include "ringmill.h"

using namespace ringmill;

namespace {

using Keys = std::unique_ptr<ringmill_keys>;
constexpr int kGpu = 0;
constexpr Target kTarget = Target::portable;

// `count` public keys of zeros, which are valid.
Keys blank_table(const char* name, uint64_t count) {
  const auto& algorithm = dynamic_cast<const KeyedAlgorithm&>(find_algorithm(name).algorithm);
  const uint32_t size = algorithm.description.public_key_size;
  auto keys = std::make_unique<ringmill_keys>(algorithm, KeyKind::public_key, count, size);
  for (uint64_t i = 0; i < count; ++i) keys->put(i, size);
  return keys;
}

const uint8_t* expand(const Keys& keys, int device, Interrupt interrupt = {}) {
  return keys->try_to_expand(device, kTarget, {1, interrupt});
}

template <class Callback>
Interrupt interrupt_by(Callback& callback) {
  return {[](void* context) -> int { return (*static_cast<Callback*>(context))(); }, &callback};
}

template <class Call>
bool fails_with(Fault fault, Call call) try {
  call();
  return false;
} catch (const Error& error) {
  return error.fault == fault;
}

// Takes all of the GPU's memory, but for less than `grain` bytes.
std::list<gpu::Buffer> fill_gpu(size_t grain) {
  std::list<gpu::Buffer> buffers;
  while (
      !fails_with(Fault::memory, [&] { buffers.emplace_back(gpu::Memory::device, kGpu, grain); })) {
  }
  return buffers;
}

void tables_share_a_quarter_of_the_gpu() {
  const uint64_t quarter = gpu::properties(kGpu).memory / 4;
  const Keys table = blank_table("ML-KEM-512", 5), lone = blank_table("ML-KEM-512", 1);
  const size_t size = 5 * table->algorithm.expanded_size(KeyKind::public_key);
  {
    const auto others = BudgetShare::take(kGpu, quarter - size + 1);
    CHECK(others && expand(table, kGpu) == nullptr);
    CHECK(expand(lone, kGpu) != nullptr && expand(table, kCpu) != nullptr);
  }
  const auto others = BudgetShare::take(kGpu, quarter - size);
  CHECK(others && expand(table, kGpu) != nullptr);
  CHECK(!BudgetShare::take(kGpu, 1));
}

void a_freed_table_gives_back_its_share_of_the_host() {
  Keys first = blank_table("ML-DSA-44", 3);
  const Keys second = blank_table("ML-DSA-44", 3);
  const size_t size = 3 * first->algorithm.expanded_size(KeyKind::public_key);
  const auto others = BudgetShare::take(kCpu, available_memory() / 8 - size);
  CHECK(others && expand(first, kCpu) != nullptr && expand(second, kCpu) == nullptr);
  CHECK(expand(first, kGpu) != nullptr && expand(second, kGpu) != nullptr);  // with no host copy
  first.reset();
  CHECK(expand(second, kCpu) != nullptr);
}

void a_table_that_found_no_memory_waits_before_it_asks_again() {
  const Keys table = blank_table("ML-DSA-87", 40);
  table->on_gpu(kGpu, {});
  table->repays_expansion(40);
  {
    const auto others = fill_gpu(1 << 20);
    CHECK(expand(table, kGpu) == nullptr);
    CHECK(fails_with(Fault::memory, [&] { table->expand(kGpu, kTarget, {}); }));
  }
  for (int call = 2; call <= 16; ++call) {
    table->repays_expansion(40);
    CHECK((expand(table, kGpu) != nullptr) == (call == 16));
  }
}

// The table is long enough to be cut into parts, between which the interrupt is polled.
void an_interrupted_expansion_leaves_nothing_and_can_be_repeated(int device) {
  const Keys table = blank_table("newhope512cpa", device == kCpu ? 600 : 17000);
  if (device != kCpu) table->on_gpu(device, {});
  auto stop = [] { return true; };
  CHECK(fails_with(Fault::interrupted, [&] { expand(table, device, interrupt_by(stop)); }));
  CHECK(expand(table, device) != nullptr);
}

void while_one_call_expands_a_table_the_others_use_its_raw_keys() {
  const Keys table = blank_table("ML-KEM-512", 600);
  int polls = 0;
  auto race = [&] {
    std::thread([&] { CHECK(expand(table, kCpu) == nullptr); }).join();
    CHECK(expand(table, kCpu) == nullptr);
    return ++polls, false;
  };
  const uint8_t* made = expand(table, kCpu, interrupt_by(race));
  CHECK(polls != 0 && made != nullptr && expand(table, kCpu) == made);
}

void a_child_that_is_forked_during_an_expansion_makes_its_own() {
  const Keys table = blank_table("ML-KEM-512", 600);
  int status = -1;
  auto fork_once = [&] {
    if (status != -1) return false;
    const pid_t child = fork();
    if (child == 0) _exit(expand(table, kCpu) == nullptr);
    return waitpid(child, &status, 0) != child;
  };
  CHECK(expand(table, kCpu, interrupt_by(fork_once)) != nullptr && status == 0);
}

void threads_share_one_upload_which_can_be_interrupted() {
  const Keys table = blank_table("ML-DSA-87", 14000);  // more than one piece
  table->put(13999, 2592)[2591] = 7;
  auto stop = [] { return true; };
  CHECK(fails_with(Fault::interrupted, [&] { table->on_gpu(kGpu, interrupt_by(stop)); }));

  std::thread waiter;
  const uint8_t* seen = nullptr;
  auto race = [&] {
    if (waiter.joinable()) return false;
    CHECK(
        fails_with(Fault::device, [&] { table->on_gpu(kGpu, {}); }));  // it cannot wait for itself
    std::thread([&] {
      CHECK(fails_with(Fault::interrupted, [&] { table->on_gpu(kGpu, interrupt_by(stop)); }));
    }).join();
    waiter = std::thread([&] { seen = table->on_gpu(kGpu, {}).data; });
    return false;
  };
  const Rows rows = table->on_gpu(kGpu, interrupt_by(race));
  waiter.join();
  CHECK(seen == rows.data && rows[13999].data[2591] == 7);
}

void only_a_few_unused_keys_keep_their_expanded_form() {
  ringmill_scheme* scheme = nullptr;
  const ringmill_config config = {sizeof config, "cpu", nullptr, 1, 0};
  CHECK(ringmill_scheme_open(&scheme, "ML-KEM-512", &config) == RINGMILL_OK);
  const auto keygen = [&] {
    ringmill_keys *public_key = nullptr, *secret_key = nullptr;
    CHECK(ringmill_keygen(scheme, &public_key, &secret_key, nullptr, 0) == RINGMILL_OK);
    ringmill_keys_free(public_key);
    return Keys(secret_key);
  };
  // A key that keeps the form lends the same bytes to two uses at once.
  const auto keeps_form = [](const Keys& key) {
    bool same = false;
    key->with_expanded(0, kTarget, [&](const uint8_t* outer) {
      key->with_expanded(0, kTarget, [&](const uint8_t* inner) { same = inner == outer; });
    });
    return same;
  };
  std::vector<Keys> keys(EarlyExpansion::kMaxKeys + 10);
  std::ranges::generate(keys, keygen);
  CHECK(std::ranges::count_if(keys, keeps_form) == EarlyExpansion::kMaxKeys);
  keys[0].reset();
  keys[1]->repays_expansion(1);
  CHECK(std::ranges::count_if(keys.begin() + 1, keys.end(), keeps_form) ==
        EarlyExpansion::kMaxKeys + 1);
  ringmill_scheme_close(scheme);
}

}  // namespace

int main() {
  CHECK(gpu::device_count() != 0);
  tables_share_a_quarter_of_the_gpu();
  a_freed_table_gives_back_its_share_of_the_host();
  a_table_that_found_no_memory_waits_before_it_asks_again();
  an_interrupted_expansion_leaves_nothing_and_can_be_repeated(kCpu);
  an_interrupted_expansion_leaves_nothing_and_can_be_repeated(kGpu);
  while_one_call_expands_a_table_the_others_use_its_raw_keys();
  a_child_that_is_forked_during_an_expansion_makes_its_own();
  threads_share_one_upload_which_can_be_interrupted();
  only_a_few_unused_keys_keep_their_expanded_form();
  return report();
}
