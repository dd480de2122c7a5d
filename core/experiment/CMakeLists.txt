evokernel_library(experiment PUBLIC evokernel::engine PRIVATE tomlplusplus::tomlplusplus)
