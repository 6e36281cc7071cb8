# The Python package's native parts. The module uses the stable ABI if scikit-build-core's setting
# wheel.py-api asks for it, as `make wheels` does.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)
if(SKBUILD_SABI_COMPONENT)
  set(abi STABLE_ABI)
endif()

file(GLOB binding_sources CONFIGURE_DEPENDS python/binding/*.cpp)
nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS ${abi} ${binding_sources})
target_link_libraries(_native PRIVATE ringmill)
target_compile_options(_native PRIVATE -Wall -Wextra)
set_target_properties(_native PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
set_target_properties(ringmill_probes PROPERTIES EXCLUDE_FROM_ALL OFF)
install(TARGETS _native ringmill ringmill_probes LIBRARY DESTINATION ringmill)
install(FILES include/ringmill.h DESTINATION ringmill/include)
