// Makes the rows of this provider's dispatch tables. No exception passes them.
#pragma once

#include <type_traits>

#include "context.hpp"

namespace ringmill::provider {

// A row for a function that cannot throw.
template <class Function>
OSSL_DISPATCH plain_entry(int id, Function* function) noexcept {
  return {id, reinterpret_cast<void (*)()>(function)};
}

template <auto kFunction>
struct Guarded;

// OpenSSL's first argument is always one of our objects, which the function takes by reference.
// A function with no result gives OpenSSL 1. A null object or an exception gives it 0 or null.
template <class Result, class Object, class... Arguments,
          Result (*kFunction)(Object&, Arguments...)>
struct Guarded<kFunction> {
  using Returned = std::conditional_t<std::is_pointer_v<Result>, Result, int>;

  static Returned call(Object* object, Arguments... arguments) noexcept {
    if (object == nullptr) return {};
    try {
      if constexpr (std::is_void_v<Result>) {
        kFunction(*object, arguments...);
        return 1;
      } else {
        return kFunction(*object, arguments...);
      }
    } catch (...) {
      object->errors().add_current_exception();
      return {};
    }
  }
};

template <auto kFunction>
OSSL_DISPATCH entry(int id) noexcept {
  return plain_entry(id, Guarded<kFunction>::call);
}

// The functions below serve any object that starts from a Scheme.

template <class Object, size_t kAlgorithm>
Object* create(Context& context) {
  return new Object{context.scheme(kAlgorithm)};
}

template <class Object>
Object* duplicate(const Object& object) {
  return new Object(object);
}

template <class Object>
void destroy(Object* object) noexcept {
  delete object;
}

// These list the parameters of an operation, and those of a key or the provider.
template <const OSSL_PARAM* kParams>
const OSSL_PARAM* operation_params(void* /*operation*/, void* /*context*/) noexcept {
  return kParams;
}

template <const OSSL_PARAM* kParams>
const OSSL_PARAM* object_params(void* /*context*/) noexcept {
  return kParams;
}

}  // namespace ringmill::provider
