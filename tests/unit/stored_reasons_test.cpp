#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "core/domain/json.h"
#include "core/service/explanation.h"

namespace evokernel::testing {
namespace {

TEST(StoredReasons, EverySentenceBecomesTypesAndIsWordedAsItWas) {
    using enum Admission;
    const std::vector<std::tuple<std::string, bool, std::string, Admission, Use>> stored{
        {"practice", true, "chosen by value; set parallel=1 vectorize=1", Chosen, Use::Applied},
        {"practice", true, "chosen by exploration; not used, so no credit", Explored, Use::Unused},
        {"trace", true, "chosen by similarity; in the prompt", Chosen, Use::Shown},
        {"experience", true, "pinned; cut by hand, so no credit", Pinned, Use::CutByHand},
        {"api", true, "the code uses `Add`; in the prompt", LookedUp, Use::Shown},
        {"api", false, "by meaning; cut for length, so no credit", LookedUp, Use::CutForLength},
        {"api", false, "left out, to see what it is worth", LeftOut, Use::NotOffered},
        {"practice", false, "passed over by value", PassedOver, Use::NotOffered},
        {"practice", false, "not among the 12 most similar", NotSimilarEnough, Use::NotOffered},
        {"practice", false, "banned", Banned, Use::NotOffered},
        {"practice", false, "pinned, but it needs `fuse`", PinnedButRefused, Use::NotOffered},
        {"trace", false, "it does not fit; try less", Refused, Use::NotOffered},
        {"start point", true, "chosen by hand", Chosen, Use::NotOffered},
        {"start point", false, "passed over by latency", PassedOver, Use::NotOffered},
        {"start point", false, "no item gives a new kernel from it", Refused, Use::NotOffered}};
    for (const auto& [kind, chosen, reason, admission, use] : stored) {
        const auto old = decode<PoolEntry>({{"kind", kind}, {"chosen", chosen}, {"reason", reason}});
        const auto entry = decode<PoolEntry>(encode(old));
        EXPECT_EQ(entry.admission, admission) << reason;
        EXPECT_EQ(entry.use, use) << reason;
        EXPECT_EQ(describe_kind(entry), kind);
        EXPECT_EQ(reason_of(entry), reason);
    }
}

}  // namespace
}  // namespace evokernel::testing
