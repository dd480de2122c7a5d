#include <nlohmann/json.hpp>

#include "core/llm/embeddings.h"
#include "core/llm/event_stream.h"
#include "tests/unit/model_fixture.h"

namespace evokernel::testing {
namespace {

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long events are split over lines

constexpr const char* kPrices =
    "input_price = 2\noutput_price = 10\ncached_input_price = 0.5\ncache_write_price = 4\nretries = 0\n";

class Protocols : public ModelFixture {
protected:
    ChatReply play(std::string_view provider, const std::string& body, std::string_view more = kPrices) {
        const ModelServer server({{.body = body}});
        auto reply = ask(*served(provider, server.url(), more));
        head = server.received().at(0).head;
        sent = Json::parse(server.received().at(0).body);
        return reply;
    }

    std::string head;
    Json sent;
};

std::string chat_ending(std::string_view reason) {
    return fmt::format(R"({{"choices":[{{"delta":{{"content":"x"}},"finish_reason":"{}"}}]}})", reason);
}

std::string anthropic_ending(std::string_view reason) {
    return fmt::format(R"({{"type":"message_delta","delta":{{"stop_reason":"{}"}}}})", reason);
}

TEST_F(Protocols, ChatCompletions) {
    const auto reply = play(
        "openai",
        events(
            {R"({"choices":[{"index":0,"delta":{"role":"assistant","content":null,"refusal":null}}],"usage":null})",
             R"({"choices":[{"index":0,"delta":{"content":"int 核; "},"finish_reason":null}],"error":null})",
             R"({"choices":[{"index":1,"delta":{"content":"another choice"}}]})",
             R"({"choices":[{"index":0,"delta":{"content":"done"},"finish_reason":"stop"}]})",
             R"({"choices":[],"usage":{"prompt_tokens":1000,"completion_tokens":200,"prompt_tokens_details":)"
             R"({"cached_tokens":400},"completion_tokens_details":{"reasoning_tokens":150}}})",
             "[DONE]"}));
    EXPECT_EQ(reply.text, "int 核; done");
    EXPECT_EQ(shown, reply.text);
    EXPECT_FALSE(reply.truncated);
    EXPECT_EQ(reply.usage.input_tokens, 1000);
    EXPECT_EQ(reply.usage.output_tokens, 200);
    EXPECT_DOUBLE_EQ(reply.usage.cost.value(), (600 * 2 + 400 * 0.5 + 200 * 10) / 1e6);
    EXPECT_THAT(head, AllOf(HasSubstr("POST /chat/completions "), HasSubstr(std::string("Bearer ") + kKey)));
    EXPECT_EQ(sent, Json::parse(R"({"model":"small","stream":true,"stream_options":{"include_usage":true},
        "max_completion_tokens":64000,"messages":[{"role":"system","content":"Be brief."},
        {"role":"user","content":"Write a kernel."}]})"));
}

TEST_F(Protocols, DeepSeekReasonsApartAndCountsItsCacheItsOwnWay) {
    const auto reply = play(
        "deepseek",
        ": keep-alive\n\n" +
            events({R"({"choices":[{"delta":{"content":null,"reasoning_content":"Hmm."}}]})",
                    R"({"choices":[{"delta":{"reasoning":"Well."}}]})",
                    R"({"choices":[{"delta":{"content":"code"},"finish_reason":"stop"}],)"
                    R"("usage":{"prompt_tokens":100,"completion_tokens":10,"prompt_cache_hit_tokens":80}})",
                    "[DONE]"}));
    EXPECT_EQ(reply.text, "code");
    EXPECT_DOUBLE_EQ(reply.usage.cost.value(), (20 * 2 + 80 * 0.5 + 10 * 10) / 1e6);
    EXPECT_EQ(sent["max_tokens"], 32768);
}

TEST_F(Protocols, Responses) {
    const auto reply = play(
        "openai-responses",
        "event: response.created\n" +
            events(
                {R"({"type":"response.created","response":{"status":"in_progress","error":null}})",
                 R"({"type":"response.reasoning_summary_text.delta","delta":"Hmm."})",
                 R"({"type":"response.output_text.delta","delta":"co"})",
                 R"({"type":"response.output_text.delta","delta":"de"})",
                 R"({"type":"response.completed","response":{"status":"completed","output":[{"type":"message","content":)"
                 R"([{"type":"output_text","text":"code"}]}],"usage":{"input_tokens":100,"output_tokens":10,)"
                 R"("input_tokens_details":{"cached_tokens":80}}}})"}),
        std::string(kPrices) + "reasoning_effort = 'low'");
    EXPECT_EQ(reply.text, "code");
    EXPECT_DOUBLE_EQ(reply.usage.cost.value(), (20 * 2 + 80 * 0.5 + 10 * 10) / 1e6);
    EXPECT_THAT(head, HasSubstr("POST /responses "));
    EXPECT_EQ(sent, Json::parse(R"({"model":"small","stream":true,"store":false,"max_output_tokens":64000,
        "instructions":"Be brief.","input":"Write a kernel.","reasoning":{"effort":"low"}})"));
}

TEST_F(Protocols, AnthropicAddsTheCacheToItsInputAndNeverSumsItsRunningCounts) {
    const auto reply = play(
        "anthropic",
        events(
            {R"({"type":"message_start","message":{"usage":{"input_tokens":10,"cache_read_input_tokens":100,)"
             R"("cache_creation_input_tokens":50,"output_tokens":1}}})",
             R"({"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"Hmm."}})",
             R"({"type":"ping"})", R"({"type":"something_new","delta":7})",
             R"({"type":"content_block_start","content_block":{"type":"text","text":""}})",
             R"({"type":"content_block_delta","delta":{"type":"text_delta","text":"code"}})",
             R"({"type":"message_delta","delta":{"stop_reason":"end_turn"},"usage":{"input_tokens":10,"output_tokens":30}})",
             R"({"type":"message_stop"})"}),
        std::string(kPrices) + "reasoning_effort = 'high'");
    EXPECT_EQ(reply.text, "code");
    EXPECT_EQ(reply.usage.input_tokens, 160);
    EXPECT_EQ(reply.usage.output_tokens, 30);
    EXPECT_DOUBLE_EQ(reply.usage.cost.value(), (10 * 2 + 100 * 0.5 + 50 * 4 + 30 * 10) / 1e6);
    EXPECT_THAT(head, AllOf(HasSubstr("POST /v1/messages "), HasSubstr(std::string("x-api-key: ") + kKey),
                            HasSubstr("anthropic-version: 2023-06-01"), Not(HasSubstr("Bearer"))));
    EXPECT_EQ(sent, Json::parse(R"({"model":"small","stream":true,"max_tokens":64000,
        "system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],
        "thinking":{"type":"adaptive"},"output_config":{"effort":"high"},
        "messages":[{"role":"user","content":[{"type":"text","text":"Write a kernel."}]}]})"));
}

