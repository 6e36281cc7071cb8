/* What the tests of the C ABI look at besides results: allocations and messages. */
#ifndef RINGMILL_TESTS_OBSERVE_H
#define RINGMILL_TESTS_OBSERVE_H

#include <stdlib.h>
#include <string.h>

#include "ringmill.h"

#ifdef __GLIBC__
/* Counts the allocations of every thread. */
static _Atomic int allocations;
void* __libc_malloc(size_t size);                      // NOLINT(bugprone-reserved-identifier)
void* __libc_memalign(size_t alignment, size_t size);  // NOLINT(bugprone-reserved-identifier)
void* malloc(size_t size) {
  ++allocations;
  return __libc_malloc(size);
}
void* aligned_alloc(size_t alignment, size_t size) {
  ++allocations;
  return __libc_memalign(alignment, size);
}
#endif

static inline int all_bytes_are(uint8_t value, const void* bytes, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    if (((const uint8_t*)bytes)[i] != value) return 0;
  }
  return 1;
}

static inline int says(const char* text) { return strstr(ringmill_last_error(), text) != NULL; }

#endif
