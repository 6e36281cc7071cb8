// Runs a batch: one call of the C ABI for each window.
#pragma once

#include <functional>

#include "rows.hpp"

// Opens each window of the arguments in turn, and calls `call(first)`, where `first` is the index
// of its first item. An absent argument is null. An empty batch makes one call too, so that the
// other arguments are still checked.
//
// If it fails, the outputs that the caller gave are zeroed. Otherwise they could hold an earlier
// batch's verdicts or secrets, or a part of this one's, and pass for a result. They are left alone
// only if the arguments were refused before anything was written.
void run_windows(uint64_t count, std::span<Rows* const> arguments,
                 const std::function<void(uint64_t)>& call);

// Whether RINGMILL_REJECTED is an error, or only says that a verdict is false.
enum class Rejection { kIsError, kIsVerdict };

// The same, where `call(options)` calls the C ABI, without the GIL, and returns its status.
template <class Call>
void run_batch(uint64_t count, std::initializer_list<Rows*> arguments, Rejection rejection,
               Call call) {
  run_windows(count, arguments, [&](uint64_t first) {
    const ringmill_status status = interruptibly(first, call);
    if (status != RINGMILL_REJECTED || rejection == Rejection::kIsError) check(status);
  });
}
