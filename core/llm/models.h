#pragma once

#include "core/llm/chat.h"
#include "core/llm/model_settings.h"

namespace evokernel::llm {

/// A model whose name and limits come from its settings.
class ConfiguredModel : public ChatModel {
public:
    explicit ConfiguredModel(ModelSettings settings) : settings_(std::move(settings)) {}

    std::string name() const override { return settings_.public_name(); }
    std::int64_t prompt_tokens() const override { return settings_.context - settings_.max_output; }
    int concurrency() const override { return settings_.concurrency; }
    bool is_priced() const override { return settings_.is_priced(); }

protected:
    const ModelSettings& settings() const { return settings_; }

private:
    ModelSettings settings_;
};

/// These all throw InputError.
std::unique_ptr<ChatModel> open_model(const ModelSettings& settings, const fs::path& workspace);
std::unique_ptr<ChatModel> open_served_model(const ModelSettings& settings);
std::unique_ptr<ChatModel> open_command_model(const ModelSettings& settings);
std::unique_ptr<ChatModel> open_exchange(const ModelSettings& settings, const fs::path& folder);
std::unique_ptr<ChatModel> open_replay(const ModelSettings& settings, const fs::path& folder);

/// The file of an exchange folder that holds a call's "prompt" or "reply".
fs::path exchange_file(const fs::path& folder, std::string_view label, std::string_view part);

}  // namespace evokernel::llm
