#include "core/backend/ascend/device_rules.h"

#include <gmock/gmock.h>

#include "core/backend/ascend/launch_syntax.h"
#include "core/base/paths.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

tl::expected<std::vector<Finding>, std::string> check(const std::string& source) {
    static const auto sandbox = Sandbox::detect(false);
    const auto folder = scratch_folder();
    write_file(folder.path() / "kernel.asc", rewrite_launches(source));
    return check_device_rules(sandbox, {folder.path(), "kernel.asc", {}, {paths::shared("emulator")}}, {});
}

/// A line that ends in "// RULE" must break that rule, and no other line may break any.
void expect_marked_lines(const std::string& source) {
    std::vector<std::string> expected;
    int number = 0;
    for (const auto line : split(source, '\n')) {
        ++number;
        if (const auto mark = line.find("// "); mark != std::string_view::npos)
            expected.push_back(fmt::format("kernel.asc:{} {}", number, line.substr(mark + 3)));
    }
    const auto findings = check(source);
    ASSERT_TRUE(findings) << findings.error();
    std::vector<std::string> found;
    for (const auto& finding : *findings)
        found.push_back(fmt::format("{}:{} {}", finding.file, finding.line, finding.rule));
    EXPECT_EQ(found, expected);
}

TEST(DeviceRules, RefuseArithmeticThatSurvivesConstantFolding) {
    expect_marked_lines(R"(#include <limits>
#include "kernel_operator.h"
#include <cmath>
constexpr uint32_t kLength = 64;
const float kTable[] = {1, 2, 3};
template <class T> __aicore__ inline T mean(T sum, uint32_t n) {
    return sum / T(n);  // unsigned-cast
}
template <class T> __global__ __aicore__ void kernel(T* x, uint32_t n) {
    x[0] = float(1.0 / kLength) + float(kLength) + kTable[n] + sqrt(x[1]) + float(int32_t(n)) + (x[1] > 0);
    x[1] = x[0] * 0.5;  // double
    n = static_cast<uint32_t>(x[0]);  // unsigned-cast
    x[2] = mean(x[0], n) + std::numeric_limits<float>::max();
    x[3] = __builtin_expf(x[0]);  // host-call
    const auto scale = [&](uint64_t by) { x[4] = by; };  // unsigned-cast
    scale(n);
    x[5] *= 1.0f / n + (x[5] < n ? x[6] - n * x[7] : n);
    x[6] *= n;
}
extern "C" void run(float* x, uint32_t n, void* stream) {
    kernel<float><<<uint32_t(n * 0.5), nullptr, stream>>>(x, n);
})");
}

TEST(DeviceRules, KeepHostAndDeviceFunctionsApart) {
    expect_marked_lines(R"(#include "kernel_operator.h"
#include <math.h>
inline float twice(float x) { return 2 * x; }
constexpr int larger(int a, int b) { return a > b ? a : b; }
constexpr int kFolded = larger(1, 2);
extern "C" __global__ __aicore__ void kernel(float* x, uint32_t n) {
    x[0] = expf(x[1]);  // host-call
    x[1] = twice(x[kFolded]);  // host-call
    x[larger(n, 2)] = 0;  // host-call
    AscendC::DataCopyExtParams copy{1, n * sizeof(float), 0, 0, 0};  // narrowing
}
extern "C" void run(float* x) {
    kernel(x, twice(1));  // launch
})");
}

TEST(DeviceRules, SayWhenTheyWereNotChecked) {
    const auto findings = check("#ifdef __clang__\n#error for g++ only\n#endif\n");
    ASSERT_FALSE(findings);
    EXPECT_THAT(findings.error(), HasSubstr("were not checked"));
    EXPECT_THAT(findings.error(), HasSubstr("for g++ only"));
}

}  // namespace
}  // namespace evokernel::testing
