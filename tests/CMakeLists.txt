find_package(GTest REQUIRED)
find_package(tomlplusplus REQUIRED)

add_library(evokernel_test_support STATIC support/agreement.cpp support/cpu_kernels.cpp support/cuda_shim.cpp support/environment.cpp
    support/lab.cpp support/large_workspace.cpp)
target_link_libraries(evokernel_test_support PUBLIC evokernel::experiment GTest::gmock)

# One program for each folder, so that its tests share one PyTorch process.
function(evokernel_test_program folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(evokernel-${folder}-tests ${sources})
    target_link_libraries(evokernel-${folder}-tests PRIVATE evokernel_test_support ${ARGN})
    target_compile_options(evokernel-${folder}-tests PRIVATE -O0)
endfunction()

function(evokernel_test folder)
    evokernel_test_program(${ARGV})
    add_test(NAME ${folder} COMMAND evokernel-${folder}-tests --gtest_brief=1)
    # A timing that other work disturbs gives no time, so these take turns.
    set_tests_properties(${folder} PROPERTIES RESOURCE_LOCK processors TIMEOUT 3600)
endfunction()

evokernel_test(unit GTest::gtest_main)
evokernel_test(verifier GTest::gtest_main)
evokernel_test(threads GTest::gtest_main)
evokernel_test(durability GTest::gtest_main)
if(EVOKERNEL_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Test)
    evokernel_test(window evokernel::ui Qt6::Test)
    add_executable(evokernel-window-bench bench/window_bench.cpp)
    target_link_libraries(evokernel-window-bench PRIVATE evokernel_test_support evokernel::ui Qt6::Test)
endif()

# These need no timing, and run beside the others on whatever processor time is left over.
evokernel_test_program(integration GTest::gtest_main)
add_test(NAME integration COMMAND chrt --idle 0 $<TARGET_FILE:evokernel-integration-tests> --gtest_brief=1)
set_tests_properties(integration PROPERTIES COST 900 TIMEOUT 3600)

# packaging/test.sh makes this Python.
add_test(NAME commands COMMAND ${PROJECT_SOURCE_DIR}/build/test-python/bin/python -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/commands)
# The longest starts first.
set_tests_properties(commands PROPERTIES ENVIRONMENT EVOKERNEL_BUILD=${PROJECT_BINARY_DIR} COST 1000 TIMEOUT 3600
                     RESOURCE_LOCK processors)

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
