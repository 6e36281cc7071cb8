# Native parts of the test suite. pytest runs them all from testing/ in the build folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)

# The library again, with its CUDA kernels compiled as C++ over an emulated device.
set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
add_ringmill_library(ringmill_emulated emulator/fft.cpp emulator/fibres.cpp emulator/runtime.cpp ${cuda_sources})
target_include_directories(ringmill_emulated BEFORE PRIVATE emulator)
target_compile_definitions(ringmill_emulated PRIVATE RINGMILL_GPU_KERNELS)
target_compile_options(ringmill_emulated PRIVATE -O2)
set_target_properties(ringmill_emulated PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)

function(add_c_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ringmill)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic)
endfunction()
add_c_program(c_abi native/c_abi.c)
add_c_program(c_hash native/c_hash.c)
add_c_program(c_kem native/c_kem.c)
add_c_program(c_ring native/c_ring.c)
add_c_program(c_signer native/c_signer.c)
add_c_program(c_example ../examples/batch.c)

# With this definition, ct::declassify tells Valgrind too. It adds a few instructions that do nothing.
include(CheckIncludeFile)
check_include_file(valgrind/memcheck.h HAVE_VALGRIND)
if(HAVE_VALGRIND)
  target_compile_definitions(ringmill_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:RINGMILL_VALGRIND>)
  add_c_program(secrets native/secrets.c)
endif()

foreach(target IN LISTS vector_targets)
  add_library(kernels_${target} STATIC ../src/platform/memory.cpp)  # of which a program links what it uses
  target_link_libraries(kernels_${target} PUBLIC ringmill_options ringmill_${target})
  add_executable(limits_${target} native/limits.cpp)
  target_link_libraries(limits_${target} PRIVATE kernels_${target})
  target_compile_options(limits_${target} PRIVATE -O1)
endforeach()
