// Runs a batch: one call of the C ABI for each window.
#pragma once

#include "rows.hpp"

// Calls `call(first, *batches)` for each window, where `first` is the index of its first item and a
// null argument gives None. An empty batch makes one call too, so that the other arguments are
// still checked.
//
// If it fails, the outputs that the caller gave are zeroed. Otherwise they could hold an earlier
// batch's verdicts or secrets, or a part of this one's, and pass for a result. They are left alone
// only if the arguments were refused before anything was written.
void run_batch(nb::handle call, uint64_t count, std::span<Rows* const> arguments);

constexpr size_t kMaxArguments = 8;
