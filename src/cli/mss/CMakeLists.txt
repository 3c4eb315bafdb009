target_sources(gpualgo_command PRIVATE commands.cpp report.cpp results.cpp track.cpp)
