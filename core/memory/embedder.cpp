#include "core/memory/embedder.h"

#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/base/toml.h"
#include "core/llm/embeddings.h"
#include "core/memory/local_embedder.h"

namespace evokernel {
namespace {

constexpr std::chrono::seconds kEndpointLimit{30};

struct EmbedderSettings {
    std::string model;
    std::string endpoint;
    std::string python;
    Embedder embedder;
};

EmbedderSettings read_settings(const fs::path& file) {
    EmbedderSettings settings;
    if (!fs::exists(file)) return settings;
    const auto text = [](std::string& field) { return from_toml::into(field, from_toml::text); };
    const auto document = read_toml(file);
    from_toml::read(document, {{"model", text(settings.model)},
                               {"endpoint", text(settings.endpoint)},
                               {"share", from_toml::into(settings.embedder.share, 0.0F, 1.0F)},
                               {"query_prefix", text(settings.embedder.query_prefix)},
                               {"item_prefix", text(settings.embedder.item_prefix)},
                               {"python", text(settings.python)}});
    if (!settings.model.empty() && !settings.endpoint.empty())
        from_toml::throw_at(*document.get("model"), "model", "give a `model` or an `endpoint`, not both");
    return settings;
}

/// A chat call is worth minutes of retries. This one is not, since words can serve instead.
std::vector<Vector> embed_in_time(const std::string& endpoint, const std::vector<std::string>& texts,
                                  const std::stop_token& stop) {
    const std::stop_source limit;
    const std::stop_callback pass_on(stop, [&] { limit.request_stop(); });
    const std::jthread timer([&](const std::stop_token& finished) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, finished, kEndpointLimit, [] { return false; });
        limit.request_stop();
    });
    try {
        return embed_remotely(endpoint, texts, limit.get_token());
    } catch (const Cancelled&) {
        if (stop.stop_requested()) throw;
        throw EnvironmentError("it gave no answer in {} s", kEndpointLimit.count());
    }
}

}  // namespace

void print_notice(std::string_view text) { fmt::print(stderr, "{}\n", printable(text)); }

Embedder choose_embedder(const EmbedderObserver& observer) {
    auto base = paths::user_config();
    auto [model, endpoint, python, embedder] = read_settings(base / "memory.toml");
    const auto interpreter = python.empty()
                                 ? default_embedding_python()
                                 : paths::find_on_path(python).value_or(base / expand_home(python));
    if (const auto named = environment_variable("EVOKERNEL_EMBEDDER"); !named.empty()) {
        model = named;
        base = fs::current_path();
    } else if (!endpoint.empty()) {
        embedder.name = contains(endpoint, "://") ? "an endpoint" : endpoint;
        embedder.embed = [name = endpoint, stop = observer.stop](const auto& texts) {
            return embed_in_time(name, texts, stop);
        };
        return embedder;
    }
    if (model == "none") return {};
    if (model.empty()) model = trim(read_file(paths::shared("embedder") / "default-model.txt"));
    embedder.name = model;
    if (const auto folder = base / expand_home(model); fs::is_directory(folder)) {
        model = fs::canonical(folder);
        embedder.name = fs::path(model).filename();
    } else if (model.find_first_of("/~.") == 0) {
        throw InputError("{}: the embedding model's folder does not exist", folder.string());
    }
    embedder.embed = embed_locally(interpreter, model, observer);
    return embedder;
}

}  // namespace evokernel
