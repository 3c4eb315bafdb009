gpualgo_test(context SOURCES context_test.cpp)
gpualgo_test(cancellation SOURCES cancellation_test.cpp BACKENDS cpu cuda)
gpualgo_test(npy SOURCES npy_test.cpp INTERNAL)
gpualgo_command_test(command command_test.py)
