// The stages that every program shares, and the members of Stages that queue them. This file has
// definitions, so only cpu/run.cpp and cuda/launch.cu include it.
#pragma once

#include "engines/staged/stages.hpp"
#include "symmetric/salsa20.hpp"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace ringmill::staged::inline RINGMILL_TARGET {

// The job for a stage that only reads it. Results lie somewhere else in each call, and a GPU's
// graph must be updated for each stage whose arguments have changed.
inline Job without_outputs(const Job& job) {
  Job inputs = job;
  for (int c = kOutput; c < kColumns; ++c) inputs.columns[c].data = nullptr;
  return inputs;
}

// The first stage. It clears each item's failure flag, and looks up its row in a key table. An
// index outside the table fails its item, and so do the items that only fill up a GPU's last warp.
struct InitItems {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    bool exists = item < job.count;
    if (numbers != nullptr) {
      const uint64_t number = exists ? job.key_number(item) : 0;
      exists = exists && number < job.table_size;
      numbers[item] = exists ? number : 0;
    }
    failed.word(item) = !exists;
  }

  Job job;
  RowSpan failed;
  uint32_t* numbers;
};

// Copies each row of a column that has `size` bytes, or `seed_size`, to the end of a row of `size`.
// Any other item gets zeros, so that it cannot go on with the secrets of an earlier sub-batch.
struct CopyInput {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    const Row row = item >= job.count ? Row{nullptr, kBadSize}
                    : column == kKeys ? job.key(item)
                                      : job.columns[column][item];
    const bool fits = row.size == size || row.size == seed_size;
    fits ? CopyGroup::copy(to[item] + size - row.size, row.data, row.size)
         : CopyGroup::zero(to[item], size);
    if (!CopyGroup::is_leader()) return;
    if (is_seed.present()) is_seed.word(item) = fits && row.size != size;
    fail_if(!fits, failed, item);
  }

  Footprint footprint() const { return {.writes = {{to, size}, Footprint::words(is_seed)}}; }

  Job job;
  Column column;
  RowSpan to, is_seed, failed;
  uint32_t size, seed_size;
};

// Writes the input that Stages::fill_random hashes.
struct WriteSeedAndIndex {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    Subwarp<1>::copy(to[item], reinterpret_cast<const uint8_t*>(seed), sizeof(Seed));
    *reinterpret_cast<uint64_t*>(to[item] + sizeof(Seed)) = indices[item];
  }

  Footprint footprint() const { return {.writes = {{to, sizeof(Seed) + sizeof(uint64_t)}}}; }

  const Seed* seed;
  BatchIndices indices;
  RowSpan to;
};

struct CopyRows {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    CopyGroup::copy(to[item], from.rows[item], from.size);
  }

  Footprint footprint() const { return {.reads = {from}, .writes = {{to, from.size}}}; }

  RowSpan to;
  RowSlice from;
};

struct ReplaceUnlessEqual {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    const ct::Mask same = CopyGroup::equal(a.rows[item], b[item], a.size);
    auto* words = reinterpret_cast<uint32_t*>(value.rows[item]);
    const auto* fallback_words = reinterpret_cast<const uint32_t*>(fallback[item]);
    CopyGroup::each(value.size / 4,
                    [=](int i) { words[i] = ct::select(same, words[i], fallback_words[i]); });
  }

  RowSlice value;
  RowSpan fallback;
  RowSlice a;
  RowSpan b;
};

struct RequireEqual {
  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    // The verdict is the caller's to know.
    const bool same = ct::declassify(CopyGroup::equal(a.rows[item], b[item], a.size));
    fail_if(!same && CopyGroup::is_leader(), failed, item);
  }

  RowSlice a;
  RowSpan b, failed;
};

// The last stage. It copies the outputs to the caller's columns, unless they were made there, and
// gives the verdict. A failed item gets zeros.
template <int Threads>
struct WriteOutputs {
  using Group = Subwarp<Threads>;

