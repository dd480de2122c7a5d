#include "core/service/saved_steering.h"

#include <nlohmann/json.hpp>

#include "core/domain/json.h"

namespace evokernel {
namespace {

Json json_of(const Guidance& guidance) { return {{"start", guidance.start}, {"note", guidance.note}}; }

Guidance guidance_in(const Json& json) { return {json.at("start"), json.at("note")}; }

Json json_of(const HeldPrompt& held) {
    const auto& [request, base, kept, part, tool_calls, has_own_calls, asks_what_helped] = held.question;
    return {{"problem", held.problem},
            {"attempt", encode(held.attempt)},
            {"label", request.label},
            {"system", request.system},
            {"user", request.user},
            {"base", base.text()},
            {"kept", kept.text()},
            {"grammar", request.grammar},
            {"part", part},
            {"tool_calls", tool_calls},
            {"has_own_calls", has_own_calls},
            {"asks_what_helped", asks_what_helped},
            {"followed", json_of(held.followed)},
            {"interposed", held.is_interposed}};
}

HeldPrompt prompt_in(const Json& json) {
    return {json.at("problem"),
            decode<Attempt>(json.at("attempt")),
            {{.label = json.at("label"),
              .system = json.at("system"),
              .user = json.at("user"),
              .grammar = json.value("grammar", "")},
             Source::from_text(json.at("base")),
             Source::from_text(json.at("kept")),
             json.value("part", ""),
             json.value("tool_calls", 0),
             json.value("has_own_calls", false),
             json.value("asks_what_helped", false)},
            guidance_in(json.at("followed")),
            json.at("interposed")};
}

}  // namespace

void SavedSteering::load(const Records& records, PendingSteering& steering) try {
    if (!fs::exists(file_)) return;
    saved_ = read_file(file_);
    auto stored = parse_input(saved_);
    const auto has = [&](const std::string& problem, const std::string& commit) {
        return std::ranges::any_of(records.outlines(), [&](const ProblemRecord& record) {
            return record.problem.id == problem && (commit.empty() || record.find(commit) != nullptr);
        });
    };
    steering.holds_prompts = stored.value("holds_prompts", false);
    for (const auto& [problem, each] : stored["guidance"].items()) {
        auto guidance = guidance_in(each);
        if (!has(problem, guidance.start)) guidance.start.clear();
        if (has(problem, "")) steering.guidance[problem] = std::move(guidance);
    }
    for (const auto& each : stored["prompts"]) {
        if (auto held = prompt_in(each); has(held.problem, held.attempt.parent))
            without_model_.push_back(std::move(held));
    }
} catch (const Json::exception& error) {
    const auto kept = file_.string() + ".damaged";
    fs::rename(file_, kept);
    throw InputError("the notes and prompts that were pending cannot be read, and are kept in {}: {}", kept,
                     error.what());
}

bool SavedSteering::hold_prompts(BatchRunner& runner) {
    return std::erase_if(without_model_, [&](const HeldPrompt& held) { return runner.hold_again(held); }) > 0;
}

void SavedSteering::save(const PendingSteering& steering, const BatchRunner& runner) {
    auto stored = Json::object();
    if (steering.holds_prompts) stored["holds_prompts"] = true;
    for (const auto& [problem, guidance] : steering.guidance) {
        if (!guidance.start.empty() || !guidance.note.empty())
            stored["guidance"][problem] = json_of(guidance);
    }
    for (const auto& held : without_model_) stored["prompts"].push_back(json_of(held));
    for (const auto& held : runner.held_prompts()) stored["prompts"].push_back(json_of(held));
    auto text = stored.empty() ? "" : dump(stored, 2) + "\n";
    if (text == saved_) return;
    if (text.empty())
        fs::remove(file_);
    else
        write_file(file_, text);
    saved_ = std::move(text);
}

}  // namespace evokernel
