evokernel_library(service PUBLIC evokernel::export evokernel::pool evokernel::report evokernel::search)
