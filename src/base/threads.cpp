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

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// The longest that a thread spins before it sleeps.
constexpr Clock::duration kMaxSpin = 500us;

// About what it costs to sleep and be woken, so a thread that expects a short wait spins this long.
constexpr Clock::duration kMinSpin = 20us;

// The least work for each thread of a loop, if the workers are awake and if they are asleep. The
// second keeps the cost of waking them to under a tenth of the work.
constexpr double kMinNsIfAwake = 30e3, kMinNsIfAsleep = 1.5e6;

// How closely one thread's loops follow each other. A *series* is a sequence of loops with no pause
// of over kMaxSpin between them. Only loops that are long enough for two threads count.
class Pace {
 public:
  // How long workers should spin after a loop that starts now. It is an eighth of the series so
  // far, which bounds what they waste when it ends. A series of under 1 ms may be a single small
  // call.
  Clock::duration spin_time(Clock::time_point now) const {
    if (keeps_workers_awake != 0) return kMaxSpin;
    const Clock::duration length = has_paused(now) ? 0ms : now - series_start_;
    return length < 1ms ? 0ms : std::min(length / 8, kMaxSpin);
  }

  // These bracket a loop, and may nest.
  void enter(Clock::time_point now) {
    if (has_paused(now)) series_start_ = now;
    ++depth_;
  }
  void leave() { --depth_, last_end_ = Clock::now(); }

  int keeps_workers_awake = 0;    // the thread's open KeepWorkersAwake scopes
  bool next_loop_counts = false;  // even if it has only one thread

 private:
  bool has_paused(Clock::time_point now) const { return depth_ == 0 && now - last_end_ > kMaxSpin; }

  Clock::time_point series_start_, last_end_;
  int depth_ = 0;
};

constinit thread_local Pace pace;

// Counts its scope as a loop of the calling thread's series.
struct LoopInSeries {
  LoopInSeries() { pace.enter(start); }
  ~LoopInSeries() { pace.leave(); }

  const Clock::time_point start = Clock::now();
  const Clock::duration spin_time = pace.spin_time(start);
};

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

// Spins until ready(), or for as long as limit() allows, and returns whether ready() came true. It
// yields to any other thread that could run.
template <class Ready, class Limit>
bool spin_until(Ready ready, Limit limit) {
  if (ready()) return true;
  for (const auto start = Clock::now(); Clock::now() - start < limit();) {
    std::this_thread::yield();
    if (ready()) return true;
  }
  return false;
}

void acquire(std::unique_lock<std::mutex>& lock) {
  if (!spin_until([&] { return lock.try_lock(); }, [] { return kMaxSpin; })) lock.lock();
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

  // Sets how long idle workers spin, including those that are spinning now.
  static void set_spin_time(Clock::duration time) {
    if (Pool* pool = current_.load()) pool->spin_time_ = time;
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

  // Posts the loop, works on it, and returns once every worker has left it. The workers then
  // spin for `spin_time`.
  void run(Loop& loop, Clock::duration spin_time) {
    const unsigned vacancies = loop.vacancies;
    if (vacancies > ready_) grow(vacancies);
    std::unique_lock lock(mutex_, std::defer_lock);
    acquire(lock);
    loop.older = std::exchange(newest_, &loop);
    spin_time_ = spin_time;
    // Spinning workers see the loop by themselves. Sleeping ones are woken to make up the number.
    const unsigned missing = vacancies - std::min(vacancies, spinning_);
    const bool needs_all = missing >= started_ - spinning_;
    lock.unlock();
    ++posted_;
    if (needs_all) work_posted_.notify_all();
    for (unsigned i = 0; i < missing && !needs_all; ++i) work_posted_.notify_one();
    loop.work(true);
    spin_until([&] { return loop.working == 0; }, [&] { return std::max(spin_time, kMinSpin); });
    acquire(lock);
    Loop** link = &newest_;
    while (*link != &loop) link = &(*link)->older;
    *link = loop.older;
    while (!progress_.wait_for(lock, 50ms, [&] { return loop.working == 0; })) {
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
      has_spun || spin_time_.load() == 0ms ? work_posted_.wait(lock) : spin_for_work(lock);
    }
  }

  void spin_for_work(std::unique_lock<std::mutex>& lock) {
    const uint64_t seen = posted_;
    ++spinning_;
    lock.unlock();
    spin_until([&] { return posted_ != seen; }, [&] { return spin_time_.load(); });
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
  std::atomic<uint64_t> posted_{0};              // the number of loops so far
  std::atomic<Clock::duration> spin_time_{0ms};  // as the last caller asked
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

unsigned useful_threads(double work_ns, unsigned limit) {
  if (limit == 1 || work_ns < 2 * kMinNsIfAwake) return 1;
  pace.next_loop_counts = true;
  const double min_ns = pace.spin_time(Clock::now()) != 0ms ? kMinNsIfAwake : kMinNsIfAsleep;
  return static_cast<unsigned>(std::clamp<double>(work_ns / min_ns, 1, limit));
}

KeepWorkersAwake::KeepWorkersAwake() {
  pace.enter(Clock::now());
  ++pace.keeps_workers_awake;
}

KeepWorkersAwake::~KeepWorkersAwake() {
  pace.leave();
  --pace.keeps_workers_awake;
  Pool::set_spin_time(pace.spin_time(Clock::now()));
}

void detail::parallel_for(unsigned threads, size_t tasks, void (*run)(const void*, size_t),
                          const void* body, Interrupt interrupt) {
  if (tasks == 0) return;
  Loop loop{.run = run,
            .body = body,
            .interrupt = interrupt,
            .tasks = tasks,
            .vacancies = static_cast<unsigned>(std::min<size_t>(threads, tasks) - 1)};
  if (!std::exchange(pace.next_loop_counts, false) && loop.vacancies == 0) {
    loop.work(true);
  } else {
    const LoopInSeries in_series;
    loop.vacancies == 0 ? loop.work(true) : Pool::get().run(loop, in_series.spin_time);
  }
  if (loop.failure) std::rethrow_exception(loop.failure);
}

}  // namespace ringmill
