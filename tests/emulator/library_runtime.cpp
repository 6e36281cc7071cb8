// Compiles the library's use of the CUDA runtime as C++, over the emulated one.
#include "gpu/graph.cu"    // NOLINT(bugprone-suspicious-include)
#include "gpu/runtime.cu"  // NOLINT(bugprone-suspicious-include)
