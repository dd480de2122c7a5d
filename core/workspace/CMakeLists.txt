find_package(ZLIB REQUIRED)
evokernel_library(workspace PUBLIC evokernel::domain PRIVATE PkgConfig::SQLITE PkgConfig::GIT2 ZLIB::ZLIB tomlplusplus::tomlplusplus)
