# The loops that `ringmill bench` measures limits with. They are no part of the C library.
file(GLOB probe_sources CONFIGURE_DEPENDS src/probes/*.cpp)
add_library(ringmill_probes MODULE EXCLUDE_FROM_ALL ${probe_sources} swifftx_constants.cpp
  src/base/target.cpp)
target_link_libraries(ringmill_probes PRIVATE ringmill_options)
add_dependencies(ringmill_probes ringmill_host)  # which generates the constants

foreach(target IN LISTS vector_targets)
  add_library(probes_${target} OBJECT EXCLUDE_FROM_ALL src/probes/cpu/core.cpp
    src/symmetric/keccak_sliced.cpp)
  target_link_libraries(probes_${target} PRIVATE ringmill_options)
  target_compile_definitions(probes_${target} PRIVATE RINGMILL_TARGET=${target})
  target_compile_options(probes_${target} PRIVATE ${${target}_flags} -fwrapv)
  target_link_libraries(ringmill_probes PRIVATE probes_${target})
endforeach()

if(CMAKE_CUDA_COMPILER_LOADED)
  file(GLOB probe_kernels CONFIGURE_DEPENDS src/probes/*.cu)
  target_sources(ringmill_probes PRIVATE ${probe_kernels} src/gpu/buffer.cpp src/base/memory.cpp
    src/gpu/deferred_free.cpp src/gpu/device_pool.cpp src/gpu/pinned_pages.cpp)
  target_link_libraries(ringmill_probes PRIVATE ringmill_cuda_runtime CUDA::cudart_static Threads::Threads)
  target_compile_definitions(ringmill_probes PRIVATE RINGMILL_GPU_KERNELS)
  target_compile_options(ringmill_probes PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
endif()
if(NOT APPLE)
  target_link_options(ringmill_probes PRIVATE LINKER:--no-undefined
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/src/api/exports.map)
endif()
