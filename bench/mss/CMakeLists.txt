gpualgo_benchmark(mss_host host.cpp)
target_link_libraries(bench_mss_host PRIVATE OpenMP::OpenMP_CXX)
