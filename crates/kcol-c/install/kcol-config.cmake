# Defines the targets kcol::kcol, which is the static library, and kcol::shared.
if(TARGET kcol::kcol)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)
get_filename_component(_kcol_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(kcol::kcol STATIC IMPORTED)
set_target_properties(kcol::kcol PROPERTIES
  IMPORTED_LOCATION "${_kcol_prefix}/lib/libkcol_c.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_kcol_prefix}/include"
  INTERFACE_LINK_LIBRARIES "Threads::Threads;${CMAKE_DL_LIBS};m")

add_library(kcol::shared SHARED IMPORTED)
set_target_properties(kcol::shared PROPERTIES
  IMPORTED_LOCATION "${_kcol_prefix}/lib/libkcol_c${CMAKE_SHARED_LIBRARY_SUFFIX}"
  IMPORTED_NO_SONAME TRUE
  INTERFACE_INCLUDE_DIRECTORIES "${_kcol_prefix}/include")

unset(_kcol_prefix)