TEST_F(Protocols, OllamaIsToldTheContextAndNotToCutThePrompt) {
    const auto reply = play("ollama", R"({"message":{"thinking":"Hmm.","content":""},"done":false}
{"message":{"content":"code"},"done":false}
{"message":{"content":""},"done":true,"done_reason":"stop","prompt_eval_count":26,"eval_count":9})",
                            "context = 4096\ntemperature = 0\nreasoning_effort = 'none'");
    EXPECT_EQ(reply.text, "code");
    EXPECT_EQ(reply.usage.tokens(), 35);
    EXPECT_FALSE(reply.usage.cost) << "no price is not a price of zero";
    EXPECT_THAT(head, HasSubstr("POST /api/chat "));
    EXPECT_EQ(sent["options"], Json::parse(R"({"num_ctx":4096,"num_predict":2048,"temperature":0})"));
    for (const auto* name : {"truncate", "shift", "think"}) EXPECT_EQ(sent[name], false) << name;
}

TEST_F(Protocols, ATruncatedReplyIsMarkedAndMissingUsageIsUnknown) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"vllm", events({chat_ending("length"), "[DONE]"})},
        {"vllm", events({chat_ending("length"), R"({"usage":{"prompt_tokens":0,"completion_tokens":0}})"})},
        {"openai-responses", events({R"({"type":"response.incomplete","response":{"status":"incomplete",)"
                                     R"("incomplete_details":{"reason":"max_output_tokens"}}})"})},
        {"anthropic", events({anthropic_ending("max_tokens")})},
        {"anthropic", events({anthropic_ending("model_context_window_exceeded")})},
        {"ollama", R"({"done":true,"done_reason":"length"})"},
    };
    for (const auto& [provider, body] : cases) {
        const auto reply = play(provider, body);
        EXPECT_TRUE(reply.truncated) << body;
        EXPECT_FALSE(reply.usage.input_tokens || reply.usage.output_tokens || reply.usage.cost) << body;
    }
}

