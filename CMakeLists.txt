cmake_minimum_required(VERSION 3.20)
project(pedbayes_ros)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(KERNELS_ONLY "Build nothing that needs ROS, as setup.py does" OFF)

if(NOT KERNELS_ONLY)
  find_package(ament_cmake REQUIRED)
  find_package(ament_cmake_python REQUIRED)
  find_package(rosidl_default_generators REQUIRED)
  find_package(geometry_msgs REQUIRED)
  find_package(std_msgs REQUIRED)
  rosidl_generate_interfaces(${PROJECT_NAME}
    msg/CameraPose.msg msg/Detection.msg msg/DetectionArray.msg msg/Evidence.msg msg/People.msg msg/Person.msg
    msg/Scene.msg srv/Follow.srv
    DEPENDENCIES geometry_msgs std_msgs)
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python3_EXECUTABLE}" -m pybind11 --cmakedir
  OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 CONFIG REQUIRED HINTS "${pybind11_hint}")

pybind11_add_module(_kernels NO_EXTRAS kernel/module.cpp)
target_compile_features(_kernels PRIVATE cxx_std_17)
target_compile_options(_kernels PRIVATE -Wall -fno-math-errno -ffp-contract=fast)

if(KERNELS_ONLY)
  return()
endif()

# rosidl has installed a Python package of this name already. Ours is laid over it.
ament_get_python_install_dir(python_dir)
install(DIRECTORY ${PROJECT_NAME}/ DESTINATION "${python_dir}/${PROJECT_NAME}"
  PATTERN "__pycache__" EXCLUDE PATTERN "*.pyc" EXCLUDE PATTERN "*.so" EXCLUDE)
install(TARGETS _kernels LIBRARY DESTINATION "${python_dir}/${PROJECT_NAME}")

foreach(program detector background localiser validator reidentifier one_process pedbayes)
  if(program STREQUAL "pedbayes")
    set(module cli.main)
  else()
    set(module nodes.${program})
  endif()
  configure_file(resource/program.in programs/${program} @ONLY
    FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/programs/${program}" DESTINATION lib/${PROJECT_NAME})
endforeach()
install(PROGRAMS "${CMAKE_CURRENT_BINARY_DIR}/programs/pedbayes" DESTINATION bin)
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" TIMEOUT 3600
    ENV ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST)
endif()

ament_package()

# Newer releases of ament install their empty __init__.py only in ament_package.
install(FILES ${PROJECT_NAME}/__init__.py DESTINATION "${python_dir}/${PROJECT_NAME}")
