# For FetchContent with SOURCE_SUBDIR ext/cmake, or add_subdirectory. The targets are those that
# find_package(sqlite-ecs) gives after `make install`:
#   sqlite-ecs::sqlite-ecs  the whole library, which links SQLite
#   sqlite-ecs::core        sqecs.h and sqecs.hpp, with no SQLite
cmake_minimum_required(VERSION 3.18)

get_filename_component(root "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
file(STRINGS "${root}/src/include/sqecs.h" version_line REGEX "^#define SQECS_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(sqlite-ecs VERSION ${version} LANGUAGES C)

option(SQECS_WITH_SQLITE "Build the SQLite extension, and not only the core" ON)
option(SQECS_OPTIMISE "With GCC or Clang, optimise the library in any type of build" ON)

find_package(Threads REQUIRED)

function(sqecs_add_library name)
  add_library(${name} STATIC ${ARGN})
  set_target_properties(${name} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
                        POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${name} PRIVATE "${root}/src"
                             PUBLIC "${root}/src/include" "${root}/ext/include")
  # These come after the game's own flags. Fast math and fused multiply-adds would change results.
  if(MSVC)
    target_compile_options(${name} PRIVATE /fp:precise
                           $<$<C_COMPILER_ID:MSVC>:/experimental:c11atomics>)
    target_compile_definitions(${name} PRIVATE _CRT_SECURE_NO_WARNINGS)
  elseif(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${name} PRIVATE $<$<BOOL:${SQECS_OPTIMISE}>:-O3> -fno-fast-math
                           -ffp-contract=off -fno-math-errno)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND NOT APPLE)
      target_compile_options(${name} PRIVATE -mpopcnt)
    endif()
  endif()
endfunction()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS "${root}/src/*.c")
sqecs_add_library(sqecs-core ${core_sources})
target_link_libraries(sqecs-core PUBLIC Threads::Threads $<$<BOOL:${UNIX}>:m>)

add_library(sqecs-core-only INTERFACE)
target_link_libraries(sqecs-core-only INTERFACE sqecs-core)
target_compile_definitions(sqecs-core-only INTERFACE SQECS_CORE_ONLY)
add_library(sqlite-ecs::core ALIAS sqecs-core-only)

if(SQECS_WITH_SQLITE)
  if(NOT TARGET SQLite::SQLite3)
    find_package(SQLite3 3.40)
  endif()
  if(NOT TARGET SQLite::SQLite3)
    message(FATAL_ERROR "sqlite-ecs needs SQLite 3.40 or later, with its headers. Install it, or "
                        "define the target SQLite::SQLite3, or set SQECS_WITH_SQLITE to OFF.")
  endif()
  file(GLOB_RECURSE extension_sources CONFIGURE_DEPENDS "${root}/ext/*.c")
  list(FILTER extension_sources EXCLUDE REGEX "/ext/(console|inspector|wasm)/[^/]*$")
  sqecs_add_library(sqecs ${extension_sources})
  target_include_directories(sqecs PRIVATE "${root}/ext")
  target_compile_definitions(sqecs PRIVATE SQLITE_CORE)
  target_link_libraries(sqecs PUBLIC sqecs-core SQLite::SQLite3)
  add_library(sqlite-ecs::sqlite-ecs ALIAS sqecs)
endif()
