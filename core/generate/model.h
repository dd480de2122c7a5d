#pragma once

#include "core/generate/prompt.h"

namespace evokernel {

/// A language model as a generator: each attempt begins with one prompt.
class ModelGenerator : public Generator {
public:
    ModelGenerator(std::shared_ptr<const ChatModel> model, AnswerForm form)
        : model_(std::move(model)), form_(form) {}

    std::string name() const override { return model_->name(); }
    const ChatModel* model() const override { return model_.get(); }
    bool writes_project(const Context& context) const override;
    std::optional<std::vector<std::string>> api_needs(const Context& context) override;
    std::vector<Quota> quotas(Stage stage, std::size_t items) const override;
    std::optional<std::string> objection(const Context& context, const MemoryItem& item) override;
    tl::expected<Proposal, std::string> generate(const Context& context) override;

private:
    PromptOptions options_for(const Context& context);

    std::shared_ptr<const ChatModel> model_;
    AnswerForm form_;
    ScheduleSpaces spaces_;
};

/// As `open_chat_model`, but `replay:` may also name a workspace, whose recorded replies are then given
/// again.
std::shared_ptr<const ChatModel> open_model(std::string_view name, const fs::path& workspace);

}  // namespace evokernel
