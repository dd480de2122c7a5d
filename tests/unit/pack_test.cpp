#include "core/memory/pack.h"

#include <gmock/gmock.h>

#include "core/records/records.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

/// A workspace, in which each trace earns a reward for itself and for the seed item `fuse`.
struct Site {
    Site() { records.add(Problem{.id = "0123456789abcdef", .target = "cpu", .task = {"task"}}); }

    void learn(const std::string& trace, const std::string& code, double reward) {
        records.add(Attempt{.problem = "0123456789abcdef",
                            .target = "cpu",
                            .number = ++attempts,
                            .candidate = {Source::from_text(code)},
                            .updates = {{trace, Stage::Drafting, "cpu", reward, 0.5},
                                        {"fuse", Stage::Drafting, "cpu", reward, 0.5}}},
                    {{.id = trace, .kind = ItemKind::Trace, .code = code}});
    }
    Pack pack() const {
        return Pack::of(records.memory(), records.workspace().value_log(), [](const auto&) { return true; });
    }

    /// Gives how many items and updates were new.
    std::pair<int, int> take(const Pack& pack) {
        write_file(folder.path() / "pack", pack.text());
        const auto news =
            Pack::read(folder.path() / "pack").news_for(records.memory(), records.workspace().value_log());
        records.store(news);
        return {news.added.size(), news.updates.size()};
    }
    Value value(const std::string& item) const {
        return Records(folder.path(), Workspace::Access::Read)
            .memory()
            .values()
            .of(item, Stage::Drafting, "cpu");
    }

    TemporaryFolder folder = scratch_folder();
    Records records{folder.path(), Workspace::Access::Write};
    int attempts = 0;
};

TEST(Packs, PassedBackAndForthCountEachRewardOnce) {
    Site here;
    Site there;
    here.learn("trace/1", "mine", 1);
    EXPECT_EQ(there.take(here.pack()), std::pair(1, 2));
    EXPECT_EQ(there.take(here.pack()), std::pair(0, 0));
    const auto& imported = there.records.memory().items().back();
    EXPECT_EQ(imported.origin, here.records.attempts().front()->commit);
    EXPECT_EQ(there.value(imported.id).q, 0.5);

    there.learn("trace/1", "theirs", -1);
    EXPECT_EQ(there.records.memory().find("trace/1")->code, "theirs");
    EXPECT_EQ(here.take(there.pack()), std::pair(1, 2));
    EXPECT_EQ(here.value("trace/1").visits, 1);
    EXPECT_EQ(here.value("fuse").q, -0.25);

    here.learn("trace/2", "later", 1);
    EXPECT_EQ(there.take(here.pack()), std::pair(1, 2));
    EXPECT_EQ(there.value("fuse").visits, 3);
}

TEST(Packs, CarryBansButCannotPinOrReplace) {
    Site site;
    const auto seed = site.records.memory().find("fuse")->text;
    site.take({.items = {{.id = "fuse", .text = "other", .steering = Steering::Pinned, .in_bundle = true},
                         {.id = "note/1", .steering = Steering::Banned}}});
    const auto& items = site.records.memory().items();
    EXPECT_EQ(site.records.memory().find("fuse")->text, seed);
    EXPECT_EQ(items[items.size() - 2].steering, Steering::Free);
    EXPECT_FALSE(items[items.size() - 2].in_bundle);
    EXPECT_EQ(items.back().steering, Steering::Banned);
}

TEST(Packs, AreRefusedWhereverTheyAreCutOrChanged) {
    const auto folder = scratch_folder();
    const auto complaint = [&](std::string_view text) {
        write_file(folder.path() / "pack", text);
        return message_of<InputError>([&] { Pack::read(folder.path() / "pack"); });
    };
    const auto text = Pack{{{.id = "a"}}, {{"c", {"a", Stage::Drafting, "cpu", 1, 0.2}}}}.text();
    for (std::size_t at = 0; at + 1 < text.size(); ++at) {
        auto changed = text;
        changed[at] ^= 4;
        ASSERT_THAT(complaint(changed), HasSubstr("Nothing was imported")) << at;
        ASSERT_THAT(complaint(text.substr(0, at)), HasSubstr("Nothing was imported")) << at;
    }
    EXPECT_EQ(complaint("\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n")), "");
    EXPECT_THAT(complaint(replace_all(text, "\"version\":", "\"version\":1")), HasSubstr("newer EvoKernel"));
    EXPECT_THAT(complaint(Pack{{{.id = "a"}, {.id = "a"}}}.text()),
                HasSubstr("pack:3: an item needs a name"));
    EXPECT_THAT(complaint(Pack{{}, {{"c", {"a", Stage::Drafting, "cpu", 1, 7}}}}.text()),
                HasSubstr("out of range"));
}

}  // namespace
}  // namespace evokernel::testing
