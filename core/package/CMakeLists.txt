evokernel_library(package PUBLIC evokernel::backend)
