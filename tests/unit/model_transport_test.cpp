#include "core/llm/address.h"
#include "tests/unit/model_fixture.h"

namespace evokernel::testing {
namespace {

using Then = Answer::Then;
using Transport = ModelFixture;

const std::string kStart = events({R"({"choices":[{"delta":{"content":"half a "}}]})"});
const std::string kFinish =
    events({R"({"choices":[{"delta":{"content":"kernel"},"finish_reason":"stop"}]})"});
const Answer kGood{.body = kFinish + events({"[DONE]"})};

TEST_F(Transport, EachStatusIsRetriedOrNotAsItDeserves) {
    struct Case {
        std::string provider;
        Answer answer;
        Kind kind;
        std::size_t tries;
    };
    const std::string quota = R"({"error":{"message":"You are over.","code":"insufficient_quota"}})";
    const std::vector<Case> cases{
        {"openai", {408}, Kind::Passing, 3},
        {"openai", {429, R"({"error":{"code":"rate_limit_exceeded"}})"}, Kind::Passing, 3},
        {"openai", {502, "<html>Bad gateway</html>"}, Kind::Passing, 3},
        {"openai", {500, "", "x-should-retry: false\r\n"}, Kind::Passing, 1},
        {"openai", {400, "", "x-should-retry: true\r\n"}, Kind::Lasting, 3},
        {"openai", {429, quota, "Retry-After: 0\r\nx-should-retry: true\r\n"}, Kind::Lasting, 1},
        {"qwen", {429, quota}, Kind::Passing, 3},
        {"qwen", {400, R"({"error":{"code":"Arrearage"}})"}, Kind::Lasting, 1},
        {"openai", {401}, Kind::Lasting, 1},
        {"openai", {400, R"({"error":{"code":"context_length_exceeded"}})"}, Kind::TooLong, 1},
        {"anthropic", {529}, Kind::Passing, 3},
        {"anthropic", {413}, Kind::TooLong, 1},
        {"anthropic", {429, R"({"error":{"type":"enforced_spend_limit_reached"}})"}, Kind::Lasting, 1},
        {"anthropic", {400, R"({"error":{"message":"prompt is too long: 9 tokens > 8"}})"}, Kind::TooLong, 1},
        {"deepseek", {402}, Kind::Lasting, 1},
        {"vllm", {400, R"({"message":"This model's Maximum context length is 8"})"}, Kind::TooLong, 1},
        {"llamacpp", {501}, Kind::Lasting, 1},
        {"ollama", {404, R"({"error":"model 'small' not found"})"}, Kind::Lasting, 1},
        {"ollama", {400, R"({"error":"the input length exceeds the context length"})"}, Kind::TooLong, 1},
    };
    for (const auto& each : cases) {
        SCOPED_TRACE(fmt::format("{} {} {}", each.provider, each.answer.status, each.answer.body));
        const ModelServer server({each.answer});
        EXPECT_EQ(failure_of(*served(each.provider, server.url(), "retries = 2\nlongest_wait = 0")).kind,
                  each.kind);
        EXPECT_EQ(server.received().size(), each.tries);
    }
}

TEST_F(Transport, ARetryComesNoSoonerThanAsked) {
    const ModelServer server({{429, "", "retry-after-ms: 700\r\nRetry-After: 3000\r\n"}, kGood});
    EXPECT_EQ(ask(*served("openai", server.url(), "")).text, "kernel");
    EXPECT_GE(server.received().at(1).seconds - server.received().at(0).seconds, 0.7);
    EXPECT_EQ(statuses.at(0), "retrying in 0.7 s: HTTP 429");
}

TEST_F(Transport, ALongWaitFailsTheCallAndStillHoldsForTheNext) {
    for (const auto* headers :
         {"Retry-After: 3600\r\n",
          "Date: Wed, 21 Oct 2015 07:00:00 GMT\r\nRetry-After: Wed, 21 Oct 2015 08:00:00 GMT\r\n"}) {
        const ModelServer server({{429, "", headers}, kGood});
        const auto model = served("openai", server.url(), "");
        EXPECT_THAT(failure_of(*model).what(), HasSubstr("a wait of 3600 s"));
        EXPECT_THAT(failure_of(*model).what(), HasSubstr("asked for a wait"));
        EXPECT_EQ(server.received().size(), 1);
    }
}

TEST_F(Transport, ABrokenStreamIsTriedAfreshAndItsTokensStillCount) {
    const auto usage = events({R"({"usage":{"prompt_tokens":100,"completion_tokens":3}})"});
    const Answer broken{.body = kStart + usage, .then = Then::Cut};
    const ModelServer server({broken, {.body = kFinish + usage}, broken});
    const auto model = served("vllm", server.url(), "retries = 1\nlongest_wait = 0");
    const auto reply = ask(*model);
    EXPECT_EQ(reply.text, "kernel");
    EXPECT_EQ(reply.usage.tokens(), 206);
    EXPECT_EQ(failure_of(*model).usage.tokens(), 206);
}

TEST_F(Transport, AFinishedReplyNeedsNoTidyEnding) {
    const ModelServer server(
        {{.body = kFinish, .then = Then::Cut}, {.body = kGood.body, .then = Then::Hang}});
    const auto model = served("openai", server.url());
    EXPECT_EQ(ask(*model).text, "kernel");
    EXPECT_EQ(ask(*model).text, "kernel");
}

TEST_F(Transport, ASilentServerTimesOut) {
    const ModelServer server({{.body = kStart, .then = Then::Hang}});
    for (const std::string limit : {"idle_timeout", "timeout"}) {
        const auto failure = failure_of(*served("openai", server.url(), "retries = 0\n" + limit + " = 0.2"));
        EXPECT_EQ(failure.kind, Kind::Passing);
        EXPECT_THAT(failure.what(), HasSubstr("(" + limit + ")"));
    }
}

TEST_F(Transport, AStopEndsAStreamAndAWait) {
    const ModelServer server({{.body = kStart, .then = Then::Hang}, {429, "", "Retry-After: 100\r\n"}});
    const auto model = served("openai", server.url(), "");
    EXPECT_TRUE(stops_when_asked(*model));
    EXPECT_TRUE(stops_when_asked(*model));
    EXPECT_EQ(shown, "half a retrying in 100 s: HTTP 429");
}

TEST_F(Transport, ThreadsShareAModel) {
    const ModelServer server({kGood});
    const auto model = served("openai", server.url());
    std::vector<std::string> texts(8);
    {
        std::vector<std::jthread> threads;
        threads.reserve(texts.size());
        for (auto& text : texts) threads.emplace_back([&] { text = model->complete(request, {}, {}).text; });
    }
    EXPECT_THAT(texts, ::testing::Each("kernel"));
}

TEST_F(Transport, AnAddressMayHaveThePathOrAQuery) {
    const ModelServer server({Answer{404}});
    const std::vector<std::array<std::string, 3>> cases{
        {"openai", "/v1/", "/v1/chat/completions"},
        {"openai", "/v1/chat/completions", "/v1/chat/completions"},
        {"openai", "/openai?api-version=1", "/openai/chat/completions?api-version=1"},
        {"anthropic", "/v1", "/v1/messages"},
        {"ollama", "/api", "/api/chat"},
    };
    for (const auto& [provider, given, path] : cases) {
        failure_of(*served(provider, server.url() + given));
        EXPECT_THAT(server.received().back().head, HasSubstr("POST " + path + " "));
    }
}

TEST_F(Transport, TheEnvironmentsProxyIsUsedExceptForThisMachine) {
    const ModelServer server({kGood});
    const ModelServer proxy({Answer{.relay_to = server.port()}});
    const auto goes_by_proxy = [&](const std::string& url, const std::string& more = "") {
        const auto before = proxy.received().size();
        EXPECT_EQ(ask(*served("openai", url, more)).text, "kernel");
        return proxy.received().size() > before;
    };
    for (const auto* name : {"http_proxy", "HTTP_PROXY", "ALL_PROXY"}) {
        set_variable(name, proxy.url().c_str());
        EXPECT_TRUE(goes_by_proxy("http://model.invalid")) << name;
        EXPECT_FALSE(goes_by_proxy(server.url()));
        EXPECT_TRUE(goes_by_proxy(server.url(), "proxy = '" + proxy.url() + "'"));
        set_variable(name, nullptr);
    }
    EXPECT_THAT(proxy.received().at(0).head, HasSubstr("POST http://model.invalid/chat/completions "));
    for (const auto* own :
         {"http://0.0.0.0:11434", "http://LocalHost", "http://[::1]:80", "http://127.8.0.1"})
        EXPECT_TRUE(llm::is_plain_loopback(own)) << own;
    EXPECT_FALSE(llm::is_plain_loopback("http://127.invalid"));
}

TEST_F(Transport, ARunWaitsForAnOutageToEndButPaysForOnlyAFewTries) {
    // Each asks for no wait, so that the test needs none.
    std::vector<Answer> outage(12, {529, "", "Retry-After: 0\r\n"});
    outage.push_back(kGood);
    const ModelServer server(outage);
    EXPECT_EQ(served("openai", server.url(), "")->complete(request, {.is_patient = true}, {}).text, "kernel");

    const ModelServer down({outage.front()});
    EXPECT_THAT(failure_of(*served("openai", down.url(), "")).what(), HasSubstr("tried 5 times"));
    const ModelServer breaking({{.body = events({R"({"choices":[{"delta":{"content":"half"}}]})"})}});
    EXPECT_THROW(served("openai", breaking.url(), "")->complete(request, {.is_patient = true}, {}),
                 CallFailure);
    EXPECT_EQ(breaking.received().size(), 5);
}

TEST_F(Transport, AProxyThatRefusesATunnelNeverSeesTheKey) {
    const ModelServer proxy({Answer{407}});
    set_variable("HTTPS_PROXY", fmt::format("http://me:hunter2@127.0.0.1:{}", proxy.port()).c_str());
    const auto failure = failure_of(*served("openai", "https://model.invalid"));
    EXPECT_EQ(failure.kind, Kind::Lasting);
    EXPECT_THAT(failure.what(),
                AllOf(HasSubstr("the proxy refused, with HTTP 407"), Not(HasSubstr("hunter2"))));
    EXPECT_THAT(proxy.received().at(0).head, AllOf(HasSubstr("CONNECT"), Not(HasSubstr(kKey))));
}

TEST_F(Transport, ARedirectIsReportedAndNotFollowed) {
    const ModelServer elsewhere({kGood});
    const ModelServer server({{307, "", "Location: " + elsewhere.url() + "/chat/completions\r\n"}});
    EXPECT_THAT(failure_of(*served("anthropic", server.url())).what(),
                HasSubstr("redirects to " + elsewhere.url()));
    EXPECT_TRUE(elsewhere.received().empty());
}

TEST_F(Transport, AnEchoedKeyReachesNoMessageOrReply) {
    const std::string key = kKey;
    const auto piece = [](const std::string& text) {
        return R"({"choices":[{"delta":{"content":")" + text + R"("}}]})";
    };
    const ModelServer server(
        {{500, "bad \xff header: Bearer " + key},
         {401, R"({"error":{"message":"Wrong key )" + key.substr(0, 20) + R"(..."}})"},
         {.body = events({piece("a " + key.substr(0, 9)), piece(key.substr(9) + " ")}) + kFinish}});
    const auto model = served("openai", server.url(), "longest_wait = 0");
    EXPECT_THAT(failure_of(*model).what(), HasSubstr("Wrong key [hidden]... (the key came from TEST_KEY)"));
    EXPECT_THAT(statuses.at(0), HasSubstr("bad \uFFFD header: Bearer [hidden]"));
    EXPECT_EQ(ask(*model).text, "a [hidden] kernel");
    EXPECT_EQ(shown, "a [hidden] kernel");
}

TEST_F(Transport, APlaceholderKeyIsLeftInTheCode) {
    set_variable("TEST_KEY", "kernel");
    const ModelServer server({kGood});
    EXPECT_EQ(ask(*served("vllm", server.url())).text, "kernel");
}

}  // namespace
}  // namespace evokernel::testing
