cmake_minimum_required(VERSION 3.25.1)
file(STRINGS include/ringmill.h version REGEX "define RINGMILL_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(ringmill VERSION ${version} LANGUAGES C CXX)

set(RINGMILL_CUDA AUTO CACHE STRING "ON, OFF, or AUTO to build CUDA kernels if nvcc is found")
set(RINGMILL_OPENSSL AUTO CACHE STRING "ON, OFF, or AUTO to build the provider if OpenSSL's headers are found")
option(RINGMILL_WERROR "Treat warnings as errors" OFF)
option(RINGMILL_PORTABLE "Leave out the AVX2, AVX-512 and NEON kernels" OFF)
option(RINGMILL_TESTS "Build the programs and libraries that the tests run" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
include(cmake/cuda.cmake)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${RINGMILL_WERROR})
include(GNUInstallDirs)
find_package(Threads REQUIRED)

# A family is a folder under src/schemes, and one line in src/api/registry.cpp.
file(GLOB host_sources CONFIGURE_DEPENDS src/api/*.cpp src/api/*/*.cpp src/base/*.cpp src/batch/*.cpp
  src/engines/*.cpp src/engines/*/*.cpp src/gpu/*.cpp src/ring/*.cpp src/ring/*/host/*.cpp)
list(FILTER host_sources EXCLUDE REGEX "(no_runtime|host/request).cpp$")
# These name the GPU's kernels, if there are any.
file(GLOB dispatch_sources CONFIGURE_DEPENDS src/schemes/*/*.cpp src/ring/*/host/request.cpp)
file(GLOB cuda_sources CONFIGURE_DEPENDS
  src/ring/*/cuda/*.cu src/engines/*/cuda/*.cu src/schemes/*/cuda/*.cu)
file(GLOB vector_sources CONFIGURE_DEPENDS src/ring/*/cpu/*.cpp src/ring/mod2048/*.cpp
  src/curve25519/*.cpp src/symmetric/*.cpp src/engines/*/cpu/*.cpp src/schemes/*/cpu/*.cpp)

add_library(ringmill_options INTERFACE)
target_include_directories(ringmill_options INTERFACE include src)
target_compile_options(ringmill_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-fno-strict-aliasing>")

# SWIFFTX's constants are decimals of pi and e. A cross build needs CMAKE_CROSSCOMPILING_EMULATOR.
add_executable(swifftx_digits src/schemes/swifftx/generate/digits.cpp)
target_link_libraries(swifftx_digits PRIVATE ringmill_options)
add_custom_command(OUTPUT swifftx_constants.cpp COMMAND swifftx_digits swifftx_constants.cpp
  DEPENDS swifftx_digits)

add_library(ringmill_host OBJECT ${host_sources} swifftx_constants.cpp)
target_link_libraries(ringmill_host PRIVATE ringmill_options)
target_compile_options(ringmill_host PRIVATE $<$<CONFIG:Release>:-O2>)
set(common_objects $<TARGET_OBJECTS:ringmill_host>)

# Vector code is compiled once for each target. The portable one is linked first, so that it supplies
# any inline function that the targets share. src/base/target.cpp tests for the same features.
set(vector_targets portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT RINGMILL_PORTABLE)
  target_compile_definitions(ringmill_options INTERFACE RINGMILL_X86_TARGETS)
  list(APPEND vector_targets avx2 avx512)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt -mpclmul -maes -mtune=skylake)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64" AND NOT RINGMILL_PORTABLE)
  target_compile_definitions(ringmill_options INTERFACE RINGMILL_ARM_TARGETS)
  list(APPEND vector_targets neon)
  set(neon_flags -march=armv8-a+crypto -DRINGMILL_ARM_NEON)
endif()
foreach(target IN LISTS vector_targets)
  add_library(ringmill_${target} OBJECT ${vector_sources})
  target_link_libraries(ringmill_${target} PRIVATE ringmill_options)
  target_compile_definitions(ringmill_${target} PUBLIC RINGMILL_TARGET=${target})
  target_compile_options(ringmill_${target} PUBLIC ${${target}_flags})
  list(APPEND common_objects $<TARGET_OBJECTS:ringmill_${target}>)
endforeach()

# The rest comes in two kinds: for a build with no GPU, and over CUDA or the tests' emulator of it.
add_library(ringmill_no_gpu OBJECT EXCLUDE_FROM_ALL ${dispatch_sources} src/gpu/no_runtime.cpp)
target_link_libraries(ringmill_no_gpu PRIVATE ringmill_options)
add_library(ringmill_dispatch OBJECT EXCLUDE_FROM_ALL ${dispatch_sources})
target_link_libraries(ringmill_dispatch PRIVATE ringmill_options)
target_compile_definitions(ringmill_dispatch PRIVATE RINGMILL_GPU_KERNELS)

# The shared library, over the given object libraries.
function(add_ringmill_library name)
  add_library(${name} SHARED ${common_objects})
  target_link_libraries(${name} PRIVATE ${ARGN} Threads::Threads)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ringmill LINKER_LANGUAGE CXX)
  if(NOT APPLE)
    # Binding a symbol on its first call would save the registers, and their secrets, on the stack.
    # The library's threads never end, so dlclose must not unload their code.
    target_link_options(${name} PRIVATE LINKER:-z,now LINKER:-z,nodelete
      LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map)
  endif()
endfunction()

if(CMAKE_CUDA_COMPILER_LOADED)
  find_package(CUDAToolkit REQUIRED)
  add_library(ringmill_cuda_runtime OBJECT src/gpu/runtime.cu src/gpu/driver.cu src/gpu/graph.cu)
  add_library(ringmill_cuda OBJECT src/gpu/cufft.cu ${cuda_sources})
  foreach(part ringmill_cuda_runtime ringmill_cuda)
    target_link_libraries(${part} PRIVATE ringmill_options CUDA::cudart_static)
    target_compile_options(${part} PRIVATE --expt-relaxed-constexpr -Xcompiler=-Wall,-Wextra)
  endforeach()
  target_compile_definitions(ringmill_cuda PRIVATE RINGMILL_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  set(over_cuda ringmill_dispatch ringmill_cuda_runtime ringmill_cuda)
  set(device_parts ${over_cuda})
else()
  set(device_parts ringmill_no_gpu)
endif()
add_ringmill_library(ringmill ${device_parts})

include(cmake/probes.cmake)

if(NOT APPLE)
  include(cmake/static.cmake)
endif()

if(SKBUILD)
  include(cmake/python.cmake)
else()
  include(cmake/install.cmake)
endif()

include(cmake/provider.cmake)

if(RINGMILL_TESTS)
  add_subdirectory(tests)
endif()
