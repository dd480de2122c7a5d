find_package(LibXml2 REQUIRED)
evokernel_library(memory PUBLIC evokernel::workspace PRIVATE evokernel::compiler evokernel::llm LibXml2::LibXml2 PkgConfig::SQLITE tomlplusplus::tomlplusplus)

# A search spends its time in this file's dot product, which must be vectorised.
set_source_files_properties(vector_cache.cpp PROPERTIES COMPILE_OPTIONS -O3)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python ${EVOKERNEL_SHARE}/embedder SYMBOLIC)
