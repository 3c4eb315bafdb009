target_sources(gpualgo_objects PRIVATE ../../capi/ps_sat.cpp formula.cpp sat.cpp solutions.cpp)
