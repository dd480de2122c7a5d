evokernel_library(verify PUBLIC evokernel::package evokernel::task)
# Every output of every call goes through it.
set_source_files_properties(comparison.cpp PROPERTIES COMPILE_OPTIONS -O3)
