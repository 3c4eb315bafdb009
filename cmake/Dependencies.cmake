# Everything the library needs, as the target gpualgo_dependencies. All but zlib and OpenMP is compiled in.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

add_library(gpualgo_dependencies INTERFACE)
target_link_libraries(gpualgo_dependencies INTERFACE OpenMP::OpenMP_CXX Threads::Threads ZLIB::ZLIB)

function(gpualgo_use_header target header package)
  string(MAKE_C_IDENTIFIER "GPUALGO_${header}" folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    message(FATAL_ERROR "<${header}> is missing: install ${package}, or run scripts/install-dependencies")
  endif()
  target_include_directories(${target} SYSTEM ${ARGN} ${${folder}})
endfunction()

gpualgo_use_header(gpualgo_dependencies fmt/core.h libfmt-dev INTERFACE)
gpualgo_use_header(gpualgo_dependencies hwy/highway.h libhwy-dev INTERFACE)
gpualgo_use_header(gpualgo_dependencies fast_float/fast_float.h libfast-float-dev INTERFACE)
gpualgo_use_header(gpualgo_dependencies pugixml.hpp libpugixml-dev INTERFACE)
find_library(GPUALGO_PUGIXML NAMES libpugixml.a pugixml REQUIRED)
target_link_libraries(gpualgo_dependencies INTERFACE ${GPUALGO_PUGIXML})

if(GPUALGO_CUDA)
  find_package(CUDAToolkit 12.8 REQUIRED)
  target_link_libraries(gpualgo_dependencies INTERFACE CUDA::cudart_static)
  target_compile_definitions(gpualgo_dependencies INTERFACE GPUALGO_WITH_CUDA)
endif()
