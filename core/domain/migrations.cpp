#include "core/domain/migrations.h"

#include <nlohmann/json.hpp>

#include <bit>

#include "core/base/text.h"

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

struct Knob {
    std::string_view name;
    std::string_view steps;  ///< with a place for its value
};

constexpr std::array kKnobs{Knob{"channels_last", "layout * channels_last"},
                            Knob{"winograd", "winograd * {}"},
                            Knob{"fuse", "inline *\nfuse *"},
                            Knob{"recompute", "inline * costly"},
                            Knob{"sum_first", "factor *"},
                            Knob{"split_reductions", "spread *"},
                            Knob{"slice_percent", "slice * {}%"},
                            Knob{"gemm", "tensorise *"},
                            Knob{"tensor_cores", "tensorise * tensor_cores"},
                            Knob{"shift_taps", "shift *"},
                            Knob{"gemm_swap", "pack * smaller"},
                            Knob{"atomics", "atomic *"},
                            Knob{"vectorize", "vectorise *"},
                            Knob{"shared_transpose", "transpose *"},
                            Knob{"parallel", "bind *"},
                            Knob{"block_warps", "block * {}"},
                            Knob{"keep_rows", "keep *"},
                            Knob{"double_buffer", "pipeline *"},
                            Knob{"tile_percent", "split * {}%"},
                            Knob{"gemm_cache_percent", "split * columns {}%"},
                            Knob{"gemm_tile", "split * rows {0}\nsplit * columns {0}"},
                            Knob{"unroll", "unroll * {}"},
                            Knob{"gemm_vectors", "unroll * columns {}"},
                            Knob{"prefetch", "prefetch *"},
                            Knob{"stream", "bypass *"},
                            Knob{"fast_math", "approximate *"}};

std::string word_of(std::string_view step) { return std::string(step.substr(0, step.find(' '))); }

/// A knob at 0 takes its steps out.
std::string steps_for(const Json& knobs) {
    std::string removed;
    std::string added;
    for (const auto& [name, steps] : kKnobs) {
        const auto found = knobs.find(name);
        if (found == knobs.end()) continue;
        auto value = std::clamp<std::int64_t>(*found, 0, 1000);
        if (value == 0) {
            for (const auto step : split(steps, '\n')) removed += fmt::format("without {}\n", word_of(step));
            continue;
        }
        if (name == "block_warps" || name == "gemm_tile")
            value = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(value)));
        added += fmt::format(fmt::runtime(steps), name == "block_warps" ? 32 * value : value) + "\n";
    }
    return removed + added;
}

}  // namespace

Schedule migrated_schedule(const Json& knobs) { return {steps_for(knobs)}; }

Recipe migrated_recipe(const Json& stored) {
    const auto knobs = stored.value("sets", Json::object());
    Recipe recipe{steps_for(knobs), stored.value("needs", std::vector<std::string>{}),
                  knobs.contains("tune_constants")};
    for (auto& need : recipe.needs) {
        if (const auto* knob = std::ranges::find(kKnobs, need, &Knob::name); knob != kKnobs.end())
            need = word_of(split(knob->steps, '\n').back());
    }
    return recipe;
}

PoolEntry migrated_entry(Json stored) {
    if (stored.value("kind", "") == "start point") stored.erase("kind");
    stored["admission"] = name_of(Admission::Refused);
    auto entry = decode<PoolEntry>(stored);
    read_reason(stored.value("reason", ""), entry);
    return entry;
}

}  // namespace evokernel
