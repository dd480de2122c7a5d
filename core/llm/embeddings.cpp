#include "core/llm/embeddings.h"

#include <nlohmann/json.hpp>

#include <cmath>

#include "core/llm/endpoint.h"
#include "core/llm/fields.h"

namespace evokernel {
namespace {

using namespace llm;
using Vectors = std::vector<std::vector<float>>;

/// Texts in one request. Qwen's service takes no more.
constexpr std::size_t kBatch = 10;

Fault malformed(std::string_view what) {
    return {CallFailure::Kind::Lasting, fmt::format("the embeddings cannot be used: {}", what)};
}

std::vector<float> vector_of(const Json& numbers) {
    if (!numbers.is_array() || numbers.empty()) throw malformed("one is not a list of numbers");
    std::vector<float> vector;
    for (const auto& number : numbers) {
        if (!number.is_number() || !std::isfinite(number.get<float>()))
            throw malformed("one holds a non-number");
        vector.push_back(number.get<float>());
    }
    return vector;
}

/// Ollama lists vectors in order. OpenAI wraps each with its index, and promises no order.
Vectors vectors_in(const Json& reply, std::size_t count) {
    const auto& list = field(reply, {reply.contains("embeddings") ? "embeddings" : "data"});
    if (list.size() != count) throw malformed(fmt::format("{} came for {} texts", list.size(), count));
    Vectors vectors(count);
    std::int64_t position = 0;
    for (const auto& entry : list) {
        const auto index = static_cast<std::size_t>(count_field(entry, {"index"}).value_or(position++));
        if (index >= count || !vectors[index].empty()) throw malformed("their indices are wrong");
        vectors[index] = vector_of(entry.is_object() ? field(entry, {"embedding"}) : entry);
    }
    return vectors;
}

void embed_batch(const Endpoint& endpoint, const Json& texts, Vectors& all, const std::stop_token& stop) {
    const auto& settings = endpoint.settings();
    const bool is_ollama = settings.protocol == Protocol::Ollama;
    Json body{{"model", settings.model}, {"input", texts}};
    if (!is_ollama) body["encoding_format"] = "float";
    Vectors batch;
    const auto read = [&](const Json& reply) {
        batch = vectors_in(reply, texts.size());
        return false;
    };
    endpoint.send(is_ollama ? "/api/embed" : "/embeddings", as_configured(body, endpoint.settings()), read,
                  stop);
    if (batch.empty()) throw Fault{.message = "the reply is empty"};
    for (auto& vector : batch) {
        if (!all.empty() && vector.size() != all.front().size()) throw malformed("their lengths differ");
        all.push_back(std::move(vector));
    }
}

}  // namespace

Vectors embed_remotely(std::string_view model, const std::vector<std::string>& texts,
                       const std::stop_token& stop) {
    auto settings = find_model(model);
    if (!settings.is_served() || settings.protocol == Protocol::Anthropic)
        throw InputError("'{}' gives no embeddings; they come from Ollama or a server like OpenAI's", model);
    const Endpoint endpoint(std::move(settings));
    Vectors vectors;
    while (vectors.size() < texts.size()) {
        auto batch = Json::array();
        for (auto i = vectors.size(); i < texts.size() && batch.size() < kBatch; ++i)
            batch.push_back(texts[i].empty() ? " " : texts[i]);  // an empty text is refused
        endpoint.persist([&] { embed_batch(endpoint, batch, vectors, stop); }, {}, stop);
    }
    return vectors;
}

}  // namespace evokernel
