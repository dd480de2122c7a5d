#include <gmock/gmock.h>

#include "core/backend/ascend/msprof.h"
#include "core/backend/ascend/npu_table.h"
#include "core/backend/cuda/nsight.h"
#include "core/base/environment.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

TEST(VendorOutput, NpuTableGivesEachDevicesChipLoadAndProcesses) {
    const auto devices = read_npu_table(R"(| npu-smi 25.2.0     Version: 25.2.0 |
| NPU   Name    | Health       | Power(W) |
| Chip          | Bus-Id       | AICore(%) |
+===============+==============+==========+
| 4     910B4-1 | OK           | 91.3  33 |
| 0             | 0000:81:00.0 | 0     0 / 0 |
| 5     910B4-1 | Warning      | 290.0 61 |
| 0             | 0000:82:00.0 | 87    0 / 0 |
| NPU     Chip  | Process id   | Process name |
| No running processes found in NPU 4 |
| 5       0     | 771          | python |
)");
    ASSERT_EQ(devices.size(), 2U);
    EXPECT_EQ(devices.at("4").chip, "910B4-1");
    EXPECT_EQ(devices.at("4").load.percent, 0);
    EXPECT_THAT(devices.at("4").load.processes, IsEmpty());
    EXPECT_EQ(devices.at("5").load.percent, 87);
    EXPECT_THAT(devices.at("5").load.processes, ElementsAre("771"));
    EXPECT_THAT(read_npu_table("dcmi module initialize failed. ret is -8005"), IsEmpty());
}

TEST(VendorOutput, NsightKernelsCountByTheirTime) {
    const auto profile = read_nsight_csv(R"(==PROF== Disconnected
"ID","sm__throughput.avg.pct_of_peak_sustained_elapsed","gpu__time_duration.sum"
"","%","ns"
"0","90","3,000"
"1","10","1,000"
)");
    ASSERT_TRUE(profile);
    EXPECT_DOUBLE_EQ(profile->shares.at("compute"), 0.7);
    EXPECT_EQ(profile->bottleneck, "compute");
    EXPECT_THAT(read_nsight_csv("==WARNING== No kernels were profiled.").error(), HasSubstr("No kernels"));
}

TEST(VendorOutput, MsprofLaunchesInFoldersOfTheirOwnAreJoined) {
    const auto folder = scratch_folder();
    const auto launch = [&](const std::string& name, int microseconds, double scalar) {
        const auto place = folder.path() / "OPPROF_1" / name / "0";
        write_file(place / "OpBasicInfo_1.csv",
                   fmt::format("Task Duration(us),Op Name\r\n{},{}\r\n", microseconds, name));
        write_file(place / "PipeUtilization_1.csv",
                   fmt::format("aiv_scalar_ratio,block_id,aic_cube_ratio\n{},0,NA\n", scalar));
    };
    EXPECT_FALSE(read_msprof_folder(folder.path(), {}, 0));
    launch("first", 30, 0.9);
    launch("second", 10, 0.1);
    const auto profile = read_msprof_folder(folder.path(), {}, 0);
    ASSERT_TRUE(profile);
    EXPECT_DOUBLE_EQ(profile->shares.at("scalar"), 0.7);
    EXPECT_FALSE(profile->shares.contains("cube"));
    EXPECT_EQ(profile->bottleneck, "scalar");
}

TEST(VendorTools, TheHomeFolderIsNeverShownWhole) {
    const auto folder = scratch_folder();
    fs::create_directory(folder.path() / "lib");
    EXPECT_THAT(to_be_shown({environment_variable("HOME"), "/", "/usr/lib", folder.path() / "lib",
                             folder.path(), folder.path() / "absent"}),
                ElementsAre(folder.path()));
}

TEST(Programs, AShellLineKeepsEveryArgumentAsData) {
    const std::vector<std::string> words{"", "it's", "$(echo x) `echo y`", "a\nb", "*", "~", "a=b", "\\"};
    const auto line = shell_line(Words{"printf", "%s|"} + words);
    EXPECT_EQ(run_to_end({{"/bin/sh", "-c", line}}, Seconds(60), {}).text, join(words, "|") + "|");
}

}  // namespace
}  // namespace evokernel::testing
