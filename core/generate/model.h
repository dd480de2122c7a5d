#pragma once

#include "core/generate/generator.h"

namespace evokernel {

/// A language model as a generator: each attempt is one prompt.
class ModelGenerator : public Generator {
public:
    ModelGenerator(std::shared_ptr<const ChatModel> model, bool wants_project)
        : model_(std::move(model)), wants_project_(wants_project) {}

    std::string name() const override { return model_->name(); }
    const ChatModel* model() const override { return model_.get(); }
    bool writes_project(const Context& context) const override;
    std::vector<Quota> quotas(Stage stage, std::size_t items) const override;
    std::optional<std::string> objection(const Context& context, const MemoryItem& item) override;
    tl::expected<Proposal, std::string> generate(const Context& context) override;

private:
    std::shared_ptr<const ChatModel> model_;
    bool wants_project_;
};

/// As `open_chat_model`, but `replay:` may also name a workspace, whose recorded replies are then given
/// again.
std::shared_ptr<const ChatModel> open_model(std::string_view name, const fs::path& workspace);

}  // namespace evokernel
