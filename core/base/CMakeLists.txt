evokernel_library(base PUBLIC fmt::fmt Threads::Threads PRIVATE ICU::i18n ICU::uc OpenSSL::Crypto tomlplusplus::tomlplusplus)
find_path(EVOKERNEL_MUSTACHE mustache.hpp PATH_SUFFIXES kainjow REQUIRED)
target_include_directories(evokernel_base SYSTEM PRIVATE ${EVOKERNEL_MUSTACHE})
# Apart, so that the worker does not link ICU.
set_source_files_properties(encoding.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
