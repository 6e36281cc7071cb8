/* The whole test framework of the native tests, for C and C++. */
#ifndef RINGMILL_TESTS_CHECK_H
#define RINGMILL_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

static int checks;

static inline void check_at(int passed, const char* claim, const char* file, int line) {
  ++checks;
  if (passed) return;
  fprintf(stderr, "%s:%d: failed: %s\n", file, line, claim);
  exit(1);
}

#define CHECK(claim) check_at((claim) != 0, #claim, __FILE__, __LINE__)

static inline int report(void) { return printf("%d checks passed\n", checks) < 0; }

#endif
