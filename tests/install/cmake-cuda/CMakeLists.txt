# A project that never enables C, and links device code.
cmake_minimum_required(VERSION 3.13)
project(user CUDA)

find_package(ambi 1.1 REQUIRED)
get_target_property(options ambi::ambi INTERFACE_COMPILE_OPTIONS)
if(NOT options MATCHES "CXX.*CUDA")
  message(FATAL_ERROR "C++ and CUDA get no flags: ${options}")
endif()
add_executable(user user.cu)
set_target_properties(user PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(user PRIVATE ambi::ambi)
