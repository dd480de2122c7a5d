evokernel_library(export PUBLIC evokernel::pool evokernel::records PRIVATE PkgConfig::GIT2)
