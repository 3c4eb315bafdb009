gpualgo_benchmark(ps_formats growth.cpp)