TEST_F(Protocols, AReplyThatFillsTheCapIsTruncatedWhateverTheServerSays) {
    const auto body = events({R"({"type":"response.completed","response":{"usage":{"output_tokens":9}}})"});
    EXPECT_TRUE(play("openai-responses", body, "max_output = 9").truncated);
    EXPECT_FALSE(play("openai-responses", body, "max_output = 10").truncated);
}

TEST_F(Protocols, AServerThatDoesNotStreamIsUnderstood) {
    const std::map<std::string, std::string> replies{
        {"vllm", R"({"choices":[{"message":{"content":"code"},"finish_reason":"stop"}]})"},
        {"openai-responses", R"({"object":"response","status":"completed","output":[{"type":"reasoning"},)"
                             R"({"content":[{"type":"output_text","text":"code"}]}]})"},
        {"anthropic",
         R"({"type":"message","stop_reason":"end_turn","content":[{"type":"text","text":"code"}]})"},
    };
    for (const auto& [provider, body] : replies) {
        EXPECT_EQ(play(provider, "\n\n" + body).text, "code") << provider;
        EXPECT_EQ(play(provider, Json::parse(body).dump(2)).text, "code") << provider;
    }
}

TEST_F(Protocols, TheUsersFieldsShapeTheRequest) {
    play("vllm", events({chat_ending("stop")}),
         "top_p = 0.5\nsystem_role = false\nomit = ['stream_options']\nheaders = { X-Team = 'kernels' }\n"
         "extra = { chat_template_kwargs = { enable_thinking = false }, stop = ['\"'] }");
    EXPECT_THAT(head, HasSubstr("X-Team: kernels"));
    EXPECT_EQ(sent, Json::parse(R"({"model":"small","stream":true,"max_tokens":8192,"top_p":0.5,"stop":["\""],
        "chat_template_kwargs":{"enable_thinking":false},
        "messages":[{"role":"user","content":"Be brief.\n\nWrite a kernel."}]})"));
}

TEST_F(Protocols, FaultsAfterHttp200AreNeverReplies) {
    struct Case {
        std::string provider, body;
        Kind kind;
        std::string words;
    };
    const std::string start = R"({"choices":[{"delta":{"content":"half"}}]})";
    const std::vector<Case> cases{
        {"openai", events({start}), Kind::Passing, "broke off"},
        {"openai", events({start, "[DONE]"}), Kind::Passing, "broke off"},
        {"openai", events({start, "{damaged", chat_ending("stop")}), Kind::Passing, "not JSON"},
        {"openai", events({chat_ending("content_filter")}), Kind::Declined, "content_filter"},
        {"openai", "<html>Sign in</html>", Kind::Lasting, "check the `url`"},
        {"deepseek", events({chat_ending("insufficient_system_resource")}), Kind::Passing,
         "insufficient_system"},
        {"vllm", events({start, R"({"error":{"message":"engine died","code":500}})", "[DONE]"}),
         Kind::Passing, "engine died"},
        {"vllm", events({chat_ending("stop"), R"({"object":"error","message":"bad","code":400})"}),
         Kind::Lasting, "bad"},
        {"llamacpp",
         events({R"({"error":{"code":400,"message":"too big","type":"exceed_context_size_error"}})"}),
         Kind::TooLong, "too big"},
        {"openai-responses", events({R"({"type":"error","code":"server_error","message":"oops"})"}),
         Kind::Passing, "oops"},
        {"openai-responses",
         events({R"({"type":"response.failed","response":{"error":)"
                 R"({"code":"insufficient_quota","message":"pay"}}})"}),
         Kind::Lasting, "quota is spent"},
        {"anthropic",
         "event: error\n" + events({R"({"type":"error","error":{"type":"overloaded_error",)"
                                    R"("message":"Overloaded"}})"}),
         Kind::Passing, "Overloaded"},
        {"anthropic",
         events({R"({"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":)"
                 R"({"category":"frontier_llm","explanation":"Not this."}}})"}),
         Kind::Declined, "refusal: frontier_llm: Not this."},
        {"openai-responses", events({R"({"type":"error","code":"bio_policy","message":"blocked"})"}),
         Kind::Declined, "blocked"},
        {"gemini",
         events({R"({"error":{"code":400,"message":"It exceeds the maximum number of tokens allowed"}})"}),
         Kind::TooLong, "exceeds"},
        {"ollama", R"({"error":"the runner stopped"})", Kind::Passing, "the runner stopped"},
        {"ollama", R"({"error":"the input length exceeds the context length"})", Kind::TooLong, "exceeds"},
    };
    for (const auto& each : cases) {
        const ModelServer server({{.body = each.body}});
        const auto failure = failure_of(*served(each.provider, server.url()));
        EXPECT_EQ(failure.kind, each.kind) << each.body;
        EXPECT_THAT(failure.what(), HasSubstr(each.words));
    }
}

