#include <fstream>
#include <future>

#include "core/base/text.h"
#include "core/llm/replay.h"
#include "tests/unit/model_fixture.h"

namespace evokernel::testing {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

class CommandModels : public ModelFixture {
protected:
    std::unique_ptr<ChatModel> script(const std::string& text, const std::string& more = "") const {
        const auto file = folder.path() / "my model";
        write_file(file, "#!/bin/sh\n" + text);
        fs::permissions(file, fs::perms::owner_all);
        write_settings(
            fmt::format("[models.m]\nprovider = 'command'\ncommand = '{}'\n{}", file.string(), more));
        return open("m");
    }
};

bool is_running(std::string_view process) {
    std::string status;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", trim(process))), status);
    return !status.empty() && !contains(status, ") Z");
}

TEST_F(CommandModels, ALargePromptGoesThroughWhetherOrNotItIsRead) {
    request.user = std::string(2 << 20, 'x');
    EXPECT_TRUE(ask(*open("command:cat")).text == request.text());
    EXPECT_TRUE(shown == request.text());
    const auto reply = ask(*script("exec 0<&-; head -c 500000 /dev/zero >&2; echo code"));
    EXPECT_EQ(reply.text, "code\n");
    EXPECT_FALSE(reply.usage.input_tokens);
}

TEST_F(CommandModels, ArgumentsMeetNoShellAndTheEnvironmentIsTheUsers) {
    EXPECT_EQ(ask(*open(R"x(command:printf %s| 'a b' "c\"d" e\ f '' $HOME * ;)x")).text,
              "a b|c\"d|e f||$HOME|*|;|");
    set_variable("CHOSEN_MODEL", "small");
    EXPECT_EQ(ask(*script("echo $CHOSEN_MODEL $TEST_KEY")).text, "small [hidden]\n");
    EXPECT_THAT(message_of<InputError>([&] { open("command:cat 'a"); }), HasSubstr("never closed"));
    EXPECT_THAT(message_of<InputError>([&] { open("command:no-such-model"); }), HasSubstr("not on the PATH"));
}

TEST_F(CommandModels, AFailureShowsTheEndOfStandardError) {
    const auto failure = failure_of(*script("echo half; seq 100000 >&2; echo bad key $TEST_KEY >&2; exit 7"));
    EXPECT_EQ(failure.kind, Kind::Passing);
    EXPECT_THAT(failure.what(),
                AllOf(HasSubstr("status 7"), ::testing::EndsWith("100000\nbad key [hidden]")));
    EXPECT_EQ(failure_of(*script("echo Prompt is too long >&2; exit 1")).kind, Kind::TooLong);
    EXPECT_THAT(failure_of(*script("true")).what(), HasSubstr("printed nothing"));
    EXPECT_THAT(failure_of(*script("yes")).what(), HasSubstr("printed over 4.0 MiB"));
    EXPECT_THAT(failure_of(*script("sleep 600", "timeout = 0.1")).what(), HasSubstr("(timeout)"));
}

TEST_F(CommandModels, NoChildOutlivesAStopOrTheReply) {
    EXPECT_TRUE(stops_when_asked(*script("trap '' TERM; sleep 600 & echo $!; wait")));
    const auto stopped = std::exchange(shown, "");
    for (const auto& child : {stopped, ask(*script("sleep 600 & echo $!")).text}) {
        ASSERT_GT(std::stoi(child), 1);
        for (int i = 0; i < 1000 && is_running(child); ++i) std::this_thread::sleep_for(10ms);
        EXPECT_FALSE(is_running(child));
    }
}

class Exchanges : public ModelFixture {
protected:
    fs::path file(const std::string& name) const { return folder.path() / "exchange" / name; }

    /// Starts a call, and returns once it waits.
    std::future<std::string> start(const ChatModel& model, const ChatRequest& call) const {
        const auto waits = std::make_shared<std::atomic<bool>>();
        auto text = std::async(std::launch::async, [&model, call, waits] {
            return model.complete(call, {.status = [&](std::string_view) { *waits = true; }}, {}).text;
        });
        while (!*waits && text.wait_for(5ms) != std::future_status::ready) {
        }
        return text;
    }
};

TEST_F(Exchanges, ManyCallsWaitAtOnceForRepliesInAnyEncoding) {
    const auto model = open("exchange");
    auto first = start(*model, request);
    auto second = start(*model, {.label = "call-2", .user = "Another."});
    EXPECT_EQ(read_file(file("call-1.prompt.md")), request.text());
    write_file(file("call-2.reply.md"),
               "\xFF\xFE"
               "b\0\r\0\n\0"s);
    write_file(file("call-1.reply.md"), "un caf\xE9 de plus");
    EXPECT_EQ(second.get(), "b\n");
    EXPECT_EQ(first.get(), "un café de plus");
}

TEST_F(Exchanges, AnEmptyOrHalfWrittenReplyIsNotTaken) {
    const auto model = open("exchange");
    auto empty = start(*model, {.label = "empty", .user = "One."});
    auto half = start(*model, {.label = "half", .user = "Two."});
    write_file(file("empty.reply.md"), " \n");
    std::ofstream writer(file("half.reply.md"));
    writer << "```cpp\nint a;\n" << std::flush;
    std::this_thread::sleep_for(1500ms);
    writer << "```\n";
    writer.close();
    write_file(file("empty.reply.md"), "late");
    EXPECT_EQ(empty.get(), "late");
    EXPECT_EQ(half.get(), "```cpp\nint a;\n```\n");
}

TEST_F(Exchanges, AfterARestartOnlyAReplyToTheSamePromptIsUsed) {
    EXPECT_TRUE(stops_when_asked(*open("exchange")));
    EXPECT_THAT(shown, HasSubstr("waiting for " + file("call-1.reply.md").string()));
    write_file(file("call-1.reply.md"), "old");
    EXPECT_EQ(ask(*open("exchange")).text, "old");

    request.user = "Write a better kernel.";
    EXPECT_TRUE(stops_when_asked(*open("exchange")));
    EXPECT_THAT(shown, HasSubstr("which has changed"));
    EXPECT_FALSE(fs::exists(file("call-1.reply.md")));
    EXPECT_EQ(read_file(file("earlier/call-1.reply.md")), "old");
    EXPECT_EQ(read_file(file("call-1.prompt.md")), request.text());
}

TEST_F(Exchanges, AskingAgainWantsAnotherReply) {
    const auto model = open("exchange");
    for (const auto* text : {"no code, sorry", "code"}) {
        auto reply = start(*model, request);
        EXPECT_FALSE(fs::exists(file("call-1.reply.md")));
        write_file(file("call-1.reply.md"), text);
        EXPECT_EQ(reply.get(), text);
    }
}

TEST_F(Exchanges, AReplyToAnotherRunsPromptIsRefused) {
    const auto model = open("exchange");
    auto reply = start(*model, request);
    write_file(file("call-1.prompt.md"), "Another run's prompt.");
    write_file(file("call-1.reply.md"), "code");
    EXPECT_THAT(message_of<CallFailure>([&] { reply.get(); }), HasSubstr("another prompt"));
}

TEST_F(Exchanges, AReplayAnswersByLabelAlone) {
    write_file(file("call-1.reply.md"), "code");
    const auto from_folder = open("replay:" + file("").string());
    const auto from_records =
        replay_of({{"call-1", {.text = "cut", .usage = {5, 6, 0.5}, .truncated = true}}});
    EXPECT_EQ(ask(*from_folder).text, "code");
    EXPECT_TRUE(ask(*from_records).truncated);
    EXPECT_EQ(ask(*from_records).usage.cost, 0.5);
    request.label = "call-2";
    EXPECT_EQ(failure_of(*from_folder).kind, Kind::Lasting);
    EXPECT_EQ(failure_of(*from_records).kind, Kind::Lasting);
    EXPECT_THAT(message_of<InputError>([&] { open("replay:" + file("absent").string()); }),
                HasSubstr("not a folder"));
}

}  // namespace
}  // namespace evokernel::testing
