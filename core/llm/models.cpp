#include "core/llm/models.h"

#include <cstdlib>

#include "core/base/environment.h"
#include "core/base/text.h"

namespace evokernel::llm {

std::unique_ptr<ChatModel> open_model(const ModelSettings& settings, const fs::path& workspace) {
    const auto folder = [&] {
        return fs::absolute(settings.folder.empty() ? workspace / "exchange" : expand_home(settings.folder));
    };
    switch (settings.protocol) {
        case Protocol::Command: return open_command_model(settings);
        case Protocol::Exchange: return open_exchange(settings, folder());
        case Protocol::Replay: return open_replay(settings, folder());
        default: return open_served_model(settings);
    }
}

fs::path exchange_file(const fs::path& folder, std::string_view label, std::string_view part) {
    return folder / fmt::format("{}.{}.md", replace_all(std::string(label), "/", "_"), part);
}

}  // namespace evokernel::llm

namespace evokernel {

std::unique_ptr<ChatModel> open_chat_model(std::string_view name, const fs::path& workspace) {
    return llm::open_model(llm::find_model(name), workspace);
}

}  // namespace evokernel
