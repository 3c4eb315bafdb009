# gpualgo_benchmark(name sources...) makes build/bench/bin/bench_<name>, which bench/<engine>/run starts.
function(gpualgo_benchmark name)
  add_executable(bench_${name} ${ARGN})
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)
  target_include_directories(bench_${name} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(bench_${name} PRIVATE gpualgo gpualgo_flags)
endfunction()

add_subdirectory(ps)
add_subdirectory(ps_formats)
add_subdirectory(knn)
add_subdirectory(mss)
add_subdirectory(bindings)
