# Native parts of the test suite. pytest runs them all from testing/ in the build folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)

# The library again, with its CUDA kernels compiled as C++ over an emulated device.
set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
add_ringmill_library(ringmill_emulated emulator/fibres.cpp emulator/runtime.cpp ${cuda_sources})
target_include_directories(ringmill_emulated BEFORE PRIVATE emulator)
target_compile_definitions(ringmill_emulated PRIVATE RINGMILL_GPU_KERNELS)
target_compile_options(ringmill_emulated PRIVATE -O2)
set_target_properties(ringmill_emulated PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)
