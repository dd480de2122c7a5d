#include <glib.h>
#include <unistd.h>

#include "core/base/encoding.h"
#include "core/base/environment.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/llm/faults.h"
#include "core/llm/filter_program.h"
#include "core/llm/models.h"
#include "core/llm/secrets.h"

namespace evokernel::llm {
namespace {

constexpr std::size_t kErrorsShown = 1000;

/// Splits at spaces, with quotes and backslashes as in a shell. Nothing is expanded.
std::vector<std::string> shell_words(const std::string& line) {
    int count = 0;
    g_auto(GStrv) words = nullptr;
    if (g_shell_parse_argv(line.c_str(), &count, &words, nullptr) == 0)
        throw InputError("the command has a quote that is never closed, or no words");
    return {words, words + count};
}

bool is_program(const fs::path& file) { return access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file); }

std::vector<std::string> arguments_of(const std::string& command) {
    // A path with spaces in it needs no quotes if nothing follows it.
    if (contains(command, "/") && is_program(expand_home(command)))
        return {fs::absolute(expand_home(command))};
    auto words = shell_words(command);
    const auto name = words.front();
    const auto program = contains(name, "/") ? expand_home(name) : paths::find_on_path(name).value_or("");
    if (!is_program(program)) {
        throw InputError("command: '{}' {}", name,
                         contains(name, "/") ? (fs::exists(program) ? "is not executable" : "does not exist")
                         : fs::exists(name)  ? "is not on the PATH; write ./ before a file in this folder"
                                             : "is not on the PATH");
    }
    words.front() = fs::absolute(program);
    return words;
}

/// The end of a program's standard error, from the start of a character.
std::string last_words(std::string_view errors, const Secrets& secrets) {
    const auto text = secrets.hide_in_message(trim(errors));
    auto start = text.size() - std::min(text.size(), kErrorsShown);
    while (start < text.size() && (text[start] & 0xC0) == 0x80) ++start;
    return printable(decode_text(text.substr(start)).value_or("(not text)"));
}

class CommandModel final : public ConfiguredModel {
public:
    explicit CommandModel(const ModelSettings& settings)
        : ConfiguredModel(settings), arguments_(arguments_of(settings.command)) {}

    ChatReply complete(const ChatRequest& request, const ChatObserver& observer,
                       const std::stop_token& stop) const override {
        const auto result = run(request, observer, stop);
        const auto errors = last_words(result.errors, secrets_);
        const auto failure = [&](std::string_view what) {
            return CallFailure(kind_by_words(errors, settings()).value_or(CallFailure::Kind::Passing),
                               fmt::format("the command {}{}{}", what, errors.empty() ? "" : ": ", errors));
        };
        if (result.output.size() > kTextFileLimit)
            throw failure("printed over " + format_bytes(kTextFileLimit));
        if (!result.status) throw failure(fmt::format("did not end in {:g} s (timeout)", settings().timeout));
        if (*result.status != 0) throw failure(fmt::format("exited with status {}", *result.status));
        auto text = decode_text(result.output);
        if (!text) throw failure("printed something that is not text: " + text.error());
        if (trim(*text).empty()) throw failure("printed nothing");
        return {.text = secrets_.hide_in_reply(std::move(*text))};
    }

private:
    FilterResult run(const ChatRequest& request, const ChatObserver& observer,
                     const std::stop_token& stop) const {
        ReplyFeed feed(secrets_, observer.text);
        try {
            const auto show = [&](std::string_view piece) { feed.add(piece); };
            auto result = run_filter(arguments_, request.text(), settings().timeout, show, stop);
            feed.finish();
            return result;
        } catch (const EnvironmentError& error) {
            // A record may be shared, so it does not get the program's place.
            const fs::path program = arguments_.front();
            throw CallFailure(CallFailure::Kind::Lasting,
                              replace_all(error.what(), program.string(), program.filename().string()));
        }
    }

    std::vector<std::string> arguments_;
    Secrets secrets_ = Secrets::in_environment();
};

}  // namespace

std::unique_ptr<ChatModel> open_command_model(const ModelSettings& settings) {
    return std::make_unique<CommandModel>(settings);
}

}  // namespace evokernel::llm
