// The thread pool. Each call of parallel_for posts a Loop, idle workers join it, and all its
// threads take task numbers from one counter. Several threads may post loops at once.
#include "base/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "base/error.hpp"
#include "base/memory.hpp"

namespace ringmill {
namespace {

// One call of parallel_for. It lives on the caller's stack.
struct Loop {
  // Runs tasks until none is left.
  void work(bool as_caller) noexcept {
    const ThreadState outer = std::exchange(this_thread, {this, as_caller, &outer});
    guarded([&] {
      for (size_t task = next++; task < tasks; task = next++) {
        run(body, task);
        if (as_caller && next < tasks) interrupt.poll();
      }
    });
    this_thread = outer;
  }

  // Calls `step`. If it throws, stops the loop and keeps the first exception.
  template <class Step>
  void guarded(Step step) noexcept {
    try {
      step();
    } catch (...) {
      next = tasks;
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }

  // The loop that a thread is working on, for `checkpoint`.
  struct ThreadState {
    const Loop* loop;
    bool is_caller;
    const ThreadState* outer;  // the thread's state before it started on this loop
  };
  static inline thread_local ThreadState this_thread = {};

  void (*run)(const void*, size_t);
  const void* body;
  Interrupt interrupt;
  size_t tasks;
  unsigned vacancies;                // workers that may still join; guarded by the pool's mutex
  std::atomic<unsigned> working{0};  // workers that have joined and not left; changed under it
  Loop* older = nullptr;             // in the pool's list of posted loops
  std::atomic<size_t> next{0};       // the first task that no thread has taken
  std::atomic<bool> failed{false};
  std::exception_ptr failure{};
};

// Spins for up to 500 microseconds, and returns whether ready() came true. Waking a thread that
// sleeps takes as long as a small batch, so a thread that waits does this first. It yields to any
// other thread that could run.
template <class Ready>
bool spin_until(Ready ready) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(500);
  while (!ready()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::yield();
  }
  return true;
}

void acquire(std::unique_lock<std::mutex>& lock) {
  if (!spin_until([&] { return lock.try_lock(); })) lock.lock();
}

// The pool is never destroyed, since workers outlive static destructors. A forked child must not
// touch its locks, so the child forgets it and makes another.
class Pool {
 public:
  static Pool& get() {
    Pool* pool = current_.load();
    if (pool != nullptr) return *pool;
    auto* fresh = new Pool;
    if (current_.compare_exchange_strong(pool, fresh)) return *fresh;
    delete fresh;
    return *pool;
  }

  static unsigned workers() {
    const Pool* pool = current_.load();
    return pool != nullptr ? pool->ready_.load() : 0;
  }

  // Starts workers until there are this many, and waits until they are ready.
  void grow(unsigned workers) {
    std::unique_lock lock(mutex_);
    try {
      for (; started_ < workers; ++started_) std::thread(&Pool::worker_main, this).detach();
    } catch (const std::system_error&) {
      // The system allows no more threads. Those that exist, and the caller, do the work.
    }
    progress_.wait(lock, [&] { return ready_ == started_; });
  }

  // Posts the loop, works on it, and returns once every worker has left it.
  void run(Loop& loop) {
    const unsigned vacancies = loop.vacancies;
    if (vacancies > ready_) grow(vacancies);
    std::unique_lock lock(mutex_, std::defer_lock);
    acquire(lock);
    loop.older = std::exchange(newest_, &loop);
    // Spinning workers see the loop by themselves. Sleeping ones are woken to make up the number.
    const unsigned missing = vacancies - std::min(vacancies, spinning_);
    const bool needs_all = missing >= started_ - spinning_;
    lock.unlock();
    ++posted_;
    if (needs_all) work_posted_.notify_all();
    for (unsigned i = 0; i < missing && !needs_all; ++i) work_posted_.notify_one();
    loop.work(true);
    spin_until([&] { return loop.working == 0; });
    acquire(lock);
    Loop** link = &newest_;
    while (*link != &loop) link = &(*link)->older;
    *link = loop.older;
    while (!progress_.wait_for(lock, std::chrono::milliseconds(50),
                               [&] { return loop.working == 0; })) {
      lock.unlock();
      if (!loop.failed) loop.guarded([&] { loop.interrupt.poll(); });
      lock.lock();
    }
  }

