evokernel_library(engine PUBLIC evokernel::export evokernel::generate evokernel::memory evokernel::report evokernel::verify evokernel::workspace)
