evokernel_library(search PUBLIC evokernel::generate evokernel::records evokernel::verify)
