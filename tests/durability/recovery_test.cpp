#include <gmock/gmock.h>

#include "core/workspace/database.h"
#include "core/workspace/repair.h"
#include "tests/durability/stand_in_run.h"
#include "tests/support/environment.h"
#include "tests/support/large_workspace.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class Recovering : public ::testing::Test {
protected:
    std::string attempt(const std::string& source) { return run->attempt(source, 1).commit; }
    std::string digest(Workspace::Access access = Workspace::Access::Write) const {
        return digest_of(Records(folder, access));
    }
    std::string refusal() const {
        return message_of<EnvironmentError>([&] { StandInRun(folder).attempt(); });
    }

    /// Closes the workspace, and gives its digest.
    std::string run_and_close(int attempts) {
        if (!run) run.emplace(folder);
        for (int i = 0; i < attempts; ++i) run->attempt();
        auto closing = digest_of(run->records);
        run.reset();
        return closing;
    }

    TemporaryFolder scratch = scratch_folder();
    fs::path folder = scratch.path();
    fs::path database = folder / "workspace.db";
    std::optional<StandInRun> run{std::in_place, folder};
};

TEST_F(Recovering, ASoundDatabaseIsLeftAlone) {
    run_and_close(3);
    const auto bytes = read_file(database);
    EXPECT_EQ(repair_workspace(folder).fault, "");
    EXPECT_EQ(read_file(database), bytes);
}

TEST_F(Recovering, ALostDatabaseIsReportedAndComesBackWholeFromTheHistory) {
    const auto before = run_and_close(12);
    for (const std::string_view remains :
         {"missing", "", "not a database at all, but long enough to have a header"}) {
        remains == "missing" ? void(fs::remove(database)) : write_file(database, remains);
        EXPECT_THAT(refusal(), HasSubstr("evokernel repair"));
        const auto repair = repair_workspace(folder);
        EXPECT_EQ(repair.attempts, 12);
        EXPECT_EQ(repair.kept.empty() ? "missing" : read_file(repair.kept), remains);
        EXPECT_EQ(digest(), before);
    }
}

TEST_F(Recovering, WhatADamagedDatabaseStillGivesIsKept) {
    const auto note =
        run->records.add({MemoryItem{.targets = {"ascend-emu"}, .text = "a note", .code = "its code"}})
            .front();
    run->records.steer(note, Steering::Pinned);
    const auto before = run_and_close(12);
    const auto page =
        Database(database).integer("SELECT rootpage FROM sqlite_master WHERE name = 'attempts'");
    const auto size = Database(database).integer("PRAGMA page_size");
    const auto damaged =
        read_file(database).replace(static_cast<std::size_t>((page - 1) * size), 64, 64, 'x');
    write_file(database, damaged);
    EXPECT_THAT(refusal(), HasSubstr("is damaged"));
    EXPECT_EQ(read_file(database), damaged);
    EXPECT_EQ(read_file(repair_workspace(folder).kept), damaged);
    EXPECT_EQ(digest(), before);
}

TEST_F(Recovering, AnOlderCopyOfTheDatabaseNeverOverwritesTheHistory) {
    run_and_close(3);
    const auto older = read_file(database);
    const auto before = run_and_close(3);
    write_file(database, older);
    EXPECT_THAT(refusal(), HasSubstr("lacks attempts"));
    EXPECT_THAT(repair_workspace(folder).losses, IsEmpty());
    EXPECT_EQ(digest(), before);
}

