add_library(mss_test_support STATIC outcome.cpp)
target_link_libraries(mss_test_support PUBLIC test_support)

set(backends reference cpu)
if(GPUALGO_CUDA)
  list(APPEND backends cuda)
endif()
gpualgo_test(mss_series SOURCES series_test.cpp BACKENDS ${backends} LIBRARIES mss_test_support)
