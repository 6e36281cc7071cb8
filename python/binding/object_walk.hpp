// Visits the objects of a long list on several cores.
//
// The objects lie all over the heap, and one core takes as long to fetch their headers as a GPU
// takes for the items. The calling thread keeps the GIL meanwhile, so no other Python code runs.
#pragma once

#include <algorithm>
#include <atomic>

#include "objects.hpp"

// Calls each(i) for the objects from `first` on, some of which may be null. `each` may read
// objects, but may run nothing else of Python's.
template <class Each>
void for_each_object(const Objects& objects, uint64_t first, Each each) {
  constexpr uint64_t kMinObjectsPerPart = 2048, kMaxParts = 64, kObjectsAhead = 24;
  const uint64_t count = objects.size() - first;
  auto visit_part = [&](uint32_t part, uint32_t parts) {
    const uint64_t end = first + count * (part + 1) / parts;
    for (uint64_t i = first + count * part / parts; i < end; ++i) {
      if (PyObject* ahead = i + kObjectsAhead < end ? objects[i + kObjectsAhead] : nullptr) {
        __builtin_prefetch(&ahead->ob_refcnt);
        __builtin_prefetch(&reinterpret_cast<PyVarObject*>(ahead)->ob_size);
      }
      each(i);
    }
  };
  if (count < 8 * kMinObjectsPerPart) return visit_part(0, 1);
  ringmill_share_work(
      [](void* visit, uint32_t part, uint32_t parts) {
        (*static_cast<decltype(visit_part)*>(visit))(part, parts);
      },
      &visit_part, std::min(count / kMinObjectsPerPart, kMaxParts));
}

// Adds 1 or -1 to an object's reference count during such a walk, where other threads may be doing
// the same. It returns false, and leaves the count to Py_INCREF or Py_DECREF after the walk, if the
// object would be freed or has many references. Those are the immortal objects, and the ones that a
// list repeats, for which the threads would contend.
inline bool try_add_reference(PyObject* object, int change) {
  constexpr int kManyReferences = 32;
  auto count = __atomic_load_n(&object->ob_refcnt, __ATOMIC_RELAXED);
  while (count + change > 0 && count < kManyReferences) {
    if (__atomic_compare_exchange_n(&object->ob_refcnt, &count, count + change, /*weak=*/true,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      return true;
  }
  return false;
}

// A flag that any thread of such a walk may set.
class SharedFlag {
 public:
  void set() {
    if (!*this) flag_.store(true, std::memory_order_relaxed);
  }
  explicit operator bool() const { return flag_.load(std::memory_order_relaxed); }

 private:
  std::atomic<bool> flag_{false};
};
