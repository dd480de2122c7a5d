# libFuzzer needs clang, so only tests/fuzz/run.sh builds these.
file(GLOB fuzzers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzzer.cpp)
foreach(file IN LISTS fuzzers)
    cmake_path(GET file STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${file})
    target_link_libraries(${name} PRIVATE evokernel::generate evokernel::memory)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
