/* For LD_PRELOAD: getentropy works ENTROPY_CALLS times, and then fails. */
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

int getentropy(void* out, size_t size) {
  static _Atomic long calls;
  if (calls++ >= atol(getenv("ENTROPY_CALLS"))) return errno = EIO, -1;
  return getrandom(out, size, 0) == (ssize_t)size ? 0 : -1;
}
