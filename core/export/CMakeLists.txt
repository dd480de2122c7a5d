evokernel_library(export PUBLIC evokernel::target PRIVATE PkgConfig::GIT2)
