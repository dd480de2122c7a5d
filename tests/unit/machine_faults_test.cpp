#include "core/execute/machine_faults.h"

#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "core/backend/tools.h"
#include "core/verify/on_device.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

Process shell(const std::string& script) { return {{{"/bin/sh", "-c", script}, {"PATH=/usr/bin:/bin"}}, {}}; }

TEST(TimeLimits, EndAJobThatComputesOrSleepsTooLong) {
    EXPECT_EQ(shell("while :; do :; done").wait(Seconds(0.3)), std::nullopt);
    EXPECT_EQ(shell("sleep 600").wait(Seconds(0.3)), std::nullopt);
}

TEST(TimeLimits, DoNotCountTimeInWhichAJobIsKeptFromRunning) {
    auto job = shell("echo ready >&3; read go <&3");
    ASSERT_EQ(job.read_line(Seconds(60)), "ready");
    kill(job.session(), SIGSTOP);
    job.send_line("go");
    const std::jthread scheduler([session = job.session()] {
        std::this_thread::sleep_for(Seconds(1.5));
        kill(session, SIGCONT);
    });
    EXPECT_EQ(job.wait(Seconds(0.7)), 0);
}

TEST(MachineFaults, AreToldFromMistakesInASource) {
    for (const auto* said : {"g++: fatal error: Killed signal terminated program cc1plus",
                             "/usr/bin/ld: cannot find crti.o: Too many open files",
                             "kernel.cpp:9:1: fatal error: error writing to x.s: No space left on device",
                             "g++: fatal error: vfork: Resource temporarily unavailable",
                             "\nlibgomp: Thread creation failed: Resource temporarily unavailable"})
        EXPECT_TRUE(tells_of_machine_fault(said)) << said;
    for (const auto* said :
         {"kernel.cpp:1:2: error: #error No space left on device\n    1 | #error No space left on device",
          "kernel.cpp:3:5: error: 'z' was not declared in this scope"})
        EXPECT_FALSE(tells_of_machine_fault(said)) << said;
}

class Compiling : public ::testing::Test {
protected:
    ~Compiling() override { unsetenv("EVOKERNEL_CXX"); }

    /// Stands in for the compiler.
    void use_compiler(const std::string& script) const {
        const auto file = home.path() / "bin/g++";
        write_file(file, "#!/bin/sh\n" + script);
        fs::permissions(file, fs::perms::owner_all);
        setenv("EVOKERNEL_CXX", file.c_str(), 1);
    }

    tl::expected<void, std::string> compile(const std::string& source) const {
        write_file(work.path() / "kernel.cpp", source);
        return Tools(sandbox, {}).compile(work.path(), {"-fsyntax-only", "kernel.cpp"}, {});
    }

    TemporaryFolder home = scratch_folder();
    TemporaryFolder work = scratch_folder();
    Sandbox sandbox = Sandbox::detect(false);
};

TEST_F(Compiling, AMissingHeaderOfTheSourcesOwnIsItsFailure) {
    EXPECT_THAT(compile("#include \"mine.h\"\n").error(), HasSubstr("mine.h: No such file"));
}

TEST_F(Compiling, ACompilerThatIsIncompleteOrIsKilledGivesNoVerdict) {
    const auto fault = [&] { return message_of<EnvironmentError>([&] { EXPECT_FALSE(compile("")); }); };
    use_compiler("echo \"g++: fatal error: cannot execute 'cc1plus'\"; exit 1");
    EXPECT_THAT(fault(), HasSubstr("does not work here"));
    use_compiler("echo 'kernel.cpp:1:10: fatal error: cstdint: No such file or directory'; exit 1");
    EXPECT_THAT(fault(), HasSubstr("does not work here"));
    use_compiler("kill -9 $$");
    EXPECT_THAT(fault(), HasSubstr("could not run"));
}

TEST(TimingLock, KeepsOutASecondRun) {
    const Sandbox sandbox(Isolation::None);
    const Problem problem{.target = "cpu"};
    const Verification verification{sandbox, {}, problem};
    const TimingLock first(verification);
    setenv("EVOKERNEL_BUSY_SECONDS", "0", 1);
    EXPECT_THAT(message_of<Disturbed>([&] { const TimingLock second(verification); }),
                HasSubstr("another run"));
    unsetenv("EVOKERNEL_BUSY_SECONDS");
}

}  // namespace
}  // namespace evokernel::testing
