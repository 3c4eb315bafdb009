target_sources(gpualgo_command PRIVATE contents.cpp history.cpp model_options.cpp run.cpp simulation.cpp)
