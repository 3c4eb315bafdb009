add_library(ps_test_support STATIC support/cooperative_spec.cpp support/studies.cpp support/system_spec.cpp
  support/systems.cpp)
target_compile_options(ps_test_support PRIVATE -O1)
target_link_libraries(ps_test_support PUBLIC test_support)

add_library(test_models STATIC support/models.cpp)
target_compile_options(test_models PRIVATE -O1)
target_link_libraries(test_models PUBLIC test_support)

add_library(ps_fake_gpu STATIC support/fake_gpu.cpp)
target_compile_options(ps_fake_gpu PRIVATE -O1)
target_link_libraries(ps_fake_gpu PUBLIC ps_test_support PRIVATE gpualgo_dependencies)
target_include_directories(ps_fake_gpu PRIVATE ${PROJECT_SOURCE_DIR}/src)

gpualgo_test(ps_model SOURCES model/builder_test.cpp model/equality_test.cpp LIBRARIES test_models)

gpualgo_test(ps_formats LIBRARIES test_models ZLIB::ZLIB
  SOURCES formats/compiled_test.cpp formats/gzip_test.cpp formats/labels_test.cpp formats/late_children_test.cpp
    formats/model_file_test.cpp formats/plingua_errors_test.cpp formats/plingua_test.cpp formats/small_stack_test.cpp)

gpualgo_test(ps_definition SOURCES semantics/definition_test.cpp LIBRARIES ps_test_support BACKENDS reference cpu cuda)

gpualgo_test(ps_cooperative SOURCES semantics/cooperative_test.cpp LIBRARIES ps_test_support
  BACKENDS reference cpu symbolic auto cuda)
gpualgo_test(ps_kinds SOURCES formats/kinds_test.cpp LIBRARIES ps_test_support test_models)

gpualgo_test(ps_agreement SOURCES backends/agreement_test.cpp semantics/idle_test.cpp LIBRARIES ps_test_support
  BACKENDS cpu symbolic auto cuda)
gpualgo_test(ps_subtrees SOURCES backends/subtree_test.cpp LIBRARIES ps_test_support BACKENDS cpu symbolic auto cuda)
gpualgo_test(ps_schedule SOURCES backends/schedule_test.cpp backends/staging_test.cpp INTERNAL)

gpualgo_test(ps_simulation SOURCES semantics/charge_test.cpp run/failure_test.cpp run/simulation_test.cpp
  run/wide_counts_test.cpp LIBRARIES ps_test_support BACKENDS reference cpu symbolic auto cuda)
gpualgo_test(ps_host_changes SOURCES run/host_changes_test.cpp LIBRARIES ps_test_support
  BACKENDS reference cpu symbolic auto cuda)
gpualgo_test(ps_checkpoint SOURCES run/checkpoint_test.cpp LIBRARIES ps_test_support ZLIB::ZLIB
  BACKENDS reference cpu symbolic auto cuda)
gpualgo_test(ps_auto SOURCES run/auto_policy_test.cpp run/auto_test.cpp INTERNAL LIBRARIES ps_fake_gpu)
# These cases bring their own GPU, or expect none.
set_property(TEST ps_auto APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)

gpualgo_test(ps_stochastic_formats SOURCES formats/stochastic_test.cpp LIBRARIES ps_test_support test_models)
gpualgo_test(ps_binomial SOURCES semantics/binomial_test.cpp INTERNAL LIBRARIES ps_test_support)
gpualgo_test(ps_probabilistic SOURCES semantics/probabilistic_test.cpp LIBRARIES ps_test_support
  BACKENDS reference cpu cuda)
gpualgo_test(ps_spiking SOURCES semantics/spiking_test.cpp LIBRARIES ps_test_support BACKENDS reference cpu cuda)
gpualgo_test(ps_study SOURCES study/study_test.cpp LIBRARIES ps_test_support BACKENDS cpu auto cuda)

gpualgo_test(ps_formula SOURCES problems/formula_test.cpp LIBRARIES test_models)
gpualgo_test(ps_sat SOURCES problems/sat_test.cpp LIBRARIES test_models BACKENDS reference cpu symbolic cuda)
