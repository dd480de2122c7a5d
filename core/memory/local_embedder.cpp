#include "core/memory/local_embedder.h"

#include <nlohmann/json.hpp>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/paths.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/domain/json.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

constexpr Seconds kAnswerLimit{120};
constexpr Seconds kDownloadLimit{900};

/// What it takes to find packages, the hub and its cache. The keys of chat models stay behind.
std::vector<std::string> worker_environment() {
    constexpr std::array kPrefixes{"HOME=",           "PATH=", "LD_LIBRARY_PATH=", "PYTHON",
                                   "XDG_CACHE_HOME=", "HF_",   "SSL_CERT_",        "REQUESTS_CA_BUNDLE=",
                                   "CURL_CA_BUNDLE="};
    std::vector<std::string> kept{"PYTHONDONTWRITEBYTECODE=1", "OPENBLAS_NUM_THREADS=1",
                                  "TOKENIZERS_PARALLELISM=false", "HF_HUB_DISABLE_TELEMETRY=1"};
    for (const std::string_view setting : whole_environment()) {
        if (lower_case(setting.substr(0, setting.find('='))).ends_with("_proxy") ||
            std::ranges::any_of(kPrefixes, [&](auto prefix) { return setting.starts_with(prefix); }))
            kept.emplace_back(setting);
    }
    return kept;
}

class Worker {
public:
    Worker(fs::path python, std::string model, EmbedderObserver observer)
        : python_(std::move(python)), model_(std::move(model)), observer_(std::move(observer)) {}

    std::vector<Vector> embed(const std::vector<std::string>& texts) {
        try {
            if (!process_) start();
            process_->send_line(dump(texts));
            return receive(kAnswerLimit).at("vectors").get<std::vector<Vector>>();
        } catch (...) {
            process_.reset();  // an answer still to come would be taken for the next one
            throw;
        }
    }

private:
    void start() {
        process_.emplace(Command{{python_, paths::shared("embedder") / "embedding_worker.py", model_},
                                 worker_environment()},
                         observer_.stop);
        for (auto message = receive(kAnswerLimit); message.contains("notice");
             message = receive(kDownloadLimit))
            observer_.notice(message.value("notice", ""));
    }

    Json receive(Seconds limit) {
        auto message = Json::parse(process_->read_line(limit).value_or(""), nullptr, false);
        if (process_->timed_out()) throw EnvironmentError("it gave no answer in {:.0f} s", limit.count());
        if (!message.is_object()) {
            process_->wait(Seconds(1));
            const auto lines = split(trim(process_->output()), '\n');
            throw EnvironmentError("its worker ended{}{}", lines.empty() ? "" : ": ",
                                   lines.empty() ? "" : lines.back());
        }
        if (message.contains("error")) throw EnvironmentError("{}", message.value("error", ""));
        return message;
    }

    fs::path python_;
    std::string model_;
    EmbedderObserver observer_;
    std::optional<Process> process_;
};

}  // namespace

fs::path default_embedding_python() {
    const auto own = paths::user_data() / "embedder/bin/python";
    return fs::exists(own) ? own : paths::find_on_path("python3").value_or("python3");
}

Embedder::Function embed_locally(fs::path python, std::string model, EmbedderObserver observer) {
    return [worker = std::make_shared<Worker>(std::move(python), std::move(model), std::move(observer))](
               const std::vector<std::string>& texts) { return worker->embed(texts); };
}

}  // namespace evokernel
