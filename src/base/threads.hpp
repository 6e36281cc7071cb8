// One pool of worker threads for the process. It starts on demand and again in a forked child.
//
// Waking a worker takes about as long as a small batch, but one that stays awake uses a core. So
// workers stay awake only for a caller whose loops follow each other closely. Any other caller
// wakes few workers, and they sleep again as soon as its loop ends.
#pragma once

#include <cstddef>

namespace ringmill {

// The most threads that `parallel_for` can use without starting another.
unsigned started_threads();

// Starts enough workers that `parallel_for` with this many threads allocates nothing.
void reserve_threads(unsigned threads);

// How many threads, from 1 to `limit`, are worth using for the calling thread's next parallel_for,
// whose work would take one core `work_ns` nanoseconds.
unsigned useful_threads(double work_ns, unsigned limit);

// Tells the pool that the calling thread will run many short loops until this object is destroyed,
// as for the copies of a GPU's batch. Workers then stay awake from the first loop on.
class KeepWorkersAwake {
 public:
  KeepWorkersAwake();
  KeepWorkersAwake(const KeepWorkersAwake&) = delete;
  KeepWorkersAwake& operator=(const KeepWorkersAwake&) = delete;
  ~KeepWorkersAwake();
};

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
