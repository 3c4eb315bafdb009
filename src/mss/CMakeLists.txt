target_sources(gpualgo_objects PRIVATE
  model/device_result.cpp model/request.cpp model/result.cpp model/score_table.cpp model/segments.cpp
  formats/axis_column.cpp formats/decimals.cpp formats/fasta.cpp formats/fasta_lines.cpp
  formats/features.cpp formats/flat_file.cpp formats/track.cpp
  formats/score_file.cpp formats/sequence_formats.cpp formats/table_numbers.cpp formats/text_layout.cpp
  formats/text_numbers.cpp formats/units_text.cpp formats/word_reader.cpp
  backends/reference.cpp backends/series_backend.cpp backends/sharded.cpp backends/cpu/backend.cpp backends/cpu/lanes.cpp
  run/batch.cpp run/collective.cpp run/file_input.cpp run/missing.cpp run/scaling.cpp run/series.cpp run/series_file.cpp
  run/single.cpp run/stream.cpp
  block/file.cpp block/host.cpp block/panels.cpp block/solve.cpp
  statistics/local_score.cpp
  questions/answer.cpp questions/bounded.cpp questions/file.cpp questions/load.cpp questions/prepare.cpp
  questions/solve.cpp
  biology/alphabet.cpp biology/composition.cpp biology/cpg.cpp biology/dna.cpp biology/gaps.cpp biology/helices.cpp
  biology/islands.cpp biology/named_scores.cpp biology/scans.cpp biology/splitting.cpp biology/track_file.cpp)
if(GPUALGO_CUDA)
  target_sources(gpualgo_objects PRIVATE
    backends/cuda/backend.cpp backends/cuda/device_records.cpp backends/cuda/device_values.cpp
    backends/cuda/elements.cu backends/cuda/lists.cu backends/cuda/maximal.cu backends/cuda/records.cu
    backends/cuda/scans.cu backends/cuda/summarize.cu block/device.cu)
endif()
