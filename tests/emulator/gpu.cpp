// The library's own use of CUDA, over runtime.cpp.
#include "platform/gpu_cuda.cu"  // NOLINT(bugprone-suspicious-include)
