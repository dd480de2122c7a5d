evokernel_library(service PUBLIC evokernel::export evokernel::generate evokernel::memory evokernel::pool evokernel::report evokernel::workspace)
