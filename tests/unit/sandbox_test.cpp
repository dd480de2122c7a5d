#include "core/execute/sandbox.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/file.h>

#include <thread>

#include "core/base/environment.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

/// Runs shell commands in each kind of sandbox, against files and a listener that the test makes.
class Sandboxes : public ::testing::TestWithParam<Isolation> {
protected:
    void SetUp() override {
        if (!Sandbox(GetParam()).works()) GTEST_SKIP() << name_of(GetParam()) << " is not available here";
        write_file(hidden.path() / "file", "private");
        write_file(readable.path() / "file", "public");
    }

    Job job(const std::string& script) const {
        return {.command = {{"/bin/bash", "-c", script}, {}, writable.path()},
                .readable = {readable.path()},
                .writable = {writable.path()},
                .file_bytes = 1 << 20,
                .may_fork = true};
    }
    static std::string output_of(const Job& job, Isolation isolation = GetParam()) {
        auto process = Sandbox(isolation).start(job, {});
        process.wait(Seconds(30));
        return process.output();
    }

    TemporaryFolder hidden = scratch_folder();
    TemporaryFolder readable = scratch_folder();
    TemporaryFolder writable = scratch_folder();
};

TEST_P(Sandboxes, ShowOnlyTheJobsFiles) {
    const auto read_both =
        job(fmt::format("cat '{}/file' '{}/file'", hidden.path().string(), readable.path().string()));
    EXPECT_EQ(output_of(read_both, Isolation::None), "privatepublic");
    EXPECT_THAT(output_of(read_both), AllOf(HasSubstr("public"), Not(HasSubstr("private"))));

    output_of(job(fmt::format("echo -n changed > '{}/file'; echo -n made > file", readable.path().string())));
    EXPECT_EQ(read_file(readable.path() / "file"), "public");
    EXPECT_EQ(read_file(writable.path() / "file"), "made");
}

TEST_P(Sandboxes, PassOnNoEnvironment) {
    setenv("EVOKERNEL_TEST_SECRET", "secret", 1);
    EXPECT_EQ(output_of(job("echo -n [$EVOKERNEL_TEST_SECRET]")), "[]");
}

TEST_P(Sandboxes, HaveNoNetwork) {
    const Descriptor listener(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    ASSERT_EQ(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), length), 0);
    ASSERT_EQ(listen(listener.get(), 4), 0);
    getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &length);

    const auto connect =
        job(fmt::format("echo > /dev/tcp/127.0.0.1/{} && echo reached", ntohs(address.sin_port)));
    EXPECT_THAT(output_of(connect, Isolation::None), HasSubstr("reached"));
    EXPECT_THAT(output_of(connect), Not(HasSubstr("reached")));
    EXPECT_THAT(output_of(Grant{.devices = {"/dev/null"}}.given_to(connect)), Not(HasSubstr("reached")));
}

TEST_P(Sandboxes, ShowOnlyTheDeviceThatIsGranted) {
    write_file(hidden.path() / "other", "other");
    const auto read_both = job(fmt::format("cat '{0}/file' '{0}/other'", hidden.path().string()));
    EXPECT_THAT(output_of(Grant{.devices = {hidden.path() / "file"}}.given_to(read_both)),
                StartsWith("privatecat: "));
}

TEST_P(Sandboxes, LimitFilesOutputAndProcesses) {
    output_of(job("head -c 2000000 /dev/zero > big"));
    EXPECT_EQ(fs::file_size(writable.path() / "big"), 1 << 20);
    EXPECT_LT(output_of(job("head -c 9000000 /dev/zero")).size(), 400000);

    auto forking = job("(echo -n forked); true");
    EXPECT_EQ(output_of(forking), "forked");
    forking.may_fork = false;
    EXPECT_THAT(output_of(forking), HasSubstr("Operation not permitted"));
}

TEST_P(Sandboxes, EndTheWholeTreeOnATimeOut) {
    // Each descendant holds the lock, so getting it shows that all are gone.
    auto process =
        Sandbox(GetParam())
            .start(job("exec 9> lock; flock 9; setsid sleep 600 & sleep 600 & echo started >&3; wait"), {});
    ASSERT_EQ(process.read_line(Seconds(30)), "started");
    EXPECT_EQ(process.wait(Seconds(0.2)), std::nullopt);

    const Descriptor lock(open((writable.path() / "lock").c_str(), O_RDONLY | O_CLOEXEC));
    for (int tries = 0; tries < 1000 && flock(lock.get(), LOCK_EX | LOCK_NB) != 0; ++tries)
        std::this_thread::sleep_for(Seconds(0.01));
    EXPECT_EQ(flock(lock.get(), LOCK_EX | LOCK_NB), 0);
}

TEST(NoSandbox, IsExplainedInBubblewrapsOwnWords) {
    const auto folder = scratch_folder();
    write_file(folder.path() / "bwrap", "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1");
    fs::permissions(folder.path() / "bwrap", fs::perms::owner_all);
    const auto path = environment_variable("PATH");
    setenv("PATH", folder.path().c_str(), 1);
    const auto explanation = Sandbox::why_none_works();
    setenv("PATH", path.c_str(), 1);
    EXPECT_THAT(explanation, ::testing::AllOf(HasSubstr("bwrap: No permissions"),
                                              HasSubstr("user namespaces"), Not(HasSubstr("Install"))));
}

INSTANTIATE_TEST_SUITE_P(Each, Sandboxes, ::testing::Values(Isolation::Bubblewrap, Isolation::Landlock),
                         [](const auto& test) { return std::string(name_of(test.param)); });

}  // namespace
}  // namespace evokernel::testing
