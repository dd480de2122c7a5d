#include "core/domain/migrations.h"

#include <nlohmann/json.hpp>

namespace evokernel {
namespace {

void read_reason(std::string_view sentence, PoolEntry& entry) {
    for (const auto& [ending, use] :
         {std::pair{"; in the prompt", Use::Shown}, std::pair{"; not used, so no credit", Use::Unused},
          std::pair{"; cut for length, so no credit", Use::CutForLength},
          std::pair{"; cut by hand, so no credit", Use::CutByHand}}) {
        if (!sentence.ends_with(ending)) continue;
        entry.use = use;
        sentence.remove_suffix(std::string_view(ending).size());
    }
    if (const auto cut = sentence.find("; "); entry.chosen && !entry.is_api() && cut != sentence.npos) {
        entry.use = Use::Applied;
        entry.effect = sentence.substr(cut + 2);
        sentence = sentence.substr(0, cut);
    }

    const auto is = [&](Admission admission, std::string_view start, std::string_view end = "") {
        if (!sentence.starts_with(start) || !sentence.substr(start.size()).ends_with(end)) return false;
        entry.admission = admission;
        entry.detail = sentence.substr(start.size(), sentence.size() - start.size() - end.size());
        return true;
    };
    using enum Admission;
    if (is(Explored, "chosen by exploration") || is(Banned, "banned") ||
        is(PinnedButRefused, "pinned, but ") || is(Pinned, "pinned") ||
        is(NotSimilarEnough, "not among the ", " most similar") ||
        is(LeftOut, "left out, to see what it is worth"))
        return;
    if (is(Chosen, "chosen by ") || is(PassedOver, "passed over by "))
        entry.merit = parse_name<Merit>(std::exchange(entry.detail, ""));
    else
        is(entry.is_api() ? LookedUp : Refused, "");
}

}  // namespace

PoolEntry migrated_entry(Json stored) {
    if (stored.value("kind", "") == "start point") stored.erase("kind");
    stored["admission"] = name_of(Admission::Refused);
    auto entry = decode<PoolEntry>(stored);
    read_reason(stored.value("reason", ""), entry);
    return entry;
}

}  // namespace evokernel
