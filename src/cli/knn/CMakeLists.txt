target_sources(gpualgo_command PRIVATE commands.cpp eval.cpp neighbors.cpp saved_model.cpp session.cpp)
