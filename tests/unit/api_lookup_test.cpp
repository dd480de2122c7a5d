#include "core/memory/api_lookup.h"

#include <gmock/gmock.h>

#include "core/service/explanation.h"

namespace evokernel {
namespace {

using ::testing::ElementsAre;

class LookingUpApi : public ::testing::Test {
protected:
    LookingUpApi() {
        add("queues", {"TQue::AllocTensor"}, "Queues hand tiles from one pipe to the next.", "basics", true);
        add("sub", {"Sub"}, "Subtracts one tensor from another.", "arithmetic");
        add("adds", {"Adds"}, "Adds a number. There is no Subs, so negate the number.", "arithmetic");
        add("exp", {"Exp"}, "Raises e to each element.", "arithmetic");
        add("sum", {"ReduceSum"}, "Totals a tile.", "reduction");
        add("pad", {"DataCopyPad"}, "Moves a ragged tail whose length is unaligned.", "copies");
        memory.add(
            {.id = "other", .kind = ItemKind::Api, .targets = {"cpu"}, .names = {"Exp"}, .in_bundle = true});
    }

    void add(std::string id, std::vector<std::string> names, std::string text, std::string category,
             bool in_bundle = false) {
        memory.add({.id = std::move(id),
                    .kind = ItemKind::Api,
                    .targets = {"ascend-emu"},
                    .text = std::move(text),
                    .names = std::move(names),
                    .category = std::move(category),
                    .in_bundle = in_bundle});
    }

    std::vector<std::string> found(ApiQuery query) const {
        query.target = "ascend-emu";
        std::vector<std::string> lines;
        for (const auto& entry : look_up_api(memory, memory.now(), query)) {
            EXPECT_TRUE(entry.chosen);
            lines.push_back(entry.item + ": " + reason_of(entry));
        }
        return lines;
    }

    static constexpr auto kBundle = "queues: in the target's bundle";
    Memory memory;
};

TEST_F(LookingUpApi, GivesTheBundleThenDiagnosticsThenCodeThenMeaning) {
    ApiQuery query{.diagnostics = "k.asc:4:1: error: no matching function for call to 'ReduceSum(int)'",
                   .code = "Exp(y, x, n);  // not Sub\nqueue.AllocTensor<float>();",
                   .text = "the tail is unaligned",
                   .count = 8};
    EXPECT_THAT(found(query), ElementsAre(kBundle, "sum: the diagnostics name `ReduceSum`",
                                          "exp: the code uses `Exp`", "pad: by meaning"));
    query.count = 1;
    EXPECT_THAT(found(query), ElementsAre(kBundle, "sum: the diagnostics name `ReduceSum`"));
    query.count = 0;
    EXPECT_THAT(found(query), ElementsAre(kBundle));
}

TEST_F(LookingUpApi, GuessesAtUnknownNames) {
    for (const auto* error : {"error: ‘Subs’ was not declared in this scope",
                              "error: no member named 'Subs' in namespace 'AscendC'"}) {
        EXPECT_THAT(found({.diagnostics = error, .count = 4}),
                    ElementsAre(kBundle, "sub: `Sub` is near the unknown name `Subs`",
                                "adds: it speaks of the unknown name `Subs`"));
    }
    EXPECT_THAT(found({.diagnostics = "error: use of undeclared identifier 'length'", .count = 4}),
                ElementsAre(kBundle));
}

TEST_F(LookingUpApi, FindsACategoryThatTheTagsName) {
    EXPECT_THAT(found({.tags = {"reduction"}, .count = 1}),
                ElementsAre(kBundle, "sum: by meaning, and its category `reduction`"));
}

TEST_F(LookingUpApi, OffersATemplateToJustTheWorkThatItIsWantedFor) {
    memory.add({.id = "mixed",
                .kind = ItemKind::Api,
                .targets = {"ascend-emu"},
                .text = "Two kinds of core.",
                .wanted_for = {"matmul fusion"}});
    ApiQuery query{.text = "core", .count = 1, .needs = {"fusion", "matmul"}, .has_bundle = false};
    EXPECT_THAT(found(query), ElementsAre("mixed: the work has matmul fusion"));
    query.needs = {"matmul"};
    EXPECT_THAT(found(query), ElementsAre());
}

TEST_F(LookingUpApi, ObeysPinsAndBansButNotValues) {
    memory.apply({"sub", Stage::Drafting, "ascend-emu", -1, 1});
    memory.steer("queues", {Steering::Banned});
    memory.steer("exp", {Steering::Banned});
    memory.steer("pad", {Steering::Pinned});
    EXPECT_THAT(found({.code = "Exp(); Sub();", .count = 2}),
                ElementsAre("pad: pinned", "sub: the code uses `Sub`"));
    EXPECT_THAT(found({}), ElementsAre("pad: pinned"));
}

}  // namespace
}  // namespace evokernel
