gpualgo_test(fuzz_replay SOURCES readers.cpp replay_test.cpp LIBRARIES ZLIB::ZLIB)

if(GPUALGO_SANITIZE MATCHES fuzzer)
  add_executable(fuzz_target readers.cpp target.cpp)
  target_link_libraries(fuzz_target PRIVATE gpualgo_objects)
  target_link_options(fuzz_target PRIVATE -fsanitize=fuzzer)
endif()
