target_sources(gpualgo_objects PRIVATE model.cpp model_builder.cpp sat.cpp spiking.cpp study.cpp system.cpp)
