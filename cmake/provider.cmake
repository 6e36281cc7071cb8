# The OpenSSL provider, ringmill.so (docs/openssl.md). It needs OpenSSL's headers, from 3.0 on, and
# none of its libraries. OPENSSL_ROOT_DIR may name their prefix.
if(NOT RINGMILL_OPENSSL)
  return()
endif()

# A cross compiler, or one with a sysroot, may be unable to use the host's headers.
function(check_openssl_headers result folder)
  try_compile(compiles SOURCE_FROM_CONTENT check.cpp "#include <openssl/err.h>\nint main() {}\n"
    CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${folder} NO_CACHE)
  set(${result} ${compiles} PARENT_SCOPE)
endfunction()

find_path(RINGMILL_OPENSSL_HEADERS openssl/core_dispatch.h  # which came with 3.0
  HINTS ${OPENSSL_ROOT_DIR} ENV OPENSSL_ROOT_DIR PATH_SUFFIXES include VALIDATOR check_openssl_headers)
if(NOT RINGMILL_OPENSSL_HEADERS)
  if(NOT RINGMILL_OPENSSL STREQUAL "AUTO")
    message(FATAL_ERROR "RINGMILL_OPENSSL is ON, but no usable headers of OpenSSL 3.0 or later were found")
  endif()
  message(STATUS "No usable headers of OpenSSL 3.0 or later: building ringmill without its provider")
  return()
endif()

file(GLOB provider_sources CONFIGURE_DEPENDS provider/*.cpp)
add_library(ringmill_provider MODULE ${provider_sources})
target_link_libraries(ringmill_provider PRIVATE ringmill)
target_include_directories(ringmill_provider SYSTEM PRIVATE ${RINGMILL_OPENSSL_HEADERS})
target_compile_options(ringmill_provider PRIVATE -Wall -Wextra $<$<CONFIG:Release>:-O2>)
set_target_properties(ringmill_provider PROPERTIES OUTPUT_NAME ringmill PREFIX "" SUFFIX .so
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/ossl-modules
  INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/..)
if(NOT APPLE)
  # The library keeps memory for each thread, so it must stay loaded after OpenSSL closes the module.
  target_link_options(ringmill_provider PRIVATE LINKER:-z,now LINKER:-z,nodelete
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/provider/exports.map)
endif()

# Either way, the module lies one folder below the library.
if(SKBUILD)
  install(TARGETS ringmill_provider LIBRARY DESTINATION ringmill/ossl-modules)
else()
  install(TARGETS ringmill_provider LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/ossl-modules)
endif()
