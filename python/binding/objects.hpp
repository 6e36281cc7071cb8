// Reads the contents of lists, tuples, `bytes` and str, without changing any reference count.
//
// A wheel for the stable ABI must call a function for each of these. A build for one version of
// Python reads the objects directly, which saves a few nanoseconds on each item of a list.
#pragma once

#include <string_view>

#include "imports.hpp"

// The items of a list, of a tuple or of an array of objects, as borrowed references. Python code
// that runs later may move or free those of a list.
class Objects {
 public:
  Objects(PyObject* const* array, size_t size) : array_(array), size_(size) {}

  explicit Objects(nb::handle list_or_tuple) : size_(Py_SIZE(list_or_tuple.ptr())) {
#ifdef Py_LIMITED_API
    sequence_ = list_or_tuple.ptr();
    get_item_ = PyList_Check(sequence_) ? PyList_GetItem : PyTuple_GetItem;
#else
    array_ = PySequence_Fast_ITEMS(list_or_tuple.ptr());
#endif
  }

  size_t size() const { return size_; }

  PyObject* operator[](size_t i) const {
#ifdef Py_LIMITED_API
    if (sequence_ != nullptr) return get_item_(sequence_, static_cast<Py_ssize_t>(i));
#endif
    return array_[i];
  }

 private:
  PyObject* const* array_ = nullptr;
  size_t size_;
#ifdef Py_LIMITED_API
  PyObject* sequence_ = nullptr;
  PyObject* (*get_item_)(PyObject*, Py_ssize_t) = nullptr;
#endif
};

#ifdef Py_LIMITED_API

inline std::string_view contents_of_bytes(PyObject* bytes) {
  return {PyBytes_AsString(bytes), static_cast<size_t>(Py_SIZE(bytes))};
}

// Whether a thread without the GIL may call the two functions below.
constexpr bool kAnyThreadReadsText = false;

// An ASCII str is its own UTF-8. Asking any other for that would leave a copy inside it.
inline bool is_ascii(PyObject* item) {
  static const nb::handle method = interned("isascii");
  if (!PyUnicode_CheckExact(item)) return false;
  return nb::steal(PyObject_VectorcallMethod(method.ptr(), &item, 1, nullptr)).is(Py_True);
}

inline std::string_view contents_of_ascii(PyObject* text) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text, &size);
  return {data, static_cast<size_t>(size)};
}

#else

inline std::string_view contents_of_bytes(PyObject* bytes) {
  return {PyBytes_AS_STRING(bytes), static_cast<size_t>(Py_SIZE(bytes))};
}

constexpr bool kAnyThreadReadsText = true;

inline bool is_ascii(PyObject* item) {
  return PyUnicode_CheckExact(item) && PyUnicode_IS_COMPACT_ASCII(item);
}

inline std::string_view contents_of_ascii(PyObject* text) {
  return {static_cast<const char*>(PyUnicode_DATA(text)),
          static_cast<size_t>(PyUnicode_GET_LENGTH(text))};
}

#endif
