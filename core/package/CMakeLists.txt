evokernel_library(package PUBLIC evokernel::target)
