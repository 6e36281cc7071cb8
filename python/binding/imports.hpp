// The Python objects that the binding uses: NumPy's types, and the package's errors and helpers.
#pragma once

#include "calls.hpp"

// A module's attribute, which is imported on first use and then kept for good. The GIL guards it.
// A function's static variable would not do: an import may release the GIL under that one's lock.
class Imported {
 public:
  constexpr Imported(const char* module, const char* name, bool needs_numpy = true)
      : module_(module), name_(name), needs_numpy_(needs_numpy) {}

  nb::handle get() {
    if (object_ != nullptr) return object_;
    const nb::object module =
        needs_numpy_
            ? call_python(import_module("ringmill._numpy_import").attr("import_after_numpy"),
                          module_)
            : import_module(module_);
    object_ = nb::getattr(module, name_).release().ptr();
    return object_;
  }

  template <class... Arguments>
  nb::object operator()(const Arguments&... arguments) {
    return call_python(get(), arguments...);
  }

 private:
  static nb::object import_module(const char* name) {
    auto module = nb::steal(sleeping_at_exit([&] { return PyImport_ImportModule(name); }));
    if (!module.is_valid()) throw nb::python_error();
    return module;
  }

  const char* module_;
  const char* name_;
  bool needs_numpy_;
  PyObject* object_ = nullptr;
};

inline constinit Imported input_error("ringmill._errors", "InputError", false);
inline constinit Imported input_type_error("ringmill._errors", "InputTypeError", false);
inline constinit Imported out_of_memory_error("ringmill._errors", "OutOfMemoryError", false);

// Raises an `error`, whose message is made by Python's str.format.
template <class... Arguments>
[[noreturn]] void fail(Imported& error, const char* format, const Arguments&... arguments) {
  const nb::object message = call_python(nb::str(format).attr("format"), arguments...);
  PyErr_SetObject(error.get().ptr(), message.ptr());
  throw nb::python_error();
}

// A str for looking up an attribute quickly. It is never freed.
inline nb::handle interned(const char* name) { return PyUnicode_InternFromString(name); }
