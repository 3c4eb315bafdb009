gpualgo_binding(csharp native -namespace GpuAlgo -dllimport gpualgo_csharp)

set(package ${packages}/GpuAlgo.${PROJECT_VERSION}.nupkg)
file(GLOB sources CONFIGURE_DEPENDS src/*.cs)
add_custom_command(OUTPUT ${package}
  COMMAND ${CMAKE_COMMAND} -E rm -f ${package}
  COMMAND ${PROJECT_SOURCE_DIR}/scripts/dotnet pack ${CMAKE_CURRENT_SOURCE_DIR}/GpuAlgo.csproj --verbosity quiet
          --artifacts-path ${CMAKE_CURRENT_BINARY_DIR}/artifacts --output ${packages} -p:Version=${PROJECT_VERSION}
          -p:GeneratedFolder=${CMAKE_CURRENT_BINARY_DIR}/generated -p:NativeFolder=${CMAKE_CURRENT_BINARY_DIR}/native
          -p:TreatWarningsAsErrors=$<IF:$<BOOL:${GPUALGO_WERROR}>,true,false>
  DEPENDS ${sources} GpuAlgo.csproj ${native_stamp} VERBATIM)
add_custom_target(nupkg ALL DEPENDS ${package})
add_dependencies(nupkg gpualgo_csharp)
