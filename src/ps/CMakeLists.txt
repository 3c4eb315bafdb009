target_sources(gpualgo_objects PRIVATE
  planes/circuit.cpp planes/numbers.cpp
  model/active_rule.cpp model/configuration.cpp model/cooperative_rule.cpp model/host_changes.cpp model/idle_objects.cpp
  model/membranes.cpp model/model.cpp model/model_flaw.cpp model/moments.cpp model/multiset.cpp model/name_pattern.cpp
  model/network.cpp model/next_population.cpp model/population.cpp model/probabilistic_rule.cpp model/rule.cpp
  model/spike_set.cpp model/spiking_rule.cpp model/subtree_conversion.cpp model/subtree_pool.cpp model/system_kind.cpp
  formats/binary_order.cpp formats/binary_reader.cpp formats/binary_writer.cpp formats/formats.cpp
  formats/model_archive.cpp formats/network_archive.cpp formats/parameter_file.cpp formats/reader_support.cpp
  formats/sources.cpp formats/subtree_archive.cpp formats/train_file.cpp formats/xml_reader.cpp formats/xml_writer.cpp
  formats/pli/evaluator.cpp formats/pli/expression_parser.cpp formats/pli/interpreter.cpp formats/pli/lexer.cpp
  formats/pli/model_definition.cpp formats/pli/network_builder.cpp formats/pli/network_parser.cpp formats/pli/parser.cpp
  formats/pli/rule_parser.cpp formats/pli/structure_builder.cpp formats/pli/term_builder.cpp formats/pli/value.cpp
  formats/pli/writer.cpp
  semantics/compiled_model.cpp semantics/active/active_stepper.cpp semantics/active/idling.cpp
  semantics/active/local_steps.cpp semantics/active/plane_execution.cpp semantics/active/plane_selection.cpp
  semantics/active/rule_index.cpp semantics/active/sharing.cpp semantics/active/subtree_step.cpp
  semantics/active/tree_execution.cpp semantics/active/tree_selection.cpp semantics/cooperative/cell_planes.cpp
  semantics/cooperative/cooperative_stepper.cpp semantics/cooperative/execution.cpp semantics/cooperative/plan.cpp
  semantics/cooperative/plane_selection.cpp semantics/cooperative/rule_set.cpp semantics/cooperative/tree_selection.cpp
  semantics/fixed/fixed_stepper.cpp semantics/fixed/fixed_system.cpp semantics/fixed/runs.cpp
  semantics/probabilistic/blocks.cpp semantics/probabilistic/cpu_run.cpp semantics/probabilistic/reference.cpp
  semantics/probabilistic/rule_copies.cpp semantics/spiking/cpu_run.cpp semantics/spiking/reference.cpp
  semantics/spiking/spiking_system.cpp
  backends/ordering_adapter.cpp backends/placement.cpp backends/bdd/archive.cpp backends/bdd/bdd_planes.cpp
  backends/bdd/manager.cpp backends/bdd/truth_table.cpp backends/sharded/sharded_planes.cpp backends/sharded/shards.cpp
  backends/tiles/cpu_executor.cpp backends/tiles/plane_table.cpp backends/tiles/pool.cpp backends/tiles/schedule.cpp
  backends/tiles/staging.cpp backends/tiles/tile_store.cpp
  run/auto_driver.cpp run/auto_policy.cpp run/autosave.cpp run/checkpoint.cpp run/simulation.cpp run/trace.cpp
  problems/dimacs.cpp problems/formula.cpp problems/sat.cpp problems/solutions.cpp
  study/ensemble.cpp study/ensemble_checkpoint.cpp study/outcomes.cpp study/sampling.cpp study/selection.cpp
  study/side_by_side.cpp study/totals.cpp)
if(GPUALGO_CUDA)
  target_sources(gpualgo_objects PRIVATE backends/tiles/cuda_executor.cu semantics/fixed/device_runs.cu
    semantics/probabilistic/cuda_runs.cu semantics/spiking/cuda_runs.cu)
  # Binomial draws must round as the host's do.
  set_source_files_properties(semantics/probabilistic/cuda_runs.cu TARGET_DIRECTORY gpualgo_objects
    PROPERTIES COMPILE_OPTIONS --fmad=false)
endif()
