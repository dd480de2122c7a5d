evokernel_library(pool PUBLIC evokernel::remote evokernel::worker evokernel::workspace)
add_dependencies(evokernel_pool evokernel-worker)
