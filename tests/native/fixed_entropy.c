/* For LD_PRELOAD: getentropy gives the same bytes every time. */
#include <string.h>
#include <sys/random.h>

int getentropy(void* buffer, size_t length) { return memset(buffer, 7, length), 0; }
