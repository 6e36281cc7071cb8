#include "base/random.hpp"

#include <sys/random.h>

#include <cerrno>
#include <system_error>

#include "base/error.hpp"

namespace ringmill {

void draw_random(void* bytes, size_t size) {
  if (getentropy(bytes, size) != 0) {
    fail(Fault::random,
         "the operating system gave no randomness: ", std::generic_category().message(errno));
  }
}

}  // namespace ringmill
