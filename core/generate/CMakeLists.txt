find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
evokernel_library(generate PUBLIC evokernel::compiler evokernel::llm evokernel::backend evokernel::workspace)
target_include_directories(evokernel_generate SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
