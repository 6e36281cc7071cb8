// The state of one loaded provider, which OpenSSL calls its provctx.
#pragma once

#include <array>
#include <memory>

#include "algorithms.hpp"
#include "default_provider.hpp"
#include "errors.hpp"
#include "ringmill.h"

namespace ringmill::provider {

class Context;

// One algorithm of a loaded provider. Keys and operations start from a copy of it.
struct Scheme {
  const Context* context;
  const Algorithm* algorithm;
  const ringmill_scheme* handle;

  const ErrorQueue& errors() const;
  const ringmill_algorithm& sizes() const { return *ringmill_scheme_algorithm(handle); }
  bool is_hybrid() const { return algorithm->kind == Kind::hybrid; }
};

class Context {
 public:
  Context(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core);

  const ErrorQueue& errors() const { return errors_; }
  const DefaultProvider& default_provider() const { return default_provider_; }
  Scheme scheme(size_t index) const { return {this, &kAlgorithms[index], schemes_[index].get()}; }

  // Without X25519 the hybrid could only fail, and it would hide another provider's that works.
  bool offers_hybrid() const { return default_provider_.has(OSSL_OP_KEYEXCH, "X25519"); }

 private:
  struct Close {
    void operator()(ringmill_scheme* scheme) const { ringmill_scheme_close(scheme); }
  };

  ErrorQueue errors_;
  DefaultProvider default_provider_;
  std::array<std::unique_ptr<ringmill_scheme, Close>, kAlgorithms.size()> schemes_;
};

inline const ErrorQueue& Scheme::errors() const { return context->errors(); }

}  // namespace ringmill::provider
