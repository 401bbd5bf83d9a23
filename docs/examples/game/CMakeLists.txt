# Copy this folder anywhere, and build it:
#   cmake -B build -DSQLITE_ECS_URL=file:///path/to/sqlite-ecs && cmake --build build --parallel
# Without that URL, it looks for the library that `make install` installed.
cmake_minimum_required(VERSION 3.18)
project(game CXX)
set(CMAKE_CXX_STANDARD 17)

if(SQLITE_ECS_URL)
  include(FetchContent)
  FetchContent_Declare(sqlite-ecs
    GIT_REPOSITORY ${SQLITE_ECS_URL} GIT_TAG HEAD SOURCE_SUBDIR ext/cmake)
  FetchContent_MakeAvailable(sqlite-ecs)
else()
  find_package(sqlite-ecs 0.2 REQUIRED)
endif()

add_executable(game main.cpp)
target_link_libraries(game PRIVATE sqlite-ecs::sqlite-ecs)
