# The baseline was recorded on x86-64.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT GPUALGO_SANITIZE)
  gpualgo_register_test(abi ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:gpualgo>)
endif()
