// What a parameter set tells the staged engine (stages.hpp), and how a family registers its
// kernels.
#pragma once

#include "base/memory.hpp"
#include "engines/algorithm.hpp"

namespace ringmill {

// An expanded key holds all that the kernels can work out from a key alone. It has two parts: bytes
// that begin with the key's full encoding, and the public matrix in the NTT domain.
struct ExpandedKeySize {
  constexpr uint32_t matrix_offset() const { return round_up<uint32_t>(bytes, kCacheLine); }

  // With a cache line to spare, since kernels may read that far past a row.
  constexpr uint32_t total() const { return matrix_offset() + matrix + kCacheLine; }

  uint32_t bytes = 0, matrix = 0;
};

// What the engine knows about one kind of key.
struct StagedKeyInfo {
  ExpandedKeySize expanded;

  // Why a key of the right size can be refused. Null if every such key is valid.
  const char* check_message = nullptr;
};

// For a scheme with an elliptic curve: the members of KeyedAlgorithm that concern its tables.
struct StagedCurve {
  size_t multiples_size;
  void (*write_multiples)(Target target, uint8_t* multiples, Row public_key);
  void (*prepare)(int device);
};

// The base class of a family's parameter sets.
struct StagedSet {
  constexpr const StagedKeyInfo& key(KeyKind kind) const {
    return kind == KeyKind::public_key ? public_key : secret_key;
  }

  Description description;
  StagedKeyInfo public_key, secret_key;

  // Where an expanded secret key holds the public key. Zero if it does not determine one.
  uint32_t public_key_offset;

  // Rough nanoseconds on one core: to sign or decapsulate an item, and for any other operation.
  double secret_key_cost_ns, other_cost_ns;

  // Whether it takes more of the stack than a call usually wipes, as polynomials of degree above
  // 256 and vectors of points do.
  bool uses_deep_stack = false;

  const StagedCurve* curve = nullptr;
};

struct StagedCpuBackend {
  uint64_t (*run)(const StagedSet& set, Operation operation, const Job& job);
};

struct StagedGpuBackend {
  size_t (*workspace_size)(const StagedSet& set, Operation operation, uint64_t count);
  void (*launch)(const StagedSet& set, Operation operation, const Job& job,
                 gpu::LaunchContext context);
};

// A family's program, as compiled for each CPU target and for the GPU.
struct StagedBackends {
  const StagedCpuBackend& (*cpu)(Target target);
  const StagedGpuBackend* gpu;  // null in a build without CUDA
};

// The set must live as long as the process.
std::unique_ptr<const Algorithm> make_staged_algorithm(const StagedSet& set,
                                                       StagedBackends backends);

}  // namespace ringmill

// Declares a family's back ends, in namespace ringmill. Its cpu/kernels.cpp and cuda/kernels.cu
// define them.
#define RINGMILL_DECLARE_STAGED_BACKENDS(name)             \
  RINGMILL_FOR_TARGETS(extern const StagedCpuBackend name) \
  namespace cuda {                                         \
  extern const StagedGpuBackend name;                      \
  }

#ifdef RINGMILL_GPU_KERNELS
#define RINGMILL_STAGED_GPU_BACKEND(name) &cuda::name
#else
#define RINGMILL_STAGED_GPU_BACKEND(name) nullptr
#endif

// The StagedBackends that were declared with this name.
#define RINGMILL_STAGED_BACKENDS(name)                                              \
  StagedBackends {                                                                  \
    [](Target t) -> const StagedCpuBackend& { return RINGMILL_DISPATCH(t, name); }, \
        RINGMILL_STAGED_GPU_BACKEND(name)                                           \
  }
