#include "core/llm/models.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/base/encoding.h"
#include "core/llm/embeddings.h"
#include "core/llm/keys.h"
#include "core/llm/secrets.h"
#include "core/llm/waiting.h"

namespace evokernel::cli {
namespace {

using namespace llm;

std::string key_state(const ModelSettings& settings) {
    switch (key_source(settings.key_variable)) {
        case KeySource::Environment: return "environment";
        case KeySource::Keychain: return "keychain";
        default: return settings.needs_key && !settings.key_variable.empty() ? "missing" : "none";
    }
}

/// One list of models or providers, in both of its forms.
struct Listing {
    Json objects = Json::array();
    std::vector<std::vector<std::string>> table{
        {"Name", "Model", "Context", "Output", "Prices", "Key", "Address"}};

    explicit Listing(const std::vector<ModelSettings>& models) {
        for (const auto& settings : models) add(settings);
    }

    void add(const ModelSettings& settings) {
        const auto key = key_state(settings);
        const auto url = without_credentials(settings.url.substr(0, settings.url.find('?')));
        const auto& prices = settings.prices;
        objects.push_back({{"name", settings.name},
                           {"provider", settings.provider},
                           {"model", or_null(settings.model)},
                           {"url", or_null(url)},
                           {"context", settings.context},
                           {"max_output", settings.max_output},
                           {"concurrency", settings.concurrency},
                           {"input_price", or_null(prices.input)},
                           {"output_price", or_null(prices.output)},
                           {"key_variable", or_null(settings.key_variable)},
                           {"key", key}});
        table.push_back(
            {settings.name, settings.provider + ":" + model_shown(settings), std::to_string(settings.context),
             std::to_string(settings.max_output),
             settings.is_priced() ? fmt::format("{:g} in, {:g} out", *prices.input, *prices.output) : "",
             settings.key_variable.empty() ? "" : fmt::format("{}: {}", settings.key_variable, key), url});
    }

