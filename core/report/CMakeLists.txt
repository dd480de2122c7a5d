evokernel_library(report PUBLIC evokernel::domain)
