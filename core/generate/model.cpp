#include "core/generate/model.h"

#include "core/domain/attempt.h"
#include "core/domain/source.h"
#include "core/generate/prompt.h"
#include "core/generate/templates.h"
#include "core/llm/replay.h"
#include "core/workspace/workspace.h"

namespace evokernel {

bool ModelGenerator::writes_project(const Context& context) const {
    const auto* model = context.start != nullptr ? context.start : latest_import(context.history);
    return model == nullptr ? wants_project_ : model->candidate.source.project() != nullptr;
}

std::vector<Quota> ModelGenerator::quotas(Stage stage, std::size_t items) const {
    // Each kind has slots of its own, or the many traces would crowd out the rest. Spare slots go to the
    // front.
    std::vector<Quota> quotas{{{ItemKind::Trace}}, {{ItemKind::Experience}}, {{ItemKind::Practice}}};
    if (stage == Stage::Refining) std::swap(quotas[1], quotas[2]);
    for (std::size_t slot = 0; slot < items; ++slot) ++quotas[slot % quotas.size()].count;
    return quotas;
}

std::optional<std::string> ModelGenerator::objection(const Context& context, const MemoryItem& item) {
    const auto* failure =
        context.last() != nullptr && !context.last()->verdict.feasible() ? context.last() : nullptr;
    for (const auto* shown : {context.start, context.best(), failure}) {
        if (shown != nullptr && item.origin == shown->commit) return "its attempt is in the prompt already";
    }
    if (item.kind == ItemKind::Trace && item.code.empty()) return "it has no kernel to show";
    return std::nullopt;
}

tl::expected<Proposal, std::string> ModelGenerator::generate(const Context& context) {
    const auto tokens = context.most_tokens > 0 ? context.most_tokens : model_->prompt_tokens();
    return write_prompt(context, {tokens, writes_project(context)});
}

std::shared_ptr<const ChatModel> open_model(std::string_view name, const fs::path& workspace) {
    constexpr std::string_view kReplay = "replay:";
    if (!name.starts_with(kReplay) || !fs::exists(fs::path(name.substr(kReplay.size())) / "workspace.db"))
        return open_chat_model(name, workspace);
    std::map<std::string, ChatReply> replies;
    Workspace(name.substr(kReplay.size()), Workspace::Access::Read)
        .read_attempts("", [&](const Attempt& attempt) {
            if (attempt.dialogue) replies[attempt.dialogue->label] = {attempt.dialogue->reply};
        });
    return replay_of(std::move(replies));
}

}  // namespace evokernel
