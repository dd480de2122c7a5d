// EVOKERNEL_KILLS=200 makes the long run.

#include <gmock/gmock.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <set>
#include <thread>

#include "core/base/process.h"
#include "core/workspace/history.h"
#include "tests/durability/stand_in_run.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

constexpr std::size_t kAttempts = 18;
constexpr std::size_t kCommitLength = 40;

void finish(
    const fs::path& folder, const std::function<void(const Attempt&)>& report = [](const Attempt&) {}) {
    StandInRun run(folder);
    while (run.records.attempt_outlines().size() < kAttempts) report(run.attempt());
}

class Interrupted : public ::testing::Test {
protected:
    static void prepare(const fs::path& folder) {
        write_file(folder / "evokernel.toml", "[history]\npack_every = 4\n");
    }

    Interrupted() {
        prepare(root.path() / "whole");
        const auto start = std::chrono::steady_clock::now();
        finish(root.path() / "whole", [&](const Attempt&) {
            whole_run = std::chrono::steady_clock::now() - start;
            first_attempt = std::min(first_attempt, whole_run);
        });
        uninterrupted = digest_of(Records(root.path() / "whole", Workspace::Access::Read));
    }

    /// Opens the workspace as a reader does, and gives its number of attempts.
    static std::size_t expect_sound(const fs::path& folder, const std::vector<std::string>& reported) {
        const Records records(folder, Workspace::Access::Read);
        std::set<std::string> stored;
        std::size_t updates = 0;
        for (const auto* attempt : records.attempts()) {
            stored.insert(attempt->commit);
            updates += attempt->updates.size();
        }
        const auto tips = tips_in(folder);
        EXPECT_EQ(stored, std::set(tips.begin(), tips.end()));
        EXPECT_THAT(reported, ::testing::IsSubsetOf(stored));
        EXPECT_EQ(records.workspace().value_log().size(), updates);
        return stored.size();
    }

    void expect_as_if_uninterrupted(const fs::path& folder) const {
        EXPECT_EQ(digest_of(Records(folder, Workspace::Access::Read)), uninterrupted);
        git(folder, {"fsck", "--strict", "--no-dangling"});
    }

    /// Runs in a child, and kills that a while after it starts or after its first attempt. False if it ended
    /// first.
    bool run_and_kill(const fs::path& folder, Random& random, std::vector<std::string>& reported) const {
        std::array<int, 2> ends{};
        EXPECT_EQ(pipe(ends.data()), 0);
        const Descriptor reports(ends[0]);
        const pid_t child = fork();
        if (child == 0) {
            finish(folder, [&](const Attempt& attempt) {
                std::ignore = write(ends[1], attempt.commit.data(), kCommitLength);
            });
            _exit(0);
        }
        close(ends[1]);
        const auto hear = [&] {
            std::string commit(kCommitLength, ' ');
            const bool heard = read(reports.get(), commit.data(), commit.size()) > 0;
            if (heard) reported.push_back(commit);
            return heard;
        };
        const bool while_opening = random.chance(0.25);
        if (!while_opening) hear();
        std::this_thread::sleep_for(
            random.uniform() * (while_opening ? first_attempt : 3 * (whole_run - first_attempt) / kAttempts));
        kill(child, SIGKILL);
        int status = 0;
        waitpid(child, &status, 0);
        while (hear()) {
        }
        EXPECT_TRUE(status == 0 || status == SIGKILL) << status;
        return status != 0;
    }

    /// A disk that is full after `room` more bytes, and then has room again.
    void fill_disk_and_resume(const fs::path& disk, std::size_t room) const {
        const auto folder = disk / "workspace";
        prepare(folder);
        write_file(disk / "ballast", std::string(fs::space(disk).available - room, 'x'));
        std::vector<std::string> reported;
        const auto report = [&](const Attempt& attempt) { reported.push_back(attempt.commit); };
        EXPECT_THAT(message_of<std::exception>([&] { finish(folder, report); }),
                    ::testing::ContainsRegex("full|[Nn]o space|I/O"))
            << room;
        fs::remove(disk / "ballast");
        EXPECT_EQ(expect_sound(folder, reported), reported.size());
        finish(folder);
        expect_as_if_uninterrupted(folder);
        fs::remove_all(folder);
    }

    TemporaryFolder root = scratch_folder();
    std::string uninterrupted;
    Seconds first_attempt = Seconds::max();
    Seconds whole_run{};
};

int kills_wanted() {
    const char* wanted = std::getenv("EVOKERNEL_KILLS");
    return wanted == nullptr ? 15 : std::stoi(wanted);
}

TEST_F(Interrupted, AKilledRunLosesNothingAndResumes) {
    Random random(secret_seed());
    for (int kills = 0, workspaces = 0; kills < kills_wanted() && !HasFailure(); ++workspaces) {
        const auto folder = root.path() / std::to_string(workspaces);
        prepare(folder);
        std::vector<std::string> reported;
        for (std::size_t stored = 0; stored < kAttempts && !HasFailure();
             stored = expect_sound(folder, reported))
            kills += run_and_kill(folder, random, reported) ? 1 : 0;
        expect_as_if_uninterrupted(folder);
    }
}

/// Gives this process a small file system of its own.
bool mount_small_disk(const fs::path& folder) {
    const auto user = getuid();
    const auto group = getgid();
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << fmt::format("0 {} 1", user);
    std::ofstream("/proc/self/gid_map") << fmt::format("0 {} 1", group);
    return mount("tmpfs", folder.c_str(), "tmpfs", 0, "size=8m") == 0;
}

TEST_F(Interrupted, AFullDiskLosesNothingAndTheRunResumes) {
    constexpr int kCannotMount = 77;
    const auto disk = root.path() / "disk";
    fs::create_directory(disk);
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        if (!mount_small_disk(disk)) _exit(kCannotMount);
        Random random(secret_seed());
        try {
            for (int i = 0; i < kills_wanted() / 4 && !HasFailure(); ++i)
                fill_disk_and_resume(disk, 4096 * random.below(100));
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what();
        }
        std::fflush(stdout);
        _exit(HasFailure() ? 1 : 0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == kCannotMount)
        GTEST_SKIP() << "this user may not mount a file system";
    EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace evokernel::testing
