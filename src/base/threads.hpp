// One pool of worker threads for the process. It starts on demand and again in a forked child.
#pragma once

#include <cstddef>

namespace ringmill {

// The most threads that `parallel_for` can use without starting another.
unsigned started_threads();

// Starts enough workers that `parallel_for` with this many threads allocates nothing.
void reserve_threads(unsigned threads);

// A callback by which the library's user can stop a long call.
struct Interrupt {
  // Calls the callback, if there is one, and throws Fault::interrupted unless it returns zero.
  void poll() const;

  int (*callback)(void*) = nullptr;
  void* context = nullptr;
};

namespace detail {
void parallel_for(unsigned threads, size_t tasks, void (*run)(const void*, size_t),
                  const void* body, Interrupt interrupt);
}

// Calls body(task) for each task below `tasks`, on up to `threads` threads, of which the calling
// thread is one. After an exception no more tasks start, and the first exception is rethrown here.
// The calling thread polls the interrupt between its tasks, and while it waits for the others.
template <class Body>
void parallel_for(unsigned threads, size_t tasks, const Body& body, Interrupt interrupt = {}) {
  const auto run = [](const void* erased, size_t task) {
    (*static_cast<const Body*>(erased))(task);
  };
  detail::parallel_for(threads, tasks, run, &body, interrupt);
}

// A task that may take long calls this now and then. It throws if another task of the same
// parallel_for has failed, and on the calling thread it also polls the interrupt. It does the
// same for each parallel_for within whose task this thread started that one.
void checkpoint();

}  // namespace ringmill
