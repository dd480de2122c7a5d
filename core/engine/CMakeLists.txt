evokernel_library(engine PUBLIC evokernel::export evokernel::generate evokernel::memory evokernel::pool evokernel::report evokernel::workspace)
