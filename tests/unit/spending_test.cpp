#include "core/service/spending.h"

#include "tests/unit/model_fixture.h"

namespace evokernel::testing {
namespace {

using Then = Answer::Then;

/// A token in costs 1 and a token out 10, and a reply may have 100.
class Caps : public ModelFixture {
protected:
    Charge charge_for(std::string_view provider, std::vector<Answer> answers,
                      std::string_view more = "retries = 0") {
        const ModelServer server(std::move(answers));
        const auto model = served(
            provider, server.url(),
            fmt::format("input_price = 1e6\noutput_price = 1e7\nmax_output = 100\nlongest_wait = 0\n{}",
                        more));
        const auto before = spending.charged();
        failure = message_of<CallFailure>([&] { metered_call(*model, request, spending.watching({}), {}); });
        tries = server.received().size();
        return {spending.charged().tokens - before.tokens, spending.charged().cost - before.cost};
    }

    static Answer whole(std::string_view usage) {
        return {.body = events({fmt::format(
                    R"({{"choices":[{{"delta":{{"content":"x"}},"finish_reason":"stop"}}],"usage":{}}})",
                    usage)})};
    }

    Spending spending{std::nullopt, std::nullopt};
    std::string failure;
    std::size_t tries = 0;
    const std::int64_t prompt = estimated_tokens(request.text());
    const Answer broken{.body = events({R"({"choices":[{"delta":{"content":"half"}}]})"}), .then = Then::Cut};
};

TEST_F(Caps, CountThinkingThatOnlyTheTotalShows) {
    EXPECT_DOUBLE_EQ(
        charge_for("openai-compatible", {whole(R"({"prompt_tokens":20,"completion_tokens":4})")}).cost, 60);
    for (
        const auto* usage :
        {R"({"prompt_tokens":20,"completion_tokens":4,"total_tokens":74})",
         R"({"prompt_tokens":20,"completion_tokens":4,"completion_tokens_details":{"reasoning_tokens":50}})",
         R"({"prompt_tokens":20,"completion_tokens":54,"completion_tokens_details":{"reasoning_tokens":50}})"})
        EXPECT_DOUBLE_EQ(charge_for("openai-compatible", {whole(usage)}).cost, 560) << usage;
}

TEST_F(Caps, CountTheMostThatAnUncountedTryCanHaveTaken) {
    for (const auto& answer : {whole("null"), whole(R"({"prompt_tokens":0,"completion_tokens":0})"), broken,
                               Answer{.then = Then::Hang}, Answer{504}}) {
        const auto charge = charge_for("openai-compatible", {answer}, "retries = 0\nidle_timeout = 1");
        EXPECT_EQ(charge.tokens, prompt + 100) << answer.body;
        EXPECT_DOUBLE_EQ(charge.cost, static_cast<double>(prompt + 1000));
    }
    EXPECT_EQ(spending.total().cost, std::nullopt) << "what is reported stays unknown";
    const Answer begun{
        .body =
            events({R"({"type":"message_start","message":{"usage":{"input_tokens":9,"output_tokens":1}}})"}),
        .then = Then::Cut};
    EXPECT_EQ(charge_for("anthropic", {begun}).tokens, 109);
}

TEST_F(Caps, CountNothingForARequestThatIsTurnedAway) {
    const auto charge =
        charge_for("openai-compatible", {{429}, {503}, whole(R"({"prompt_tokens":2,"completion_tokens":1})")},
                   "retries = 2");
    EXPECT_EQ(charge.tokens, 3);
}

TEST_F(Caps, StopRetries) {
    spending.set_caps(1500, std::nullopt);
    charge_for("openai-compatible", {broken}, "retries = 9");
    EXPECT_EQ(tries, 2);
    EXPECT_THAT(failure, HasSubstr("the cap of 1500 on cost is reached"));
}

}  // namespace
}  // namespace evokernel::testing
