# A project of its own, since libFuzzer needs clang. tests/fuzz/run.sh builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(EvoKernelFuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
get_filename_component(root ../.. ABSOLUTE)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS i18n uc)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
add_compile_options(-gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
# A parser's file often has other functions too, whose needs are not built here. A crash at address 0
# means that a file is missing below.
add_link_options(-fsanitize=fuzzer,address,undefined -no-pie -Wl,--unresolved-symbols=ignore-all)
include_directories(${root})

function(sources_of result)
    list(TRANSFORM ARGN REPLACE ".+" ${root}/\\0.cpp OUTPUT_VARIABLE files)
    set(${result} ${files} PARENT_SCOPE)
endfunction()

sources_of(files core/base/encoding core/base/error core/base/files core/base/random core/base/text
           core/domain/json core/domain/source
           core/backend/ascend/project/names core/backend/ascend/project/python_strings core/backend/ascend/project/six_strings core/backend/tokens)
add_library(text STATIC ${files})
target_link_libraries(text PUBLIC fmt::fmt ICU::i18n ICU::uc OpenSSL::Crypto)

function(fuzzer name)
    sources_of(files ${ARGN})
    add_executable(${name} ${name}_fuzzer.cpp ${files})
    target_link_libraries(${name} PRIVATE text)
endfunction()

fuzzer(reply core/generate/edits core/generate/markdown core/generate/reply)
fuzzer(stream core/llm/event_stream core/llm/faults core/llm/fields core/llm/http core/llm/protocols/anthropic
       core/llm/protocols/ollama core/llm/protocols/openai_chat core/llm/protocols/openai_responses)
fuzzer(candidate core/backend/ascend/format/callable_kernels core/backend/ascend/format/six_string_text core/backend/ascend/launch_syntax
       core/backend/ascend/project/layout)
fuzzer(pack core/base/hash core/memory/pack)
fuzzer(tool_output core/base/csv core/backend/ascend/device_rules_arithmetic core/backend/ascend/npu_table
       core/backend/cuda/nsight core/backend/readings)
