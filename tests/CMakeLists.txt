# Native parts of the test suite. pytest runs them all from testing/ in the build folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)

# The library again, with its CUDA kernels compiled as C++ over an emulated device.
set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CXX)
add_library(emulated_runtime OBJECT emulator/fibres.cpp emulator/graphs.cpp
  emulator/library_runtime.cpp emulator/runtime.cpp)
add_library(emulated_kernels OBJECT emulator/fft.cpp ${cuda_sources})
foreach(part emulated_runtime emulated_kernels)
  target_link_libraries(${part} PRIVATE ringmill_options)
  target_include_directories(${part} BEFORE PUBLIC emulator)
  target_compile_options(${part} PRIVATE -O2)
endforeach()
set(over_emulator ringmill_dispatch emulated_runtime emulated_kernels)
add_ringmill_library(ringmill_emulated ${over_emulator})
set_target_properties(ringmill_emulated PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)

function(add_c_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ringmill)
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic)
endfunction()
add_c_program(c_abi native/c_abi.c)
add_c_program(c_hash native/c_hash.c)
add_c_program(c_hpke native/c_hpke.c)
add_c_program(c_kem native/c_kem.c)
add_c_program(c_ring native/c_ring.c)
add_c_program(c_signer native/c_signer.c)
add_c_program(c_example ../examples/batch.c)

if(TARGET ringmill_static)
  add_executable(c_example_static ../examples/batch.c)
  target_link_libraries(c_example_static PRIVATE ringmill_static)
endif()

add_executable(device_choice native/device_choice.cpp ../src/api/call/device_choice.cpp)
target_link_libraries(device_choice PRIVATE ringmill_options)

add_executable(cgroup native/cgroup.cpp ../src/base/cgroup.cpp)
target_link_libraries(cgroup PRIVATE ringmill_options)

add_executable(key_tables native/key_tables.cpp ${common_objects})
target_link_libraries(key_tables PRIVATE ringmill_options ${over_emulator} Threads::Threads)

# With this definition, ct::declassify tells Valgrind too. It adds a few instructions that do nothing.
include(CheckIncludeFile)
check_include_file(valgrind/memcheck.h HAVE_VALGRIND)
if(HAVE_VALGRIND)
  target_compile_definitions(ringmill_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:RINGMILL_VALGRIND>)
endif()
add_subdirectory(trust)

foreach(target IN LISTS vector_targets)
  add_library(kernels_${target} STATIC ../src/base/memory.cpp ../src/base/threads.cpp)  # of which a program links what it uses
  target_link_libraries(kernels_${target} PUBLIC ringmill_options ringmill_${target})
  foreach(program limits parts samplers sponge_groups)
    add_executable(${program}_${target} native/${program}.cpp)
    target_link_libraries(${program}_${target} PRIVATE kernels_${target})
  endforeach()
  target_compile_options(limits_${target} PRIVATE -O1)
endforeach()

set(under_parts ../src/gpu/buffer.cpp ../src/base/memory.cpp ../src/gpu/device_pool.cpp
  ../src/gpu/deferred_free.cpp ../src/gpu/pinned_pages.cpp)
add_executable(parts_emulated native/parts.cpp ${under_parts})
target_link_libraries(parts_emulated PRIVATE emulated_runtime ringmill_options Threads::Threads)
target_compile_options(parts_emulated PRIVATE -O1)
if(CMAKE_CUDA_COMPILER_LOADED)
  add_executable(parts_cuda native/parts.cu ${under_parts})
  target_link_libraries(parts_cuda PRIVATE ringmill_cuda_runtime ringmill_options Threads::Threads)
  target_compile_options(parts_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  list(GET CMAKE_CUDA_ARCHITECTURES -1 last_architecture)
  set_target_properties(parts_cuda PROPERTIES CUDA_ARCHITECTURES ${last_architecture})
endif()

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz fuzz/native.cpp)
  target_link_libraries(fuzz PRIVATE ringmill)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()

# Logs the calls that the OpenSSL provider makes in another program.
add_library(call_log SHARED provider/call_log.c)
target_include_directories(call_log PRIVATE ../include)
target_link_libraries(call_log PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(call_log PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)

# Stand-ins for parts of the system that fail, or that must repeat.
add_library(fixed_entropy SHARED native/fixed_entropy.c)
add_library(no_entropy SHARED native/no_entropy.c)
add_library(old_driver SHARED native/old_driver.c)
set_target_properties(fixed_entropy no_entropy PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing)
set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/testing/old-driver)
