evokernel_library(generate PUBLIC evokernel::compiler evokernel::llm evokernel::backend evokernel::memory evokernel::workspace)
