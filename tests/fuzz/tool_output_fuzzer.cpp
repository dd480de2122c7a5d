// What clang, the profilers and npu-smi print.

#include "core/backend/ascend/device_rules_arithmetic.h"
#include "core/backend/ascend/npu_table.h"
#include "core/backend/cuda/nsight.h"
#include "tests/fuzz/fuzzer.h"

void fuzz(std::string_view input) {
    using namespace evokernel;
    refused_arithmetic(input, input);
    readings_in(input, "block_id");
    read_nsight_csv(input).has_value();
    read_npu_table(input);
}
