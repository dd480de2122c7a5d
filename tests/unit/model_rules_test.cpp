// What is sent to each model: by our rules, and by what its server says.
#include <nlohmann/json.hpp>

#include "core/domain/json.h"
#include "core/llm/model_settings.h"
#include "tests/unit/model_fixture.h"

namespace evokernel::testing {
namespace {

Answer ending_in(std::string_view reason) {
    return {.body = events({fmt::format(
                R"({{"choices":[{{"delta":{{"content":"x"}},"finish_reason":"{}"}}]}})", reason)})};
}

Answer refusal(const std::string& message) { return {400, dump({{"error", {{"message", message}}}})}; }

class ModelRules : public ModelFixture {
protected:
    Json first_request(std::string_view provider, std::string_view model, std::string_view more) {
        const ModelServer server({Answer{401}});
        write_settings(fmt::format(
            "[models.m]\nprovider = '{}'\nmodel = '{}'\nurl = '{}'\nkey_variable = 'TEST_KEY'\n{}", provider,
            model, server.url(), more));
        failure_of(*open("m"));
        head = server.received().at(0).head;
        return Json::parse(server.received().at(0).body);
    }

    Json request_after(const std::string& message, std::string_view provider, std::string_view more = "") {
        const ModelServer server({refusal(message), ending_in("stop")});
        const auto model = served(provider, server.url(), more);
        EXPECT_EQ(ask(*model).text, "x");
        ask(*model);
        EXPECT_EQ(server.received().size(), 3) << "it is learned once";
        return Json::parse(server.received().back().body);
    }

    std::string head;
};

TEST_F(ModelRules, AModelThatNoRuleKnowsIsTakenForTheNewest) {
    EXPECT_EQ(llm::find_model("openai:gpt-9-nova").max_output, 64000);
    EXPECT_EQ(llm::find_model("openai:gpt-4o").max_output, 16384);
    EXPECT_EQ(llm::find_model("qwen:qwen4-max").max_output, 32768);
    EXPECT_TRUE(first_request("openai-compatible", "gpt-5.5", "").contains("max_completion_tokens"));
}

TEST_F(ModelRules, AnEffortIsPutInTheFormThatEachModelTakes) {
    const auto with = [&](const char* provider, const char* model, const char* effort) {
        return first_request(provider, model, fmt::format("reasoning_effort = '{}'", effort));
    };
    EXPECT_FALSE(with("anthropic", "claude-opus-9", "none").contains("thinking"));
    EXPECT_EQ(with("anthropic", "claude-sonnet-5-5", "none")["thinking"]["type"], "between_tools");
    EXPECT_EQ(with("anthropic", "claude-haiku-4-5", "high")["thinking"]["budget_tokens"], 20000);
    EXPECT_EQ(with("deepseek", "any", "none")["thinking"]["type"], "disabled");
    EXPECT_EQ(with("ollama", "any", "xhigh")["think"], "high");
    EXPECT_FALSE(first_request("anthropic", "claude-haiku-4-5", "reasoning_effort = 'low'\ntemperature = 0.2")
                     .contains("temperature"));
}

TEST_F(ModelRules, AzureNeedsOnlyItsResourcesAddress) {
    first_request("azure", "my-deployment", "");
    EXPECT_THAT(head, AllOf(HasSubstr("POST /openai/v1/chat/completions "),
                            HasSubstr(std::string("api-key: ") + kKey)));
}

TEST_F(ModelRules, AGrammarGoesOnlyToServersThatTakeOne) {
    request.grammar = "root ::= \"x\"";
    EXPECT_EQ(first_request("llamacpp", "any", "")["grammar"], request.grammar);
    EXPECT_EQ(first_request("vllm", "any", "")["structured_outputs"]["grammar"], request.grammar);
    EXPECT_THAT(dump(first_request("openrouter", "any", "")), Not(HasSubstr("root ::=")));
}

TEST_F(ModelRules, ARefusalThatNamesItsCauseIsMended) {
    EXPECT_EQ(
        request_after("max_tokens is too large: 64000. gpt-x-2027 supports at most 16384 completion tokens",
                      "openai")["max_completion_tokens"],
        16384);
    EXPECT_EQ(request_after("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
                            "openai-compatible")["max_completion_tokens"],
              8192);
    EXPECT_EQ(
        request_after(
            "This model's maximum context length is 8192 tokens. However, you requested 8192 output tokens",
            "vllm")["max_tokens"],
        4096);
    EXPECT_TRUE(request_after("Unrecognized request argument: max_completion_tokens", "openai")
                    .contains("max_tokens"));
    EXPECT_FALSE(
        request_after("`temperature` is deprecated", "openai", "temperature = 0.1").contains("temperature"));
    EXPECT_THAT(statuses.back(), HasSubstr("`temperature` is now left out"));
}

TEST_F(ModelRules, ARefusalThatNoChangeMendsEndsTheCall) {
    const ModelServer server({refusal("temperature and max_tokens of 2048 are odd")});
    EXPECT_EQ(failure_of(*served("openai", server.url(), "temperature = 1")).kind, Kind::Lasting);
    EXPECT_EQ(server.received().size(), 3);
}

TEST_F(ModelRules, ARefusalToAnswerKeepsItsWordsAndItsTokens) {
    const ModelServer server(
        {{.body = events({R"({"choices":[{"delta":{"refusal":"Not this."},"finish_reason":"stop"}]})",
                          R"({"usage":{"prompt_tokens":9,"completion_tokens":3}})"})}});
    const auto failure = failure_of(*served("openai", server.url()));
    EXPECT_THAT(failure.what(), HasSubstr("refusal: Not this."));
    EXPECT_EQ(failure.usage.tokens(), 12);
}

TEST_F(ModelRules, AServerWithoutToolsIsAskedInPlainTextNextTime) {
    const ModelServer server({refusal("small does not support tools")});
    const auto model = served("ollama", server.url());
    request.tools = {{"read", "Reads.", "what"}};
    EXPECT_EQ(failure_of(*model).kind, Kind::Passing);
    EXPECT_FALSE(model->calls_tools());
}

TEST_F(ModelRules, ACutOffRaisesTheCapUnlessTheUserChoseIt) {
    const ModelServer server({ending_in("length")});
    const auto model = served("openai", server.url());
    EXPECT_EQ(ask(*model).remedy, "`max_output` was 64000, and is now 128000");
    EXPECT_THAT(ask(*model).remedy, HasSubstr("its `max_output` is 128000"));
    EXPECT_EQ(Json::parse(server.received().back().body)["max_completion_tokens"], 128000);
    EXPECT_THAT(ask(*served("openai", server.url(), "max_output = 500")).remedy,
                HasSubstr("is 500; raise that"));
}

}  // namespace
}  // namespace evokernel::testing
