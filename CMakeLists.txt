cmake_minimum_required(VERSION 3.20)
project(pedbayes_ros)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python3_EXECUTABLE}" -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 CONFIG REQUIRED HINTS "${pybind11_hint}")

# Each kernel/NAME.cpp becomes the module pedbayes_ros._NAME.
file(GLOB kernel_sources CONFIGURE_DEPENDS kernel/*.cpp)
foreach(source ${kernel_sources})
  get_filename_component(name "${source}" NAME_WE)
  pybind11_add_module(_${name} NO_EXTRAS "${source}")
  target_compile_features(_${name} PRIVATE cxx_std_17)
  target_compile_options(_${name} PRIVATE -Wall -fno-math-errno -ffp-contract=fast)
endforeach()
