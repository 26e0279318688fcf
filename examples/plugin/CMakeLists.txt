cmake_minimum_required(VERSION 3.22)
project(flopcheck-example LANGUAGES CXX)

find_package(flopcheck REQUIRED)

add_library(flopcheck-example MODULE plugin.cpp)
set_target_properties(flopcheck-example PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
target_link_libraries(flopcheck-example PRIVATE flopcheck::plugin ${CMAKE_DL_LIBS})
