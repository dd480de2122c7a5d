// What people, and damage, do to the history.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/file.h>

#include "core/base/process.h"
#include "core/workspace/database.h"
#include "core/workspace/history_upkeep.h"
#include "core/workspace/repair.h"
#include "tests/durability/stand_in_run.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kBranches = "task0-cpu-aaaaaaaa/";

class SharedHistory : public ::testing::Test {
protected:
    SharedHistory() {
        StandInRun run(folder);
        for (const auto* source : {"100", "50", "70", "wrong"})
            commits.push_back(run.attempt(source, 1).commit);
        before = digest_of(run.records);
    }

    std::string digest() const { return digest_of(Records(folder, Workspace::Access::Write)); }
    std::string hash_of(const std::string& name) const {
        return std::string(trim(git(folder, {"rev-parse", name})));
    }

    /// Runs commands in a fresh clone, and gives the commit that they end on.
    std::string as_user(const std::string& commands) const {
        const auto script =
            "set -e; rm -rf clone; git clone -q history.git clone; cd clone\n"
            "git config user.name Ada; git config user.email ada@example.org\n" +
            commands + "\ngit rev-parse HEAD > ../made";
        Process shell(
            {.arguments = {"/bin/sh", "-c", script},
             .environment = {"PATH=/usr/bin:/bin:/usr/local/bin", "FILTER_BRANCH_SQUELCH_WARNING=1"},
             .directory = folder},
            {});
        EXPECT_EQ(shell.wait(Seconds(120)), 0) << shell.output();
        return std::string(trim(read_file(folder / "made")));
    }

    void damage(const std::string& name) const {
        const auto hash = hash_of(name);
        const auto file = folder / "history.git/objects" / hash.substr(0, 2) / hash.substr(2);
        const auto bytes = read_file(file);
        write_file(file, bytes.substr(0, bytes.size() / 2));
    }

    /// Git, a second repair and a further attempt must all find nothing wrong.
    void expect_sound() const {
        git(folder, {"gc", "-q", "--prune=now"});
        git(folder, {"fsck", "--strict"});
        const auto again = repair_workspace(folder);
        EXPECT_EQ(again.fault, "");
        EXPECT_THAT(again.losses, IsEmpty());
        EXPECT_THAT(again.mended, IsEmpty());
        const auto repaired = digest();
        fs::remove(database);
        repair_workspace(folder);
        EXPECT_EQ(digest(), repaired);
        EXPECT_EQ(StandInRun(folder).attempt("1", 1).number, 5);
    }

    TemporaryFolder scratch = scratch_folder();
    fs::path folder = scratch.path();
    fs::path database = folder / "workspace.db";
    std::vector<std::string> commits;
    std::string before;
};

TEST_F(SharedHistory, NoCommitOfTheUsersIsTakenAsVerifiedOrDropped) {
    const auto from = [&](int number) { return fmt::format("git checkout -q {}; ", commits.at(number - 1)); };
    const auto push = [](const std::string& branch) {
        return "; git push -qf origin HEAD:refs/heads/" + branch;
    };
    const std::string edit = "echo 1 > kernel.cpp; git commit -qa ";
    const std::vector theirs{
        as_user(from(2) + edit + "-m faster" + push("mine")),
        as_user(from(2) + edit + "--amend --no-edit" + push(kBranches + "best")),
        as_user(from(3) + edit + "-m more" + push(kBranches + "3")),
        as_user(from(4) + "git cherry-pick -X theirs " + commits[1] + push(kBranches + "4")),
        // This keeps our committer and our time.
        as_user(from(2) + "git filter-branch --tree-filter 'echo 1 > kernel.cpp' HEAD" +
                push(kBranches + "2"))};
    for (const bool loses_database : {false, true}) {
        if (loses_database) fs::remove(database);
        const auto repair = repair_workspace(folder);
        EXPECT_EQ(repair.attempts, 4);
        EXPECT_EQ(repair.mended.size(), loses_database ? 0 : 4);
        EXPECT_EQ(digest(), before);
    }
    expect_sound();
    EXPECT_THAT(theirs, ::testing::IsSubsetOf(tips_in(folder)));
    for (int number = 1; number <= 4; ++number)
        EXPECT_EQ(hash_of(kBranches + std::to_string(number)), commits[number - 1]);
}