 private:
  Loop* find_vacancy() const {
    Loop* loop = newest_;
    while (loop != nullptr && (loop->vacancies == 0 || loop->next >= loop->tasks))
      loop = loop->older;
    return loop;
  }

  // Waits for a loop to join, by spinning and sleeping in turn. So a worker that wakes too late for
  // one short loop is awake for the next.
  Loop* await_vacancy(std::unique_lock<std::mutex>& lock) {
    for (bool has_spun = false;; has_spun = !has_spun) {
      if (Loop* loop = find_vacancy()) return loop;
      has_spun ? work_posted_.wait(lock) : spin_for_work(lock);
    }
  }

  void spin_for_work(std::unique_lock<std::mutex>& lock) {
    const uint64_t seen = posted_;
    ++spinning_;
    lock.unlock();
    spin_until([&] { return posted_ != seen; });
    acquire(lock);
    --spinning_;
  }

  void worker_main() {
    try {
      // Allocates the thread's arenas before its first task.
      const Scratch for_kernel, for_arguments(Scratch::kForArguments);
    } catch (const std::bad_alloc&) {
      // A task that needs scratch tries again, and reports it.
    }
    std::unique_lock lock(mutex_);
    ++ready_;
    progress_.notify_all();
    for (;;) {
      Loop* loop = await_vacancy(lock);
      --loop->vacancies;
      ++loop->working;
      // Two callers may have counted on the same spinning workers.
      if (spinning_ == 0 && find_vacancy() != nullptr) work_posted_.notify_one();
      lock.unlock();
      loop->work(false);
      acquire(lock);
      if (--loop->working == 0) progress_.notify_all();
    }
  }

  static inline std::atomic<Pool*> current_{nullptr};
  static inline const int forget_in_child_ =
      pthread_atfork(nullptr, nullptr, [] { current_ = nullptr; });

  std::mutex mutex_;
  std::condition_variable work_posted_;
  std::condition_variable progress_;  // a worker has become ready, or a loop's last one has left
  Loop* newest_ = nullptr;
  unsigned started_ = 0, spinning_ = 0;
  std::atomic<unsigned> ready_{0};
  std::atomic<uint64_t> posted_{0};  // the number of loops so far
};

}  // namespace

void Interrupt::poll() const {
  if (callback == nullptr) return;
  // The callback may call the library, and that call is no part of this thread's loops.
  const Scratch::Suspension suspension;
  const Loop::ThreadState state = std::exchange(Loop::this_thread, {});
  const int stop = callback(context);
  Loop::this_thread = state;
  if (stop != 0) fail(Fault::interrupted, "interrupted");
}

void checkpoint() {
  wipe_registers();
  for (Loop::ThreadState at = Loop::this_thread; at.loop != nullptr; at = *at.outer) {
    if (at.loop->failed) fail(Fault::interrupted, "another thread has failed");
    if (at.is_caller) at.loop->interrupt.poll();
  }
}

unsigned started_threads() { return 1 + Pool::workers(); }

void reserve_threads(unsigned threads) { Pool::get().grow(threads - 1); }

void detail::parallel_for(unsigned threads, size_t tasks, void (*run)(const void*, size_t),
                          const void* body, Interrupt interrupt) {
  if (tasks == 0) return;
  Loop loop{.run = run,
            .body = body,
            .interrupt = interrupt,
            .tasks = tasks,
            .vacancies = static_cast<unsigned>(std::min<size_t>(threads, tasks) - 1)};
  if (loop.vacancies == 0) {
    loop.work(true);
  } else {
    Pool::get().run(loop);
  }
  if (loop.failure) std::rethrow_exception(loop.failure);
}

}  // namespace ringmill
