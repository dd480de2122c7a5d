#include "tests/support/cpu_kernels.h"

#include <gmock/gmock.h>

namespace evokernel::testing {

std::string kernel(std::string_view body, std::string_view before) {
    return fmt::format(R"(#include <cmath>
#include "task.h"
{}
extern "C" void run(void* const* in, void* const* out, const int64_t*, void* workspace, void*) {{
    float* x = (float*)in[0]; float* y = (float*)out[0]; const int64_t n = task::in_x::count;
    {}
}})",
                       before, body);
}

std::string wrongness(const Problem& problem, const std::string& source) {
    const auto verdict = lab().verify(problem, source);
    EXPECT_FALSE(verdict.latency);
    return verdict.correctness.status == GateStatus::Failed ? verdict.correctness.message
                                                            : "not wrong: " + verdict.feedback();
}

void expect_only_strict_rejects(const Problem& problem, const std::string& source,
                                const std::string& reason) {
    EXPECT_EQ(lab().verify(problem, source, Check::Paper).feedback(), "");
    EXPECT_THAT(wrongness(problem, source), ::testing::HasSubstr(reason));
}

}  // namespace evokernel::testing
