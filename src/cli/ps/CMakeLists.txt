target_sources(gpualgo_command PRIVATE model_options.cpp)
