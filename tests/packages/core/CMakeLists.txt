# A program on the core alone: from a CHECKOUT, or else as it was installed.
cmake_minimum_required(VERSION 3.18)
project(counter CXX)
set(CMAKE_CXX_STANDARD 17)

if(CHECKOUT)
  set(SQECS_WITH_SQLITE OFF)
  set(SQECS_OPTIMISE OFF)
  add_subdirectory("${CHECKOUT}/ext/cmake" sqlite-ecs)
else()
  find_package(sqlite-ecs REQUIRED COMPONENTS core)
endif()

add_executable(counter counter.cpp)
target_link_libraries(counter PRIVATE sqlite-ecs::core)