TEST_F(SharedHistory, ARunMovesWhatIsInItsWayAndSaysWhere) {
    const auto theirs = as_user(fmt::format(
        "echo 1 > kernel.cpp; git commit -qam faster; git push -q origin HEAD HEAD:refs/heads/{}5",
        kBranches));
    StandInRun run(folder);
    const auto best = run.attempt("10", 1).commit;
    const auto aside = kBranches + "yours-" + theirs.substr(0, 8);
    EXPECT_THAT(run.records.workspace().take_news(), Contains(HasSubstr(aside)).Times(2));
    EXPECT_EQ(hash_of(aside), theirs);
    EXPECT_EQ(hash_of(kBranches + "best"), best);
    EXPECT_EQ(hash_of(kBranches + "5"), best);
}

TEST_F(SharedHistory, DeletedBranchesComeBackAfterGitHasCollectedItsGarbage) {
    git(folder, {"branch", "-D", kBranches + "3", kBranches + "4", kBranches + "best"});
    git(folder, {"gc", "-q", "--prune=now"});
    const Records reader(folder, Workspace::Access::Read);
    EXPECT_EQ(hash_of(kBranches + "3"), commits[2]);
    EXPECT_EQ(hash_of(kBranches + "4"), commits[3]);
    EXPECT_EQ(hash_of(kBranches + "best"), commits[1]);
}

TEST_F(SharedHistory, ALostHistoryIsCommittedAgainFromTheDatabase) {
    fs::remove_all(folder / "history.git");
    EXPECT_EQ(repair_workspace(folder).losses.size(), 4);
    EXPECT_EQ(git(folder, {"show", kBranches + "best:kernel.cpp"}), "50");
    EXPECT_EQ(digest(), before);
    expect_sound();
}

TEST_F(SharedHistory, DamagedFilesAreWrittenAgain) {
    for (const auto* file : {":kernel.cpp", ":problem.json", ":attempt.json"}) damage(commits[1] + file);
    write_file(folder / "history.git/refs/heads" / kBranches / "1", "");
    const auto repair = repair_workspace(folder);
    EXPECT_THAT(repair.losses, IsEmpty());
    EXPECT_THAT(repair.mended, Contains(HasSubstr(hash_of(commits[1] + ":kernel.cpp"))));
    EXPECT_EQ(hash_of(kBranches + "best"), commits[1]);
    expect_sound();
}

TEST_F(SharedHistory, ADamagedCommitIsMadeAgain) {
    damage(commits[0]);
    EXPECT_THAT(repair_workspace(folder).losses, ::testing::ElementsAre(HasSubstr(commits[0])));
    EXPECT_EQ(git(folder, {"show", kBranches + "1:kernel.cpp"}), "100");
    EXPECT_EQ(digest(), before);
    expect_sound();
}

TEST_F(SharedHistory, ADamagedPackGivesWhatItStillHas) {
    pack_history(History(folder / "history.git"));
    for (const auto& entry : fs::directory_iterator(folder / "history.git/objects/pack")) {
        if (entry.path().extension() != ".pack") continue;
        const auto bytes = read_file(entry.path());
        write_file(entry.path(), std::string(bytes).replace(bytes.size() / 2, 8, 8, 'x'));
    }
    EXPECT_THAT(repair_workspace(folder).mended, Contains(HasSubstr(".pack")));
    EXPECT_EQ(digest(), before);
    expect_sound();
}