  // A failed item's shared secret is Salsa20's stream under the job's seed, with the item's index
  // as the nonce. A caller who overlooks the verdict then has a key that nobody else knows.
  RINGMILL_KERNEL_FN void write_random_secret(uint8_t* row, uint32_t size, uint32_t item) const {
    Group::each(ceil_div(size, 4U * salsa20::kWords), [&](int number) {
      uint32_t block[salsa20::kWords];
      salsa20::block<uint32_t>(block, seed->words, job.first + item, number);
      const uint32_t first = number * sizeof block;
      RINGMILL_UNROLL
      for (uint32_t i = 0; i < sizeof block; ++i) {
        if (first + i < size) row[first + i] = static_cast<uint8_t>(block[i / 4] >> 8 * (i % 4));
      }
    });
  }

  RINGMILL_KERNEL_FN void operator()(uint32_t item) const {
    if (item >= job.count) return;
    const bool ok = failed.word(item) == 0;
    const auto write_output = [&](Column column, const RowSpan& from) {
      const Rows& rows = job.columns[column];
      if (!rows.present || outputs.are_written) return;
      uint8_t* row = rows.data + item * rows.stride;
      if (!ok && column == shared_secret) return write_random_secret(row, rows.width, item);
      if (!ok) return Group::zero(row, rows.width);
      if (row != from[item]) Group::copy(row, from[item], rows.width);
    };
    write_output(kOutput, outputs.first);
    write_output(kSecondOutput, outputs.second);
    if (!Group::is_leader()) return;
    job.set_verdict(item, ok);
    // An item cannot be the first to fail if the one before it has failed.
    if (!ok && (item == 0 || failed.word(item - 1) == 0))
      Group::atomic_min(first_failed, first + item);
  }

  Job job;
  Outputs outputs;
  RowSpan failed;
  uint64_t first, *first_failed;
  Column shared_secret;  // the output column that holds one, or kNoColumn
  const Seed* seed;
};

Stages::Stages(const StagedSet& set, Operation operation, const Job& job, const SubBatch& sub_batch,
               Executor executor)
    : job(job),
      set_(set),
      operation_(operation),
      sub_batch_(sub_batch),
      executor_(executor),
      count_(sub_batch.count) {
  failed = public_rows(sizeof(uint32_t)).rows;
  if (job.expanded_keys != nullptr && job.is_table(kKeys))
    key_numbers_ = reinterpret_cast<uint32_t*>(public_rows(sizeof(uint32_t)).rows.data);
}

ScratchSize Stages::run_program(ProgramFunction program, const StagedSet& set, Operation operation,
                                const Job& job, const SubBatch& sub_batch, Executor executor) {
  const Job items = job.slice(sub_batch.first, sub_batch.count);
  Stages stages(set, operation, items, sub_batch, executor);
  stages.job_count_ = job.count;
  // The first and last stages hold copies of the job. They are out of line, so that the program can
  // use that stack: ML-DSA's signing needs most of what wipe_stack clears.
  const auto init_items = [&]() __attribute__((noinline)) {
    stages.run<1>(InitItems{without_outputs(items), stages.failed, stages.key_numbers_});
  };
  init_items();
  const Outputs outputs = program(stages, set, operation);
  const auto write_outputs = [&]<int Threads>() __attribute__((noinline)) {
    stages.run<Threads>(WriteOutputs<Threads>{
        items, outputs, stages.failed, sub_batch.first, sub_batch.first_failed,
        operation_info(operation).shared_secret, sub_batch.seed});
  };
  // A verdict or a shared secret needs few threads.
  const auto is_short = [&](Column column, RowSpan from) {
    const Rows& rows = items.columns[column];
    return !rows.present || outputs.are_written || rows.data == from.data || rows.width <= 64;
  };
  is_short(kOutput, outputs.first) && is_short(kSecondOutput, outputs.second)
      ? write_outputs.operator()<2>()
      : write_outputs.operator()<kCopyThreads>();
  return stages.used_;
}

