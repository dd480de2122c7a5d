find_package(ZLIB REQUIRED)
evokernel_library(workspace PUBLIC evokernel::domain PRIVATE SQLite::SQLite3 PkgConfig::GIT2 ZLIB::ZLIB tomlplusplus::tomlplusplus)
