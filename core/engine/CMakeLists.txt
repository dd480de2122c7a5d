evokernel_library(engine PUBLIC evokernel::generate evokernel::memory evokernel::report evokernel::verify evokernel::workspace)
