evokernel_library(task PUBLIC evokernel::execute)
# Apart, so that the worker does not link what reads the user's files.
set_source_files_properties(task_files.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