    static std::string model_shown(const ModelSettings& settings) {
        if (settings.is_served()) return settings.model.empty() ? "MODEL" : settings.model;
        if (settings.protocol == Protocol::Command)
            return settings.command.empty() ? "PROGRAM" : settings.command;
        return settings.folder.empty() ? "DIR" : settings.folder;
    }
};

ExitStatus list_models(const Arguments& arguments) {
    const Listing models(named_models());
    const Listing providers(known_providers());
    const auto file = models_file().string();
    if (arguments.json) {
        print_json({{"file", file}, {"models", models.objects}, {"providers", providers.objects}});
        return ExitStatus::Done;
    }
    print_line(models.objects.empty() ? "No models are named in " + file : "Models in " + file + "\n");
    if (!models.objects.empty()) print_table(models.table);
    print_line("\nProviders, which need no file\n");
    print_table(providers.table);
    return ExitStatus::Done;
}

std::string describe(const Usage& usage) {
    const auto count = [](const auto& tokens) { return tokens ? std::to_string(*tokens) : "unknown"; };
    return fmt::format("  tokens  {} in, {} out\n  cost    {}", count(usage.input_tokens),
                       count(usage.output_tokens),
                       usage.cost ? fmt::format("{:.6f}", *usage.cost) : "unknown");
}

ExitStatus test_embeddings(const Arguments& arguments) {
    const auto length = embed_remotely(arguments.item, {"a row-wise softmax"}, arguments.stop).front().size();
    return print_done(arguments,
                      {{"model", find_model(arguments.item).public_name()}, {"dimensions", length}},
                      fmt::format("{} gave a vector of {} numbers", arguments.item, length));
}

ExitStatus test_chat(const Arguments& arguments) {
    auto settings = find_model(arguments.item);
    settings.retries = 0;
    const auto model = open_model(settings, arguments.engine.workspace);
    Progress progress;
    const double start = steady_seconds();
    const auto reply =
        model->complete({.label = "test", .user = "Reply with the one word: ready"},
                        {.status = [&](std::string_view text) { progress.note(text); }}, arguments.stop);
    const double seconds = steady_seconds() - start;
    return print_done(
        arguments,
        {{"model", model->name()},
         {"reply", reply.text},
         {"truncated", reply.truncated},
         {"seconds", seconds},
         {"input_tokens", or_null(reply.usage.input_tokens)},
         {"output_tokens", or_null(reply.usage.output_tokens)},
         {"cost", or_null(reply.usage.cost)}},
        fmt::format("{} answered in {}{}\n  reply   {}\n{}", model->name(), format_duration(seconds * 1e6),
                    reply.truncated ? ", and was cut off at max_output" : "",
                    replace_all(abridge(trim(reply.text), 200), "\n", " "), describe(reply.usage)));
}

/// Keeps what is typed on a terminal from showing.
class HiddenInput {
public:
    HiddenInput() : is_terminal_(tcgetattr(STDIN_FILENO, &before_) == 0) {
        auto hidden = before_;
        hidden.c_lflag = (hidden.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
        if (is_terminal_) tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
    }
    HiddenInput(const HiddenInput&) = delete;
    ~HiddenInput() {
        if (is_terminal_) tcsetattr(STDIN_FILENO, TCSANOW, &before_);
    }

    /// One line of a terminal, or all of anything else.
    std::string read_after(std::string_view prompt, const std::stop_token& stop) const {
        constexpr std::size_t kLongestKey = 16 << 10;
        if (is_terminal_) fmt::print(stderr, "{}", prompt);
        std::string bytes;
        while (!is_terminal_ || !bytes.ends_with('\n')) {
            if (stop.stop_requested()) throw Cancelled();
            if (bytes.size() > kLongestKey) throw InputError("standard input is too long to be a key");
            pollfd input{STDIN_FILENO, POLLIN, 0};
            if (poll(&input, 1, 50) <= 0) continue;
            char byte = 0;
            if (read(STDIN_FILENO, &byte, 1) != 1) break;
            bytes += byte;
        }
        return decode_text(bytes).value_or(bytes);
    }

private:
    termios before_{};
    bool is_terminal_;
};

ModelSettings model_or_provider(const std::string& name) {
    for (const auto& list : {named_models(), known_providers()}) {
        if (const auto found = std::ranges::find(list, name, &ModelSettings::name); found != list.end())
            return *found;
    }
    return find_model(name);
}

ExitStatus set_key(const Arguments& arguments) {
    const auto variable = model_or_provider(arguments.item).key_variable;
    if (variable.empty())
        throw InputError("{} takes no key. Give it a `key_variable` in {}", arguments.item,
                         models_file().string());
    store_key(variable,
              trim(HiddenInput().read_after(fmt::format("The key for {}: ", variable), arguments.stop)));
    if (key_source(variable) == KeySource::Environment)
        Progress().note(variable + " is also set in the environment, which comes first");
    return print_done(arguments, {{"key_variable", variable}, {"key", "keychain"}},
                      fmt::format("The key for {} is in the system keychain", variable));
}

}  // namespace

void declare_models(Command& program) {
    auto models = program.add_group("models", "Set up language models");
    auto& name = program.arguments().item;
    const auto embeds = std::make_shared<bool>();
    const auto test = [embeds](const Arguments& arguments) {
        return *embeds ? test_embeddings(arguments) : test_chat(arguments);
    };
    models.add("list", "List your models and the providers", list_models);
    models.add("test", "Make one tiny call, and report on it", test)
        .text("NAME", "", name, "A name from models.toml, or PROVIDER:MODEL", Command::Required)
        .flag("--embeddings", *embeds, "Ask for an embedding instead of a reply");
    models.add("set-key", "Put a key from standard input in the system keychain", set_key)
        .text("NAME", "", name, "A provider or a model", Command::Required);
}

}  // namespace evokernel::cli
