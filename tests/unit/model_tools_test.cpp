// Each API's tool calls, there and back.
#include <nlohmann/json.hpp>

#include "core/domain/json.h"
#include "tests/unit/model_fixture.h"

namespace evokernel::testing {
namespace {

// NOLINTBEGIN(bugprone-suspicious-missing-comma): long events are split over lines

class ToolCalls : public ModelFixture {
protected:
    /// Gives the second request of a dialogue in which the server sends `body`.
    Json sent_back(std::string_view provider, const std::string& body) {
        const ModelServer server({{.body = body}});
        const auto model = served(provider, server.url());
        request.tools = {{"look_up", "Finds an API.", "query"}};
        auto reply = ask(*model);
        EXPECT_FALSE(reply.truncated);
        for (auto& call : reply.calls) {
            calls.push_back(call.name + " " + call.argument);
            call.result = "about " + call.argument;
        }
        request.rounds.push_back({reply.text, reply.calls, reply.verbatim, "Go on."});
        ask(*model);
        return Json::parse(server.received().at(1).body);
    }

    std::vector<std::string> calls;
};

TEST_F(ToolCalls, ChatCompletionsJoinsPiecesAndReturnsTheReasoning) {
    const auto sent = sent_back(
        "deepseek",
        events(
            {R"({"choices":[{"delta":{"reasoning_content":"Hm"}}]})",
             R"({"choices":[{"delta":{"reasoning_content":"m.","tool_calls":[{"index":0,"id":"a","function":)"
             R"({"name":"look_up","arguments":"{\"que"}}]}}]})",
             R"({"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"ry\":\"Exp\"}"}}]}}]})",
             R"({"choices":[{"delta":{},"finish_reason":"tool_calls"}]})"}));
    EXPECT_EQ(calls, std::vector<std::string>{"look_up Exp"});
    EXPECT_EQ(sent["tools"][0]["function"]["parameters"]["required"], Json::array({"query"}));
    EXPECT_EQ(Json(sent["messages"].begin() + 2, sent["messages"].end()), Json::parse(R"([
        {"role":"assistant","content":"","reasoning_content":"Hmm.","tool_calls":[{"id":"a","type":"function",
         "function":{"name":"look_up","arguments":"{\"query\":\"Exp\"}"}}]},
        {"role":"tool","tool_call_id":"a","content":"about Exp"}, {"role":"user","content":"Go on."}])"));
}

TEST_F(ToolCalls, GeminisCallsHaveNoIndexAndKeepTheirSignature) {
    const auto sent = sent_back(
        "gemini",
        events(
            {R"({"choices":[{"delta":{"tool_calls":[{"id":"a","extra_content":{"google":)"
             R"({"thought_signature":"s"}},"function":{"name":"look_up","arguments":"{\"query\":\"Exp\"}"}},)"
             R"({"id":"b","function":{"name":"look_up","arguments":"Ln"}}]},"finish_reason":"stop"}]})"}));
    EXPECT_EQ(calls, (std::vector<std::string>{"look_up Exp", "look_up Ln"}));
    EXPECT_EQ(sent["messages"][2]["tool_calls"][0]["extra_content"]["google"]["thought_signature"], "s");
}

TEST_F(ToolCalls, AnthropicGetsItsSignedThinkingBackAndCachesTheDialogue) {
    const std::string stop = R"({"type":"content_block_stop"})";
    const auto sent = sent_back(
        "anthropic",
        events(
            {R"({"type":"content_block_start","content_block":{"type":"thinking","thinking":""}})",
             R"({"type":"content_block_delta","delta":{"thinking":"Hmm."}})",
             R"({"type":"content_block_delta","delta":{"signature":"s"}})", stop,
             R"({"type":"content_block_start","content_block":{"type":"text","text":""}})", stop,
             R"({"type":"content_block_start","content_block":{"type":"tool_use","id":"a","name":"look_up","input":{}}})",
             R"({"type":"content_block_delta","delta":{"partial_json":"{\"query\":"}})",
             R"({"type":"content_block_delta","delta":{"partial_json":"\"Exp\"}"}})", stop,
             R"({"type":"message_delta","delta":{"stop_reason":"tool_use"}})"}));
    EXPECT_EQ(sent["tools"][0]["input_schema"]["type"], "object");
    EXPECT_EQ(sent["messages"][1]["content"],
              Json::parse(R"([{"type":"thinking","thinking":"Hmm.","signature":"s"},
        {"type":"tool_use","id":"a","name":"look_up","input":{"query":"Exp"}}])"));
    EXPECT_EQ(sent["messages"][2]["content"], Json::parse(R"([{"type":"tool_result","tool_use_id":"a",
        "content":"about Exp"}, {"type":"text","text":"Go on.","cache_control":{"type":"ephemeral"}}])"));
}

TEST_F(ToolCalls, ResponsesGetsItsOutputBack) {
    const auto sent = sent_back(
        "openai-responses",
        events(
            {R"({"type":"response.completed","response":{"output":[{"type":"reasoning","encrypted_content":"e"},)"
             R"({"type":"function_call","call_id":"a","name":"look_up","arguments":"{\"query\":\"Exp\"}"}]}})"}));
    EXPECT_EQ(sent["tools"][0]["name"], "look_up");
    EXPECT_EQ(sent["input"][1]["encrypted_content"], "e");
    EXPECT_EQ(sent["input"][3],
              Json::parse(R"({"type":"function_call_output","call_id":"a","output":"about Exp"})"));
}

TEST_F(ToolCalls, OllamasArgumentsAreAnObject) {
    const auto sent = sent_back("ollama", R"({"message":{"tool_calls":[{"function":{"name":"look_up",)"
                                          R"("arguments":{"query":"Exp"}}}]},"done":true})");
    EXPECT_EQ(sent["messages"][2]["tool_calls"][0]["function"]["arguments"]["query"], "Exp");
    EXPECT_EQ(sent["messages"][3]["content"], "about Exp");
}

// NOLINTEND(bugprone-suspicious-missing-comma)

}  // namespace
}  // namespace evokernel::testing
