gpualgo_command_test(mpi.command command_test.py)

add_executable(test_mpi_attach attach_test.cpp)
set_target_properties(test_mpi_attach PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
target_compile_definitions(test_mpi_attach PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(test_mpi_attach PRIVATE test_support gpualgo_mpi MPI::MPI_C)
gpualgo_register_test(mpi.attach
  ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tests/support/launcher.py 5 $<TARGET_FILE:test_mpi_attach>)
