# The C and C++ examples, as a project of their own that uses an installed gpualgo.
cmake_minimum_required(VERSION 3.25)
project(gpualgo_examples LANGUAGES C CXX)

find_package(gpualgo 1.0 REQUIRED)

foreach(name p_system neighbors best_segment)
  add_executable(${name} c/${name}.c)
  target_link_libraries(${name} PRIVATE gpualgo::gpualgo)
endforeach()

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_executable(device_memory cuda/device_memory.cpp)
  target_compile_features(device_memory PRIVATE cxx_std_20)
  target_link_libraries(device_memory PRIVATE gpualgo::gpualgo CUDA::cudart_static)
endif()
