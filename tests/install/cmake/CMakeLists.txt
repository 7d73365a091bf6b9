cmake_minimum_required(VERSION 3.13)
project(user C)

find_package(ambi 999 QUIET)
if(ambi_FOUND)
  message(FATAL_ERROR "ambi ${ambi_VERSION} passed for release 999")
endif()

find_package(ambi 1.0 REQUIRED)
add_executable(user user.c)
target_link_libraries(user PRIVATE ambi::ambi m)
