# The static library, libringmill.a. It holds one object, linked in the shared library's order, in
# which only the C ABI is global. From an archive of separate objects, a program's linker could take
# an inline function that was compiled for AVX-512, and call it on an older processor.
set(static_objects ${common_objects})
foreach(part IN LISTS device_parts)
  list(APPEND static_objects $<TARGET_OBJECTS:${part}>)
endforeach()
if(CMAKE_CUDA_COMPILER_LOADED)
  set(static_runtime $<TARGET_FILE:CUDA::cudart_static>)
endif()

# objcopy cannot make a "unique" symbol local, so each becomes weak first.
add_custom_command(OUTPUT whole.o
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o whole.o ${static_objects} ${static_runtime}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* whole.o
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=ringmill_* whole.o
  DEPENDS ringmill ${static_objects} COMMAND_EXPAND_LISTS VERBATIM)

# The shared library's reason for -z now holds for the program that this one becomes part of.
set(static_needs ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER static_needs INCLUDE REGEX "c\\+\\+")
list(TRANSFORM static_needs PREPEND -l)
list(APPEND static_needs -lm -ldl -lrt -pthread -Wl,-z,now)

add_library(ringmill_static STATIC EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/whole.o)
target_link_libraries(ringmill_static INTERFACE ${static_needs})
target_include_directories(ringmill_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(ringmill_static PROPERTIES OUTPUT_NAME ringmill EXPORT_NAME static LINKER_LANGUAGE C)
