cmake_minimum_required(VERSION 3.16)
project(kcol_tests CXX)
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-g -Wall -Wextra -Wpedantic -Werror)

find_package(kcol 0.1 REQUIRED)

add_executable(api_static api.cpp)
target_link_libraries(api_static PRIVATE kcol::kcol)

add_executable(api_shared api.cpp)
target_link_libraries(api_shared PRIVATE kcol::shared)
