add_library(mss_test_support STATIC outcome.cpp)
target_link_libraries(mss_test_support PUBLIC test_support)

set(backends reference cpu)
if(GPUALGO_CUDA)
  list(APPEND backends cuda)
endif()
foreach(path run/series run/floats run/batch run/ranks block/block questions/questions questions/files biology/scans
    guest)
  cmake_path(GET path FILENAME name)
  gpualgo_test(mss_${name} SOURCES ${path}_test.cpp BACKENDS ${backends} LIBRARIES mss_test_support)
endforeach()
gpualgo_test(mss_text SOURCES formats/text_test.cpp LIBRARIES mss_test_support)
gpualgo_test(mss_elements SOURCES backends/elements_test.cpp BACKENDS ${backends} INTERNAL LIBRARIES mss_test_support)
gpualgo_test(mss_gpu_planning SOURCES backends/packed_summary_test.cpp backends/peak_tree_test.cpp
  backends/shards_test.cpp block/tile_bounds_test.cpp INTERNAL LIBRARIES mss_test_support)
if(GPUALGO_CUDA)
  gpualgo_test(mss_device SOURCES backends/device_test.cpp backends/kept_test.cpp BACKENDS cuda
    LIBRARIES mss_test_support CUDA::cudart_static)
endif()
