target_sources(gpualgo_objects PRIVATE model.cpp)
add_subdirectory(formats)
