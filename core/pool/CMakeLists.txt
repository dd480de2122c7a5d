evokernel_library(pool PUBLIC evokernel::remote evokernel::worker)
add_dependencies(evokernel_pool evokernel-worker)
