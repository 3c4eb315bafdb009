target_sources(gpualgo_command PRIVATE commands.cpp eval.cpp inputs.cpp neighbors.cpp saved_model.cpp)
