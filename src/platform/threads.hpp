// One pool of worker threads for the process. It starts on demand and again in a forked child.
#pragma once

#include <cstddef>

namespace ringmill {

// The processors that this process may run on.
unsigned available_cores();

// Starts enough workers that `parallel_for` with this many threads allocates nothing.
void reserve_threads(unsigned threads);

namespace detail {
void parallel_for(unsigned threads, size_t tasks, void (*run)(const void*, size_t),
                  const void* body);
}

// Calls body(task) for each task below `tasks`, on up to `threads` threads, the caller's among
// them. After an exception no more tasks start, and the first one is thrown again here.
template <class Body>
void parallel_for(unsigned threads, size_t tasks, const Body& body) {
  const auto run = [](const void* erased, size_t task) {
    (*static_cast<const Body*>(erased))(task);
  };
  detail::parallel_for(threads, tasks, run, &body);
}

}  // namespace ringmill
