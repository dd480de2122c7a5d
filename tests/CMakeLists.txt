find_package(GTest REQUIRED)
find_package(tomlplusplus REQUIRED)

add_library(evokernel_test_support STATIC support/agreement.cpp support/cpu_kernels.cpp support/cuda_shim.cpp support/environment.cpp
    support/lab.cpp support/large_workspace.cpp)
target_link_libraries(evokernel_test_support PUBLIC evokernel::experiment GTest::gmock)

# One program for each folder, so that its tests share one PyTorch process.
function(evokernel_test folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(evokernel-${folder}-tests ${sources})
    target_link_libraries(evokernel-${folder}-tests PRIVATE evokernel_test_support ${ARGN})
    target_compile_options(evokernel-${folder}-tests PRIVATE -O0)
    add_test(NAME ${folder} COMMAND evokernel-${folder}-tests --gtest_brief=1)
endfunction()

evokernel_test(unit GTest::gtest_main)
evokernel_test(integration GTest::gtest_main)
evokernel_test(verifier GTest::gtest_main)
evokernel_test(threads GTest::gtest_main)
evokernel_test(durability GTest::gtest_main)
if(EVOKERNEL_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Test)
    evokernel_test(window evokernel::ui Qt6::Test)
    set_tests_properties(window PROPERTIES RUN_SERIAL ON)
    add_executable(evokernel-window-bench bench/window_bench.cpp)
    target_link_libraries(evokernel-window-bench PRIVATE evokernel_test_support evokernel::ui Qt6::Test)
endif()

# packaging/test.sh makes this Python.
set(pytest ${PROJECT_SOURCE_DIR}/build/test-python/bin/python -B -m pytest -q -p no:cacheprovider)
file(GLOB untimed CONFIGURE_DEPENDS commands/test_*.py)
set(timed cpu export exported_module generators hosts identity machine rights tutorial varying)
list(TRANSFORM timed REPLACE .+ ${CMAKE_CURRENT_SOURCE_DIR}/commands/test_\\0.py)
list(REMOVE_ITEM untimed ${timed})
add_test(NAME commands COMMAND ${pytest} ${untimed})
add_test(NAME commands-timed COMMAND ${pytest} ${timed})
set_tests_properties(commands commands-timed PROPERTIES ENVIRONMENT EVOKERNEL_BUILD=${PROJECT_BINARY_DIR})
# The longest start first.
set_tests_properties(commands commands-timed integration PROPERTIES COST 1000 TIMEOUT 3600)
# These time kernels on the processor, and a timing that other work disturbs gives no time.
set_tests_properties(commands-timed verifier PROPERTIES RUN_SERIAL ON)

add_executable(evokernel-verifier-bench bench/verifier_bench.cpp)
target_link_libraries(evokernel-verifier-bench PRIVATE evokernel_test_support)

add_executable(evokernel-workspace-scale-bench bench/workspace_scale_bench.cpp)
target_link_libraries(evokernel-workspace-scale-bench PRIVATE evokernel_test_support)

foreach(bench memory_recall memory_scale)
    string(REPLACE _ - name evokernel-${bench}-bench)
    add_executable(${name} bench/${bench}_bench.cpp)
    target_link_libraries(${name} PRIVATE evokernel::memory tomlplusplus::tomlplusplus)
endforeach()

add_executable(evokernel-emulator-bench bench/emulator_bench.cpp)
target_link_libraries(evokernel-emulator-bench PRIVATE evokernel_test_support)
target_compile_options(evokernel-emulator-bench PRIVATE -O0)

add_executable(evokernel-roofline-bench bench/roofline_bench.cpp)
target_link_libraries(evokernel-roofline-bench PRIVATE evokernel_test_support)
target_compile_options(evokernel-roofline-bench PRIVATE -O0)

add_executable(evokernel-bandwidth-bench bench/bandwidth_bench.cpp)
target_link_libraries(evokernel-bandwidth-bench PRIVATE evokernel_test_support)
target_compile_options(evokernel-bandwidth-bench PRIVATE -O0)
