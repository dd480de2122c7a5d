find_package(GTest REQUIRED)
find_package(tomlplusplus REQUIRED)

add_library(evokernel_test_support STATIC support/agreement.cpp support/cpu_kernels.cpp support/cuda_shim.cpp support/environment.cpp
    support/lab.cpp support/large_workspace.cpp support/random_schedule.cpp)
target_link_libraries(evokernel_test_support PUBLIC evokernel::experiment GTest::gmock)

# One program for each folder, so that its tests share one PyTorch process.
function(evokernel_test_program folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(evokernel-${folder}-tests ${sources})
    target_link_libraries(evokernel-${folder}-tests PRIVATE evokernel_test_support ${ARGN})
    target_compile_options(evokernel-${folder}-tests PRIVATE -O0)
endfunction()

# CI reads these for the tests that were skipped.
set(reports ${PROJECT_BINARY_DIR}/reports)

# Further arguments are the test's properties. Those of the greatest COST start first, so that the cores finish together.
function(evokernel_gtest name folder filter)
    add_test(NAME ${name} COMMAND evokernel-${folder}-tests --gtest_filter=${filter} --gtest_brief=1
             --gtest_output=xml:${reports}/${name}.xml)
    set_tests_properties(${name} PROPERTIES TIMEOUT 3600 ${ARGN})
endfunction()

function(evokernel_pytest name path marks)
    # packaging/test.sh makes this Python.
    add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/build/test-python/bin/python -B -m pytest -q -p no:cacheprovider
             ${path} -m ${marks} --junit-xml=${reports}/${name}.xml)
    set_tests_properties(${name} PROPERTIES TIMEOUT 3600 ENVIRONMENT EVOKERNEL_BUILD=${PROJECT_BINARY_DIR} ${ARGN})
endfunction()

# For tests that assert a measured time, since a timing that other work disturbs gives none.
set(alone RUN_SERIAL ON LABELS timed)

foreach(folder unit threads durability integration verifier)
    evokernel_test_program(${folder} GTest::gtest_main)
endforeach()
foreach(folder unit threads durability)
    evokernel_gtest(${folder} ${folder} * LABELS quick)
endforeach()
evokernel_gtest(snapshots integration Snapshots.* LABELS quick)
evokernel_gtest(integration integration -Snapshots.* COST 400)
evokernel_gtest(verifier verifier -Honest.* COST 60)
evokernel_gtest(verifier-timed verifier Honest.* ${alone})
if(EVOKERNEL_WINDOW)
    find_package(Qt6 REQUIRED COMPONENTS Test)
    pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
    evokernel_test_program(window evokernel::ui Qt6::Test PkgConfig::SQLITE)
    evokernel_gtest(window window -Editing.* COST 200)
    evokernel_gtest(window-timed window Editing.* ${alone})
    add_executable(evokernel-pictures EXCLUDE_FROM_ALL pictures/pictures.cpp window/window_fixture.cpp)
    target_link_libraries(evokernel-pictures PRIVATE evokernel_test_support evokernel::ui Qt6::Test PkgConfig::SQLITE)
    add_executable(evokernel-window-bench bench/window_bench.cpp)
    target_link_libraries(evokernel-window-bench PRIVATE evokernel_test_support evokernel::ui Qt6::Test)
endif()

evokernel_pytest(commands-timed ${CMAKE_CURRENT_SOURCE_DIR}/commands timed ${alone})
file(GLOB files CONFIGURE_DEPENDS commands/test_*.py)
foreach(file IN LISTS files)
    string(REGEX REPLACE ".*/test_(.+)\\.py" "commands-\\1" name ${file})
    file(STRINGS ${file} is_all_timed REGEX "^pytestmark = pytest.mark.timed")
    if(NOT is_all_timed)
        evokernel_pytest(${name} ${file} "not timed")
    endif()
endforeach()
set_tests_properties(commands-devices commands-generators commands-hosts commands-projects commands-run PROPERTIES COST 100)
set_tests_properties(commands-formats commands-input commands-mcp commands-memory PROPERTIES LABELS quick)

add_executable(evokernel-verifier-bench bench/verifier_bench.cpp)
target_link_libraries(evokernel-verifier-bench PRIVATE evokernel_test_support)

add_executable(evokernel-workspace-scale-bench bench/workspace_scale_bench.cpp)
target_link_libraries(evokernel-workspace-scale-bench PRIVATE evokernel_test_support)

foreach(bench memory_recall memory_scale)
    string(REPLACE _ - name evokernel-${bench}-bench)
    add_executable(${name} bench/${bench}_bench.cpp)
    target_link_libraries(${name} PRIVATE evokernel::memory tomlplusplus::tomlplusplus)
endforeach()

add_executable(evokernel-compiler-bench bench/compiler_bench.cpp)
target_link_libraries(evokernel-compiler-bench PRIVATE evokernel_test_support)
target_compile_options(evokernel-compiler-bench PRIVATE -O0)

add_executable(evokernel-emulator-bench bench/emulator_bench.cpp)
target_link_libraries(evokernel-emulator-bench PRIVATE evokernel_test_support)
target_compile_options(evokernel-emulator-bench PRIVATE -O0)

add_executable(evokernel-bandwidth-bench bench/bandwidth_bench.cpp)
target_link_libraries(evokernel-bandwidth-bench PRIVATE evokernel_test_support)
target_compile_options(evokernel-bandwidth-bench PRIVATE -O0)

add_subdirectory(fuzz)