// The rows of one variable lie together, each starting on a cache line.
RowSpan Stages::allocate(uint8_t* memory, uint32_t& used, uint32_t size) const {
  const uint32_t stride = round_up<uint32_t>(size, kCacheLine);
  used += stride;
  return {memory + size_t{used - stride} * sub_batch_.capacity, stride};
}

RowSpan Stages::in_place(Column column, uint32_t size) const {
  const Rows& rows = job.columns[column];
  const bool is_regular = rows.present && !rows.ragged() && !job.is_table(column) &&
                          rows.width == size && rows.stride != 0 && rows.stride <= UINT32_MAX;
  const RowSpan span = {rows.data, static_cast<uint32_t>(rows.stride)};
  return is_regular && Executor::can_use_in_place(span, job_count_) ? span : RowSpan{};
}

RowSlice Stages::public_output(Column column, uint32_t size) {
  const RowSpan callers = in_place(column, size);
  return callers.present() ? RowSlice{callers, size} : public_rows(size);
}

RowSlice Stages::secret_output(Column column, uint32_t size) {
  const RowSpan callers = in_place(column, size);
  return callers.present() ? RowSlice{callers, size} : secret_rows(size);
}

void Stages::copy_input(Column column, RowSlice to) {
  run<kCopyThreads>(CopyInput{without_outputs(job), column, to.rows, {}, failed, to.size, to.size});
}

SecretKeyForms Stages::copy_secret_keys(RowSpan to) {
  const uint32_t seed_size = set_.description.secret_key_size;
  const uint32_t full_size = set_.description.max_secret_key_size;
  const Rows& rows = job.columns[kKeys];
  SecretKeyForms forms = {
      .has_seeds = seed_size != full_size && (rows.ragged() || rows.width == seed_size),
      .has_full_keys = seed_size == full_size || rows.ragged() || rows.width != seed_size,
      .is_seed = {}};
  if (forms.has_seeds && forms.has_full_keys) forms.is_seed = public_rows(sizeof(uint32_t)).rows;
  run<kCopyThreads>(
      CopyInput{without_outputs(job), kKeys, to, forms.is_seed, failed, full_size, seed_size});
  return forms;
}

RowSlice Stages::public_input(Column column, uint32_t size) {
  if (const RowSpan callers = in_place(column, size); callers.present()) return {callers, size};
  const RowSlice copy = public_rows(size);
  copy_input(column, copy);
  return copy;
}

ExpandedKey Stages::raw_keys(KeyKind kind, uint32_t size) {
  if (const RowSpan callers = in_place(kKeys, size); callers.present()) return {callers, {}};
  return expanded_keys(kind, [&](const ExpandedKey& key) { copy_input(kKeys, {key.bytes, size}); });
}

ExpandedKey Stages::keys_of_job(const ExpandedKeySize& size) const {
  const RowSpan bytes = {const_cast<uint8_t*>(job.expanded_keys),
                         key_numbers_ != nullptr ? size.total() : 0, key_numbers_};
  return {bytes, bytes + size.matrix_offset()};
}

void Stages::fill_random(RowSlice to) {
  if (job.columns[kRandomness].present) return copy_input(kRandomness, to);
  const RowSlice seed_and_index = secret_rows(sizeof(Seed) + sizeof(uint64_t));
  run<1>(WriteSeedAndIndex{sub_batch_.seed, BatchIndices(job), seed_and_index.rows});
  hash({.out = to, .function = kShake256, .first = seed_and_index});
}

void Stages::copy(RowSpan to, RowSlice from) { run<kCopyThreads>(CopyRows{to, from}); }

void Stages::replace_unless_equal(RowSlice value, RowSlice fallback, RowSlice a, RowSlice b) {
  run<kCopyThreads>(ReplaceUnlessEqual{value, fallback.rows, a, b.rows});
}

void Stages::require_equal(RowSlice a, RowSlice b) {
  run<kCopyThreads>(RequireEqual{a, b.rows, failed});
}

}  // namespace ringmill::staged::inline RINGMILL_TARGET
// NOLINTEND(misc-definitions-in-headers)
