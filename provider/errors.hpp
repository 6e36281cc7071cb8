// Errors are exceptions within the module. entry.hpp puts them on OpenSSL's error queue.
#pragma once

#include <stdexcept>
#include <string>

#include "openssl.hpp"
#include "ringmill.h"

namespace ringmill::provider {

struct Error : std::runtime_error {
  Error(int reason, const std::string& message) : std::runtime_error(message), reason(reason) {}
  int reason;  // a PROV_R_ or ERR_R_ code
};

// Throws unless a call of the C ABI succeeded. `reason` is the code for bad input.
void check(ringmill_status status, int reason);

void require_size(const char* name, size_t size, size_t expected, int reason);

// Checks the size of an output buffer.
void require_room(const char* name, size_t room, size_t needed);

// The calling thread's error queue.
class ErrorQueue {
 public:
  ErrorQueue(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core);

  // Adds the exception that is being handled.
  void add_current_exception() const noexcept;

 private:
  void add(int reason, const char* format, ...) const;

  const OSSL_CORE_HANDLE* handle_;
  OSSL_FUNC_core_new_error_fn* new_error_;
  OSSL_FUNC_core_set_error_debug_fn* set_location_;
  OSSL_FUNC_core_vset_error_fn* set_error_;
};

}  // namespace ringmill::provider
