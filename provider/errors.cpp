#include "errors.hpp"

#include <cstdarg>
#include <new>

#include "dispatch.hpp"

namespace ringmill::provider {

void check(ringmill_status status, int reason) {
  if (status == RINGMILL_OK) return;
  if (status == RINGMILL_NO_MEMORY) throw std::bad_alloc();
  if (status == RINGMILL_NO_RANDOMNESS) reason = PROV_R_ERROR_RETRIEVING_ENTROPY;
  if (status == RINGMILL_INTERNAL_ERROR) reason = ERR_R_INTERNAL_ERROR;
  throw Error(reason, ringmill_last_error());
}

void require_size(const char* name, size_t size, size_t expected, int reason) {
  if (size == expected) return;
  throw Error(reason, std::string(name) + ": got " + std::to_string(size) + " bytes, expected " +
                          std::to_string(expected));
}

void require_room(const char* name, size_t room, size_t needed) {
  if (room < needed) require_size(name, room, needed, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
}

ErrorQueue::ErrorQueue(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core)
    : handle_(handle),
      new_error_(OSSL_FUNC_core_new_error(find(core, OSSL_FUNC_CORE_NEW_ERROR))),
      set_location_(OSSL_FUNC_core_set_error_debug(find(core, OSSL_FUNC_CORE_SET_ERROR_DEBUG))),
      set_error_(OSSL_FUNC_core_vset_error(find(core, OSSL_FUNC_CORE_VSET_ERROR))) {}

void ErrorQueue::add_current_exception() const noexcept {
  try {
    throw;
  } catch (const Error& error) {
    add(error.reason, "%s", error.what());
  } catch (const std::bad_alloc&) {
    add(ERR_R_MALLOC_FAILURE, "out of memory");
  } catch (const std::exception& error) {
    add(ERR_R_INTERNAL_ERROR, "%s", error.what());
  }
}

// With ERR_LIB_PROV in it, an error has the code and the words that the default provider's would.
void ErrorQueue::add(int reason, const char* format, ...) const {
  va_list arguments;
  va_start(arguments, format);
  new_error_(handle_);
  set_location_(handle_, "ringmill.so", 0, "ringmill");
  set_error_(handle_, ERR_PACK(ERR_LIB_PROV, 0, reason), format, arguments);
  va_end(arguments);
}

}  // namespace ringmill::provider
