target_sources(gpualgo_command PRIVATE
  contents.cpp convert.cpp ensemble.cpp groups.cpp history.cpp model_options.cpp run.cpp sat.cpp simulation.cpp
  study_files.cpp sweep.cpp totals.cpp trace.cpp trains.cpp)
