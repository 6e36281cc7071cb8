// The Python objects that the binding uses: NumPy's types, and the package's errors and helpers.
#pragma once

#include "calls.hpp"

// A module's attribute, which is imported on first use and then kept for good. The GIL guards it.
// A function's static variable would not do: an import may release the GIL under that one's lock.
class Imported {
 public:
  constexpr Imported(const char* module, const char* name) : module_(module), name_(name) {}

  nb::handle get() {
    if (object_ != nullptr) return object_;
    const auto module = nb::steal(sleeping_at_exit([&] { return PyImport_ImportModule(module_); }));
    if (!module.is_valid()) throw nb::python_error();
    object_ = nb::getattr(module, name_).release().ptr();
    return object_;
  }

  template <class... Arguments>
  nb::object operator()(const Arguments&... arguments) {
    return call_python(get(), arguments...);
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
  const nb::object message = call_python(nb::str(format).attr("format"), arguments...);
  PyErr_SetObject(error.get().ptr(), message.ptr());
  throw nb::python_error();
}

// A str for looking up an attribute quickly. It is never freed.
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }
