#include "core/search/batch.h"

#include <nlohmann/json.hpp>

#include "core/base/hash.h"
#include "core/domain/json.h"

namespace evokernel {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Memory::Moment, items, updates, merges)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Place, problem, moment, attempts, prompt_tokens)

void Batch::enlist(const std::string& problem) {
    if (std::ranges::count(problems_, problem) == 0) problems_.push_back(problem);
    dismissed_.erase(problem);
}

std::vector<std::string> Batch::next_round() {
    auto round = std::exchange(has_begun_, true) ? std::vector<std::string>{} : interrupted_round();
    if (!round.empty()) return round;
    for (const auto& problem : problems_) {
        if (dismissed_.contains(problem)) continue;
        auto& place = place_of(problem);
        place.moment = records_.memory().now();
        place.attempts = records_.outline(problem).generated(options_.check);
        round.push_back(problem);
    }
    if (!round.empty()) save();
    return round;
}

/// Each problem that has yet to make the attempt of its last round. One whose generator had nothing left
/// finds the same again, since it sees the same memory.
std::vector<std::string> Batch::interrupted_round() try {
    const auto file = records_.workspace().round_file();
    if (!fs::exists(file)) return {};
    const auto stored = parse_input(read_file(file));
    if (stored.at("batch") != identity()) return {};
    places_ = stored.at("places").get<decltype(places_)>();
    auto round = problems_;
    std::erase_if(round, [&](const std::string& problem) {
        return dismissed_.contains(problem) || !places_.contains(problem) ||
               places_[problem].attempts != records_.outline(problem).generated(options_.check);
    });
    return round;
} catch (const Json::exception&) {
    return {};  // nothing is lost by beginning a new round
}

Place& Batch::place_of(const std::string& problem) {
    return places_.try_emplace(problem, Place{problem, records_.memory().now()}).first->second;
}

void Batch::refresh_memory() {
    for (auto& [problem, place] : places_) place.moment = records_.memory().now();
}

void Batch::limit_prompts(const std::string& problem, const std::string& generator, std::int64_t tokens) {
    place_of(problem).prompt_tokens[generator] = tokens;
    save();
}

void Batch::forget_limits() {
    std::size_t limits = 0;
    for (auto& [problem, place] : places_) limits += std::exchange(place.prompt_tokens, {}).size();
    if (limits > 0) save();
}

std::string Batch::identity() const {
    return content_hash(
        {join(problems_, " "), std::to_string(options_.method.budget), to_json_text(options_.check)});
}

void Batch::save() const {
    write_file(records_.workspace().round_file(), dump({{"batch", identity()}, {"places", places_}}) + "\n");
}

}  // namespace evokernel
