gpualgo_benchmark(bindings from_c.cpp)
