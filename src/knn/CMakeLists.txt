target_sources(gpualgo_objects PRIVATE
  model/finite.cpp model/matrix.cpp model/model.cpp model/rank_partition.cpp model/row_set.cpp
  model/table.cpp model/transform.cpp
  formats/arff.cpp formats/arff_header.cpp formats/arrays.cpp formats/categories.cpp formats/columns.cpp formats/csv.cpp
  formats/growing_matrix.cpp formats/label_file.cpp formats/labels.cpp formats/mapped_file.cpp
  formats/model_file.cpp formats/model_rows.cpp formats/names.cpp
  formats/query_columns.cpp formats/read.cpp formats/row_list.cpp formats/table_builder.cpp formats/vector_file.cpp
  backends/collector.cpp backends/embedding.cpp backends/radius_collector.cpp backends/reference.cpp
  backends/cpu/exhaustive.cpp backends/cpu/kd_tree.cpp backends/cpu/quantized_index.cpp backends/cpu/quantized_scan.cpp
  backends/cpu/guessed_bound.cpp backends/cpu/quantized_search.cpp backends/cpu/refiner.cpp backends/cpu/row_kernels.cpp
  backends/cpu/searcher.cpp backends/cpu/float_filter.cpp backends/cpu/float_scan.cpp backends/cpu/tasks.cpp
  backends/cuda/plan.cpp
  run/backend_choice.cpp run/changes.cpp run/file_search.cpp run/indexed_model.cpp run/queries.cpp run/radius.cpp
  run/search.cpp run/segment_search.cpp run/segmented_model.cpp run/ties.cpp
  learning/evaluation.cpp learning/voting.cpp)
if(GPUALGO_CUDA)
  target_sources(gpualgo_objects PRIVATE
    backends/cuda/byte_filter.cu backends/cuda/cutoffs.cu backends/cuda/exact.cu backends/cuda/fp16_filter.cu
    backends/cuda/long_lists.cu backends/cuda/manhattan_filter.cu backends/cuda/packing.cu backends/cuda/row_passes.cu
    backends/cuda/searcher.cpp backends/cuda/shard.cpp backends/cuda/shard_search.cpp backends/cuda/strategies.cu
    backends/cuda/tree_build.cu backends/cuda/tree_search.cu)
  gpualgo_hopper_objects(knn_hopper backends/cuda/hopper_filter.cu)
  target_sources(gpualgo_objects INTERFACE $<TARGET_OBJECTS:knn_hopper>)
else()
  target_sources(gpualgo_objects PRIVATE backends/cuda/unbuilt.cpp)
endif()
