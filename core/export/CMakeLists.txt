evokernel_library(export PUBLIC evokernel::package PRIVATE PkgConfig::GIT2)
