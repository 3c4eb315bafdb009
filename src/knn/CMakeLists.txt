target_sources(gpualgo_objects PRIVATE
  backend.cpp backend_choice.cpp embedding.cpp evaluation.cpp matrix.cpp model.cpp model_file.cpp reference.cpp
  search.cpp table.cpp transform.cpp voting.cpp
  cpu/exhaustive.cpp cpu/lattice.cpp cpu/lattice_scan.cpp cpu/searcher.cpp cpu/tasks.cpp cpu/tree.cpp
  formats/arff.cpp formats/arrays.cpp formats/columns.cpp formats/csv.cpp formats/names.cpp formats/read.cpp
  formats/table_builder.cpp
  ../capi/knn_data.cpp ../capi/knn_queries.cpp)