TEST(EventStream, GivesTheSameEventsWhereverTheBytesAreCut) {
    const std::string body =
        "\xEF\xBB\xBF: ping\r\n\r\nevent: a\r\nid: 1\r\ndata:{\"t\":\r\ndata: \"核\"}\r\n\r\ndata: "
        "{\"t\":\"é\"}";
    for (std::size_t size = 1; size <= body.size(); ++size) {
        std::string texts;
        llm::EventStream stream([&](const Json& event) {
            texts += event["t"].get<std::string>();
            return true;
        });
        for (std::size_t at = 0; at < body.size(); at += size) stream.add(body.substr(at, size));
        stream.finish();
        EXPECT_EQ(texts, "核é") << size;
    }
}

TEST_F(Protocols, EmbeddingsComeBackInTheTextsOrder) {
    auto first_batch = Json::array();
    for (int i = 9; i >= 0; --i) first_batch.push_back({{"index", i}, {"embedding", {i, 0.5}}});
    const ModelServer server({{.body = Json{{"data", first_batch}}.dump(2)},
                              {.status = 503, .headers = "Retry-After: 0\r\n"},
                              {.body = R"({"data":[{"index":0,"embedding":[10,0.5]}]})"}});
    set_variable("OPENAI_BASE_URL", (server.url() + "/v1/").c_str());
    const auto vectors = embed_remotely("openai:embedder", std::vector<std::string>(11, "text"), {});
    ASSERT_EQ(vectors.size(), 11);
    for (std::size_t i = 0; i < vectors.size(); ++i)
        EXPECT_EQ(vectors[i], std::vector({static_cast<float>(i), 0.5F}));
    EXPECT_THAT(server.received().at(0).head, HasSubstr("POST /v1/embeddings "));
}

TEST_F(Protocols, OllamaEmbedsAndBadVectorsAreRefused) {
    const ModelServer server({{.body = R"({"embeddings":[[1,2],[3,4]]})"},
                              {.body = R"({"embeddings":[[1,2]]})"},
                              {.body = R"({"embeddings":[[1,2],[3]]})"},
                              {.body = R"({"embeddings":[[1,2],[3,null]]})"}});
    served("ollama", server.url());
    const auto embed = [] { return embed_remotely("m", {"a", ""}, {}); };
    EXPECT_EQ(embed(), (std::vector<std::vector<float>>{{1, 2}, {3, 4}}));
    EXPECT_THAT(server.received().at(0).head, HasSubstr("POST /api/embed "));
    for (const auto* words : {"1 came for 2", "lengths differ", "non-number"})
        EXPECT_THAT(message_of<CallFailure>(embed), HasSubstr(words));
    EXPECT_THAT(message_of<InputError>([] { embed_remotely("exchange", {"a"}, {}); }),
                HasSubstr("no embeddings"));
}

// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace
}  // namespace evokernel::testing
