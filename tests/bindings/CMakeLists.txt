set(packages ${PROJECT_BINARY_DIR}/packages)
gpualgo_register_test(bindings.coverage ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/coverage_test.py)

foreach(backend cpu cuda)
  gpualgo_register_test(bindings.java.${backend} ${CMAKE_CURRENT_SOURCE_DIR}/run java ${backend} ${packages})
endforeach()
gpualgo_register_test(bindings.csharp ${CMAKE_CURRENT_SOURCE_DIR}/run csharp cpu ${packages})
