/* For LD_PRELOAD: getentropy works ENTROPY_CALLS times, and then fails. */
#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>

int getentropy(void* buffer, size_t length) {
  static _Atomic long calls;
  if (calls++ >= atol(getenv("ENTROPY_CALLS"))) return errno = EIO, -1;
  return getrandom(buffer, length, 0) == (ssize_t)length ? 0 : -1;
}
