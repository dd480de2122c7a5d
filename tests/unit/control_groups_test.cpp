#include "core/base/control_groups.h"

#include <gtest/gtest.h>

#include "core/base/files.h"

namespace evokernel {
namespace {

class ControlGroups : public ::testing::Test {
protected:
    void put(const char* file, const char* text) const { write_file(mount_.path() / file, text); }
    Allowance of(const char* membership) const { return allowance_of(membership, mount_.path()); }

private:
    TemporaryFolder mount_{fs::temp_directory_path()};
};

TEST_F(ControlGroups, AJobsLimitHoldsForItsSteps) {
    put("slurm/memory.max", "9000\n");
    put("slurm/job_7/memory.max", "4000\n");
    put("slurm/job_7/cpu.max", "350000 100000\n");
    put("slurm/job_7/step:0/memory.max", "max\n");
    put("slurm/job_7/step:0/cpu.max", "max 100000\n");
    put("slurm/job_8/memory.max", "1000\n");
    const auto allowance = of("0::/slurm/job_7/step:0\n");
    EXPECT_EQ(allowance.memory_bytes, 4000);
    EXPECT_EQ(allowance.cores, 3);
    EXPECT_EQ(of("0::/\n").memory_bytes, Allowance{}.memory_bytes);
}

TEST_F(ControlGroups, AContainerOfVersionOneHasItsGroupAtTheTop) {
    put("memory/memory.limit_in_bytes", "5000\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    const auto* membership = "4:memory:/docker/1f\n2:cpu,cpuacct:/docker/1f\n0::/\n";
    EXPECT_EQ(of(membership).memory_bytes, 5000);
    EXPECT_EQ(of(membership).cores, 2);
    put("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    EXPECT_EQ(of(membership).cores, Allowance{}.cores);
}

}  // namespace
}  // namespace evokernel
