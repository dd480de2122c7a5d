evokernel_library(records PUBLIC evokernel::memory PRIVATE evokernel::backend)
