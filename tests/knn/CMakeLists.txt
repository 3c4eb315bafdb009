add_library(knn_test_support STATIC support.cpp)
target_link_libraries(knn_test_support PUBLIC test_support)

gpualgo_test(knn_input SOURCES formats/cells_test.cpp formats/columns_test.cpp formats/formats_test.cpp
  formats/layout_test.cpp formats/mapped_model_test.cpp formats/model_file_test.cpp run/misuse_test.cpp
  LIBRARIES knn_test_support)
gpualgo_test(knn_search SOURCES backends/search_test.cpp BACKENDS cpu cuda LIBRARIES knn_test_support)
gpualgo_test(knn_index SOURCES run/halves_test.cpp run/index_test.cpp BACKENDS cpu cuda LIBRARIES knn_test_support)
gpualgo_test(knn_float_filter SOURCES backends/float_filter_test.cpp BACKENDS cpu LIBRARIES knn_test_support)
gpualgo_test(knn_collector SOURCES backends/collector_test.cpp INTERNAL LIBRARIES knn_test_support)
gpualgo_test(knn_gpu_planning SOURCES backends/cuda/bounds_test.cpp backends/cuda/planning_test.cpp
  backends/cuda/tree_test.cpp INTERNAL LIBRARIES knn_test_support)
if(GPUALGO_CUDA)
  gpualgo_hopper_objects(knn_warpgroup_step backends/cuda/warpgroup_step.cu)
  target_include_directories(knn_warpgroup_step PRIVATE ..)
  gpualgo_test(knn_device SOURCES backends/cuda/device_test.cpp backends/cuda/filters_test.cpp
    backends/cuda/tensor_core_test.cu BACKENDS cuda INTERNAL LIBRARIES knn_test_support knn_warpgroup_step)
endif()
gpualgo_test(knn_answers SOURCES learning/answers_test.cpp run/ranks_test.cpp BACKENDS reference cpu cuda
  LIBRARIES knn_test_support)
