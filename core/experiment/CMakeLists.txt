evokernel_library(experiment PUBLIC evokernel::service PRIVATE tomlplusplus::tomlplusplus)