TEST_F(SharedHistory, AnAttemptThatNeitherHasIsNamedAndTheRestComeBack) {
    damage(commits[1] + ":kernel.cpp");
    damage(commits[0] + ":problem.json");
    fs::remove(database);
    EXPECT_THAT(repair_workspace(folder).losses,
                ::testing::ElementsAre(HasSubstr("#2 (" + commits[1] + ") is lost")));
    {
        const Records records(folder, Workspace::Access::Read);
        const auto& record = records.problems().front();
        EXPECT_EQ(record.attempts.at(1).verdict.outcome(), Outcome::Undecided);
        EXPECT_EQ(record.best()->commit, commits[2]) << "it lost only to the attempt that is lost";
    }
    expect_sound();
}

TEST_F(SharedHistory, AllThatTheUserAddedComesBackWithoutTheDatabase) {
    std::string after;
    {
        StandInRun run(folder);
        auto& records = run.records;
        const auto note = [](const char* title) {
            return MemoryItem{.targets = {"cpu"}, .title = title, .code = "code"};
        };
        const auto ids = records.add({note("pinned"), note("removed"), note("edited")});
        records.steer(ids[0], Steering::Pinned);
        records.steer("fuse", Steering::Banned);
        run.attempt("40", 2);
        auto edited = *records.memory().find(ids[2]);
        edited.title = "as edited";
        records.edit(edited);
        records.store({.removed = {ids[1], "trace/aaaaaaaaaaaa/1"},
                       .updates = {{"of a pack", {ids[0], Stage::Refining, "cpu", 1, 0.5}}}});
        records.add(Problem{.id = "0123456789abcdef", .target = "cpu", .task = {"untried"}});
        records.add(Baseline{.problem = std::string(16, 'a'), .eager_us = 7});
        records.revoke(commits[1], "false");
        after = digest_of(records);
    }
    git(folder, {"tag", "-d", "revoked/" + commits[1]});
    git(folder, {"gc", "-q", "--prune=now"});
    for (int loss = 0; loss < 2; ++loss) {
        fs::remove(database);
        EXPECT_THAT(repair_workspace(folder).losses, IsEmpty());
        EXPECT_EQ(digest(), after);
        const Records records(folder, Workspace::Access::Read);
        EXPECT_EQ(records.memory().find("fuse")->steering, Steering::Banned);
        EXPECT_EQ(records.problems().size(), 3);
        EXPECT_EQ(records.problems().front().baseline->eager_us, 7);
    }
}

TEST_F(SharedHistory, AnOlderCopyOfTheDatabaseGetsTheNotesSince) {
    const auto older = read_file(database);
    Records(folder, Workspace::Access::Write).add({MemoryItem{.targets = {"cpu"}, .title = "since"}});
    write_file(database, older);
    EXPECT_THAT(message_of<EnvironmentError>(
                    [&] { Records(folder, Workspace::Access::Write).steer("fuse", Steering::Pinned); }),
                HasSubstr("evokernel repair"));
    repair_workspace(folder);
    EXPECT_THAT(digest(), HasSubstr("since"));
}

TEST_F(SharedHistory, AKernelThatChangedInTheDatabaseLosesToItsCommit) {
    Database(database).execute("UPDATE attempts SET source = '1' WHERE git_commit = ?", {commits[1]});
    EXPECT_THAT(repair_workspace(folder).fault, HasSubstr(commits[1]));
    EXPECT_EQ(digest(), before);
}

TEST_F(SharedHistory, NeedsNothingThatANetworkFileSystemLacks) {
    // NFS turns the lock on a regular file into one that other machines see, and shares no memory.
    const Descriptor other_machine(open((folder / "writer.lock").c_str(), O_RDWR | O_CLOEXEC));
    ASSERT_EQ(flock(other_machine.get(), LOCK_EX | LOCK_NB), 0);
    EXPECT_THAT(message_of<EnvironmentError>([&] { digest(); }), HasSubstr("another run or window"));
    const Records reader(folder, Workspace::Access::Read);
    EXPECT_EQ(digest_of(reader), before);
    EXPECT_FALSE(fs::exists(database.string() + "-shm"));
}

}  // namespace
}  // namespace evokernel::testing
