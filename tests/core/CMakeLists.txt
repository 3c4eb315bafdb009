gpualgo_test(context SOURCES context_test.cpp)
gpualgo_command_test(command command_test.py)
