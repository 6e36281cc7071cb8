// The Python objects that the binding uses: NumPy's types, and the package's errors and helpers.
#pragma once

#include <nanobind/nanobind.h>

namespace nb = nanobind;

// A module's attribute, which is imported on first use and then kept for good. The GIL guards it.
// A function's static variable would not do: an import may release the GIL under that one's lock.
class Imported {
 public:
  constexpr Imported(const char* module, const char* name) : module_(module), name_(name) {}

  nb::handle get() {
    if (object_ == nullptr)
      object_ = nb::getattr(nb::module_::import_(module_), name_).release().ptr();
    return object_;
  }

  template <class... Arguments>
  nb::object operator()(Arguments&&... arguments) {
    return get()(std::forward<Arguments>(arguments)...);
  }

 private:
  const char* module_;
  const char* name_;
  PyObject* object_ = nullptr;
};

inline constinit Imported input_error("ringmill._errors", "InputError");
inline constinit Imported input_type_error("ringmill._errors", "InputTypeError");
inline constinit Imported out_of_memory_error("ringmill._errors", "OutOfMemoryError");

// Raises an `error`, whose message is made by Python's str.format.
template <class... Arguments>
[[noreturn]] void fail(Imported& error, const char* format, const Arguments&... arguments) {
  const nb::str message = nb::str(format).format(arguments...);
  PyErr_SetObject(error.get().ptr(), message.ptr());
  throw nb::python_error();
}

// A str for looking up an attribute quickly. It is never freed.
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }
