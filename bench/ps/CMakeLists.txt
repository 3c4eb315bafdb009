gpualgo_benchmark(ps simulate.cpp)
