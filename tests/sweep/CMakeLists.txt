# What scripts/gpu-bundle gathers. Its sweep of tile sizes needs flopcheck-bench and the candidates.
if(TARGET cuda_candidates AND TARGET flopcheck-bench)
  add_custom_target(gpu_bundle_parts)
  add_dependencies(gpu_bundle_parts flopcheck-bench flopcheck-conformance cuda_candidates)
endif()
