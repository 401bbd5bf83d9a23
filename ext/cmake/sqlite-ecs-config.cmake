# find_package(sqlite-ecs) gives the targets sqlite-ecs::sqlite-ecs and sqlite-ecs::core. With
# COMPONENTS core, it gives only the second, and doesn't look for SQLite.
include(CMakeFindDependencyMacro)

foreach(_sqecs_component IN LISTS ${CMAKE_FIND_PACKAGE_NAME}_FIND_COMPONENTS)
  if(NOT _sqecs_component MATCHES "^(core|sqlite-ecs)$")
    set(${CMAKE_FIND_PACKAGE_NAME}_FOUND FALSE)
    set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE
        "There is no component ${_sqecs_component}: there are core and sqlite-ecs.")
    return()
  endif()
endforeach()

function(_sqecs_import name)
  get_filename_component(prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  if(NOT TARGET ${name})
    add_library(${name} STATIC IMPORTED)
    set_target_properties(${name} PROPERTIES IMPORTED_LOCATION "${prefix}/lib/libsqecs.a"
                          INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include"
                          INTERFACE_LINK_LIBRARIES "Threads::Threads;m")
    set_property(TARGET ${name} APPEND PROPERTY ${ARGN})
  endif()
endfunction()

find_dependency(Threads)
_sqecs_import(sqlite-ecs::core INTERFACE_COMPILE_DEFINITIONS SQECS_CORE_ONLY)

if(NOT "${${CMAKE_FIND_PACKAGE_NAME}_FIND_COMPONENTS}" STREQUAL "core")
  if(NOT TARGET SQLite::SQLite3)
    find_dependency(SQLite3 3.40)
  endif()
  _sqecs_import(sqlite-ecs::sqlite-ecs INTERFACE_LINK_LIBRARIES SQLite::SQLite3)
endif()