TEST_F(Recovering, RevokingAPassUnlearnsItAndWhatItMisled) {
    attempt("100");
    const auto honest = attempt("80");
    const auto sound_updates = run->records.workspace().value_log().size();
    const auto cheat = attempt("1");
    const auto better = attempt("50");
    attempt("1");
    auto& records = run->records;
    EXPECT_EQ(records.revoke(cheat.substr(0, 10), "it caches: its answer").size(), 3);

    EXPECT_EQ(records.attempt(cheat).verdict.feedback(), "revoked: it caches: its answer");
    EXPECT_EQ(records.problems().front().best()->commit, better);
    EXPECT_THAT(git(folder, {"rev-parse", "HEAD"}), StartsWith(better));
    EXPECT_EQ(records.workspace().value_log().size(), sound_updates);
    for (const auto& update : records.attempt(honest).updates)
        EXPECT_EQ(records.memory().values().of(update.item, Stage::Refining, "cpu").visits, 1);
    for (const auto& item : records.memory().items()) {
        if (item.origin != "seed") {
            EXPECT_EQ(item.steering == Steering::Retired, records.attempt(item.origin).revoked) << item.id;
        }
    }
    EXPECT_THAT(message_of<InputError>([&] { records.revoke(cheat, ""); }), HasSubstr("revoked already"));
    EXPECT_FALSE(records.attempt(attempt("1")).verdict.feasible());

    attempt("40");
    const auto before = run_and_close(0);
    EXPECT_EQ(digest(), before);
    fs::remove(database);
    repair_workspace(folder);
    EXPECT_EQ(digest(), before) << "the history keeps the revocation";
}

TEST_F(Recovering, RevokingTheOnlyPassReturnsTheProblemToDrafting) {
    run->records.revoke(attempt("100"), "false");
    EXPECT_THAT(git(folder, {"branch", "--list", "*/best"}), IsEmpty());
    EXPECT_EQ(run->attempt("90", 1).stage, Stage::Drafting);
}

TEST_F(Recovering, TheHistoryIsPackedAsItGrows) {
    run.reset();
    write_file(folder / "evokernel.toml", "[history]\npack_every = 3\n");
    run_and_close(2);
    const auto branch = folder / "history.git/refs/heads/task0-cpu-aaaaaaaa/1";
    ASSERT_TRUE(fs::exists(branch));
    write_file(branch.string() + ".lock", "left by a kill");
    run_and_close(4);
    EXPECT_FALSE(fs::exists(branch));
    EXPECT_THAT(git(folder, {"count-objects", "-v"}), AllOf(StartsWith("count: 0"), HasSubstr("packs: 2")));
    EXPECT_EQ(git(folder, {"rev-list", "--all", "--count"}), "6\n");
}

TEST_F(Recovering, AReaderKeepsToWhatWasThereWhenItOpened) {
    attempt("100");
    const Records reader(folder, Workspace::Access::Read);
    run_and_close(3);
    EXPECT_EQ(reader.attempts().size(), 1);
}

TEST_F(Recovering, AnEditOfASeedLasts) {
    auto item = *run->records.memory().find("fuse");
    item.code = "an example";
    run->records.edit(item);
    EXPECT_EQ(Records(folder, Workspace::Access::Read).memory().find("fuse")->code, "an example");
}

TEST(LargeWorkspaces, KeepOnlyTheAttemptsInUseWhole) {
    const auto folder = scratch_folder();
    fill_database(folder.path(), 3, 1080);
    Records records(folder.path(), Workspace::Access::Write);
    const auto* first = records.attempt_outlines().front();
    EXPECT_TRUE(first->is_outline);
    const auto source = records.attempt(first->commit).candidate.source.text();
    EXPECT_EQ(first->candidate.source.text(), source);
    for (const auto& record : records.outlines()) records.add(record.problem);
    EXPECT_EQ(first->candidate.source.text(), "");
    EXPECT_EQ(records.problem(first->problem).attempts.front().candidate.source.text(), source);

    const auto* trace = records.memory().find("item/1");
    EXPECT_EQ(trace->code, records.attempt(trace->origin).candidate.source.text());
    EXPECT_EQ(Database(folder.path() / "workspace.db").integer("SELECT sum(length(code)) FROM items"), 0);
}

}  // namespace
}  // namespace evokernel::testing
