add_executable(evokernel-runner main.cpp crash_report.cpp stopwatch.cpp)
target_include_directories(evokernel-runner PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(evokernel-runner PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
# A fresh one starts for every few timed calls, and loading the shared C++ library would double that cost.
target_link_options(evokernel-runner PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(evokernel-runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${EVOKERNEL_LIBEXEC})

# A real device: for the runner, and in a program of its own for profilers.
set(runtimes accelerator/runtime.cpp accelerator/cuda.cpp accelerator/acl.cpp)
add_library(evokernel_device SHARED accelerator/device.cpp ${runtimes})
add_executable(evokernel-device-call accelerator/main.cpp ${runtimes})
foreach(target evokernel_device evokernel-device-call)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${EVOKERNEL_LIBEXEC} LIBRARY_OUTPUT_DIRECTORY ${EVOKERNEL_LIBEXEC})
    add_dependencies(evokernel-runner ${target})
endforeach()
