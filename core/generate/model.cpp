#include "core/generate/model.h"

#include "core/compiler/schedule/step.h"
#include "core/domain/attempt.h"
#include "core/domain/authorship.h"
#include "core/domain/source.h"
#include "core/generate/task_words.h"
#include "core/llm/replay.h"
#include "core/workspace/workspace.h"

namespace evokernel {
namespace {

/// In less, a prompt leaves no room for a dialogue.
constexpr std::int64_t kLeastRoomForTools = 12000;

}  // namespace

PromptOptions ModelGenerator::options_for(const Context& context) {
    PromptOptions options{context.most_tokens > 0 ? context.most_tokens : model_->prompt_tokens()};
    auto& ways = options.ways;
    auto* space = spaces_.find(context.problem);
    if (space != nullptr && context.start != nullptr)
        options.standings = standings_of(*space, context.problem, *context.start);
    const bool has_parts = !options.standings.empty();
    const bool is_beyond_paper = context.method.works_by_parts();
    const bool may_draft_steps = form_ == AnswerForm::Any && is_beyond_paper && context.start == nullptr &&
                                 latest_import(context.history) == nullptr;
    ways.source = form_ != AnswerForm::Schedule;
    ways.steps = space != nullptr && (has_parts || may_draft_steps || !ways.source);
    ways.bodies = ways.source && has_parts;
    ways.as_project = ways.source && writes_project(context);
    if (ways.source && is_beyond_paper && options.tokens >= kLeastRoomForTools)
        ways.tool_calls = context.method.tool_calls;
    ways.has_own_calls = model_->calls_tools();
    options.space = ways.steps ? space : nullptr;
    return options;
}

std::optional<std::vector<std::string>> ModelGenerator::api_needs(const Context& context) {
    const auto options = options_for(context);
    if (!options.ways.source) return std::nullopt;
    const auto* focus = furthest_from_bound(options.standings, context.history, context.wishes);
    return needs_of(context.problem, focus == nullptr ? std::vector<std::string>() : focus->part.operators);
}

bool ModelGenerator::writes_project(const Context& context) const {
    const auto* model = context.start != nullptr ? context.start : latest_import(context.history);
    return model == nullptr ? form_ == AnswerForm::Project : model->candidate.source.project() != nullptr;
}

std::vector<Quota> ModelGenerator::quotas(Stage stage, std::size_t items) const {
    // Each kind has slots of its own, or the many traces would crowd out the rest. Spare slots go to the
    // front.
    std::vector<Quota> quotas{{{ItemKind::Trace}}, {{ItemKind::Experience}}, {{ItemKind::Practice}}};
    if (stage == Stage::Refining) std::swap(quotas[1], quotas[2]);
    for (std::size_t slot = 0; slot < items; ++slot) ++quotas[slot % quotas.size()].count;
    return quotas;
}

std::optional<std::string> ModelGenerator::objection(const Context& context, const MemoryItem& item) try {
    const auto* failure =
        context.last() != nullptr && !context.last()->verdict.feasible() ? context.last() : nullptr;
    for (const auto* shown : {context.start, context.best(), failure}) {
        if (shown != nullptr && item.origin == shown->commit) return "its attempt is in the prompt already";
    }
    if (auto* space = item.recipe ? spaces_.find(context.problem) : nullptr) {
        for (const auto& need : item.recipe->needs) {
            const bool is_step = std::ranges::count(compiler::all_words(), need, &compiler::Word::name) > 0;
            if (!is_step && std::ranges::count(space->compiler().traits(), need) == 0)
                return fmt::format("it needs `{}`", need);
        }
    }
    const bool has_steps = item.recipe && !item.recipe->steps.empty();
    if (form_ == AnswerForm::Schedule)
        return has_steps ? std::nullopt : std::optional<std::string>("it has no steps to show");
    if (item.kind == ItemKind::Trace && item.code.empty()) return "it has no kernel to show";
    if (!has_steps) return std::nullopt;
    const auto options = options_for(context);
    const bool is_only_steps =
        item.kind == ItemKind::Trace || item.is_distilled() || item.category == kDraftCategory;
    if (is_only_steps && !options.ways.steps) return "it is a schedule, and source is wanted";
    if (options.standings.empty()) return std::nullopt;
    const auto is_compilers = [](const Attempt* attempt) { return only_changes_steps(*attempt); };
    if (is_only_steps && std::ranges::any_of(context.history, is_compilers))
        return "the compiler has weighed its steps already";
    return options.space->idleness(context.start->candidate.schedule.value(), item.recipe->steps);
} catch (const compiler::Unsupported& cause) {
    return cause.what();
}

tl::expected<Proposal, std::string> ModelGenerator::generate(const Context& context) {
    const auto options = options_for(context);
    if (!options.ways.source && !options.ways.steps)
        return tl::unexpected<std::string>(
            "a schedule cannot serve, since the compiler cannot lower this task");
    return write_prompt(context, options);
}

std::shared_ptr<const ChatModel> open_model(std::string_view name, const fs::path& workspace) {
    constexpr std::string_view kReplay = "replay:";
    if (!name.starts_with(kReplay) || !fs::exists(fs::path(name.substr(kReplay.size())) / "workspace.db"))
        return open_chat_model(name, workspace);
    std::map<std::string, ChatReply> replies;
    Workspace(name.substr(kReplay.size()), Workspace::Access::Read)
        .read_attempts("", [&](const Attempt& attempt) {
            if (!attempt.dialogue) return;
            const auto& dialogue = *attempt.dialogue;
            for (std::size_t i = 0; i < dialogue.rounds.size(); ++i)
                replies[dialogue.label_after(i)] = {dialogue.rounds[i].reply};
            replies[dialogue.label_after(dialogue.rounds.size())] = {dialogue.reply};
        });
    return replay_of(std::move(replies));
}

}  // namespace evokernel
