# A project of its own, against an installed ringmill: cmake -S examples -B out -DCMAKE_PREFIX_PATH=...
cmake_minimum_required(VERSION 3.25)
project(ringmill_example LANGUAGES C)

find_package(ringmill 0.1 REQUIRED)
add_executable(batch batch.c)
target_link_libraries(batch PRIVATE ringmill::ringmill)

if(TARGET ringmill::static)
  add_executable(batch_static batch.c)
  target_link_libraries(batch_static PRIVATE ringmill::static)
endif()
