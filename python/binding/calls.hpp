// What every part of the binding needs to call the C ABI: handles, errors, the GIL and signals.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <pthread.h>

#include <chrono>
#include <memory>
#include <optional>
#include <thread>

#include "ringmill.h"

namespace nb = nanobind;

// Runs a function of Python's C API that may wait for the GIL, as all Python code may. If the
// interpreter is exiting, that wait ends a daemon thread by unwinding its stack, and unwinding
// through nanobind's frames would abort the process. So such a thread sleeps in the guard's
// destructor until the process ends. `call` must not throw.
template <class Call>
auto sleeping_at_exit(Call call) {
  struct SleepIfUnwinding {
    ~SleepIfUnwinding() {
      while (unwinding) std::this_thread::sleep_for(std::chrono::hours(1));
    }
    bool unwinding = true;
  } guard;
  const auto result = call();
  guard.unwinding = false;
  return result;
}

// Calls a Python function. Use these two in place of nanobind's call operator.
inline nb::object call_python_with(nb::handle function, PyObject* const* arguments, size_t count) {
  PyObject* result = sleeping_at_exit(
      [&] { return PyObject_Vectorcall(function.ptr(), arguments, count, nullptr); });
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

template <class... Arguments>
nb::object call_python(nb::handle function, const Arguments&... arguments) {
  const nb::object objects[] = {nb::cast(arguments, nb::rv_policy::copy)...};
  PyObject* pointers[sizeof...(arguments)];
  for (size_t i = 0; i < sizeof...(arguments); ++i) pointers[i] = objects[i].ptr();
  return call_python_with(function, pointers, sizeof...(arguments));
}

// Runs `call` with the GIL released, and returns its result.
template <class Call>
auto without_gil(Call call) {
  PyThreadState* state = PyEval_SaveThread();
  const auto result = call();
  sleeping_at_exit([&] { return PyEval_RestoreThread(state), 0; });
  return result;
}

// Owns an object of the C ABI. A call of CUDA that frees memory may be held up by another thread's
// cudaFree, and so by a queued Python callback that needs the GIL. So an object that may own such
// memory is freed without it.
template <class T, void (*Free)(T*), bool MayOwnDeviceMemory = true>
struct Handle {
  struct Deleter {
    void operator()(T* pointer) const {
      if (!MayOwnDeviceMemory) return Free(pointer);
      without_gil([&] { return Free(pointer), 0; });
    }
  };
  explicit Handle(T* pointer) : owned(pointer) {}
  T* get() const { return owned.get(); }
  std::unique_ptr<T, Deleter> owned;
};

using Batch = ringmill_batch;
using OptionalBytes = std::optional<nb::bytes>;
using Scheme = Handle<ringmill_scheme, ringmill_scheme_close, false>;

inline const uint8_t* data_of(const nb::bytes& bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.c_str());
}
inline const uint8_t* data_of(const OptionalBytes& bytes) {
  return bytes ? data_of(*bytes) : nullptr;
}
inline size_t size_of(const OptionalBytes& bytes) { return bytes ? bytes->size() : 0; }

// A new, uninitialised bytes object, and a pointer through which to fill it.
inline std::pair<nb::bytes, uint8_t*> new_bytes(size_t size) {
  nb::bytes bytes(static_cast<const char*>(nullptr), size);
  return {bytes, const_cast<uint8_t*>(data_of(bytes))};
}

// The bytes of a contiguous Python buffer, held until this object is destroyed. None gives a
// null pointer and no bytes.
class BorrowedBuffer {
 public:
  explicit BorrowedBuffer(nb::handle object) {
    if (!object.is_none() && PyObject_GetBuffer(object.ptr(), &view_, PyBUF_SIMPLE) != 0)
      throw nb::python_error();
  }
  BorrowedBuffer(const BorrowedBuffer&) = delete;
  BorrowedBuffer& operator=(const BorrowedBuffer&) = delete;
  ~BorrowedBuffer() { PyBuffer_Release(&view_); }

  const uint8_t* data() const { return static_cast<const uint8_t*>(view_.buf); }
  size_t size() const { return view_.len; }

 private:
  Py_buffer view_ = {};
};

// Raises the Python exception for a failed call. `rejection` names the one for RINGMILL_REJECTED.
inline void check(ringmill_status status, const char* rejection = "DecryptionError") {
  if (status == RINGMILL_OK) return;
  if (PyErr_Occurred() == nullptr) {  // a signal handler's exception takes precedence
    const char* text = ringmill_last_error();
    const nb::bytes message(text, std::char_traits<char>::length(text));
    const bool was_refused = ringmill_last_call_was_refused() != 0;
    const nb::object error =
        call_python(nb::module_::import_("ringmill._errors").attr("from_status"),
                    static_cast<int>(status), message, rejection, was_refused);
    PyErr_SetObject(error.type().ptr(), error.ptr());
  }
  throw nb::python_error();
}

// Annotations for nanobind: an ordinary argument, and one that may be None.
inline auto arg() { return nb::arg(); }
inline auto arg_or_none() { return nb::arg().none(); }

// Only the main thread runs signal handlers. In a forked child, that is the thread that forked.
inline bool is_main_thread() {
  static unsigned long main = 0;  // guarded by the GIL
  if (main == 0) {
    const nb::object thread = nb::module_::import_("threading").attr("main_thread")();
    main = nb::cast<unsigned long>(thread.attr("ident"));
    pthread_atfork(nullptr, nullptr, [] { main = PyThread_get_thread_ident(); });
  }
  return main == PyThread_get_thread_ident();
}

// Runs a batch call, letting Python's signal handlers run twenty times a second.
template <class Call>
ringmill_status interruptibly(uint64_t first_index, Call call) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point last = Clock::now();
  const auto poll = [](void* context) {
    auto& polled = *static_cast<Clock::time_point*>(context);
    if (Clock::now() - polled < std::chrono::milliseconds(50)) return 0;
    const nb::gil_scoped_acquire gil;
    polled = Clock::now();
    return PyErr_CheckSignals();
  };
  const ringmill_options options = {sizeof options, nullptr, is_main_thread() ? +poll : nullptr,
                                    &last, first_index};
  return without_gil([&] { return call(&options); });
}

void bind_arrow(nb::module_& m);
void bind_buffer(nb::module_& m);
void bind_dlpack(nb::module_& m);
void bind_layout(nb::module_& m);
void bind_rows(nb::module_& m);
void bind_outputs(nb::module_& m);
void bind_run(nb::module_& m);
void bind_key_lists(nb::module_& m, nb::class_<Scheme>& scheme);
void bind_single_use(nb::module_& m);
void bind_cipher(nb::class_<Scheme>& scheme);
void bind_kem(nb::class_<Scheme>& scheme);
void bind_hpke(nb::class_<Scheme>& scheme);
void bind_signer(nb::class_<Scheme>& scheme);
void bind_hash(nb::module_& m);
void bind_ring(nb::module_& m);
void bind_ring_arrays(nb::module_& m);
