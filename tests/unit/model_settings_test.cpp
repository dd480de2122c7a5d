#include "core/llm/model_settings.h"

#include "core/llm/keys.h"
#include "tests/unit/model_fixture.h"

namespace evokernel::testing {
namespace {

using namespace llm;

class ModelNames : public ModelFixture {
protected:
    std::string refusal_of(std::string_view name) const {
        return message_of<InputError>([&] { open(name); });
    }
};

TEST_F(ModelNames, ShorthandNeedsNoFile) {
    const auto model = open("ollama:qwen3:8b");
    EXPECT_EQ(model->name(), "ollama:qwen3:8b");
    EXPECT_EQ(model->prompt_tokens(), 16384 - 4096);
    EXPECT_FALSE(model->is_priced());
    EXPECT_EQ(find_model("openai:gpt-5").max_output, 64000);
    EXPECT_EQ(find_model("openai:gpt-5-codex").protocol, Protocol::OpenAiResponses);
}

TEST_F(ModelNames, ARecordedNameHoldsNoPathOrCommand) {
    EXPECT_EQ(find_model("llamacpp:/home/me/models/small.gguf").public_name(), "llamacpp:small.gguf");
    EXPECT_EQ(find_model("vllm:Qwen/Qwen3-8B").public_name(), "vllm:Qwen/Qwen3-8B");
    EXPECT_EQ(open("command:cat --number")->name(), "command");
    EXPECT_EQ(open("exchange:" + folder.path().string())->name(), "exchange");
}

TEST_F(ModelNames, AWrongNameIsAnsweredWithTheFormsThatWouldDo) {
    write_settings("[models.mine]\nprovider = 'exchange'");
    EXPECT_THAT(refusal_of("gpt-5"),
                AllOf(HasSubstr("PROVIDER:MODEL"), HasSubstr("anthropic"), HasSubstr("mine")));
    EXPECT_THAT(refusal_of("openai:"), HasSubstr("Write openai:MODEL"));
    EXPECT_THAT(refusal_of("command:"), HasSubstr("Write command:PROGRAM"));
    EXPECT_THAT(refusal_of("replay"), HasSubstr("Write replay:DIR"));
    EXPECT_THAT(refusal_of("openai-compatible:x"), HasSubstr("needs a `url`"));
}

TEST_F(ModelNames, AVariableMayGiveAHostAloneAndNothingButAWebAddressIsUsed) {
    set_variable("VLLM_BASE_URL", "127.0.0.1");
    EXPECT_EQ(find_model("vllm:a").url, "http://127.0.0.1:8000/v1");
    set_variable("VLLM_BASE_URL", "127.0.0.1:9/v2");
    EXPECT_EQ(find_model("vllm:a").url, "http://127.0.0.1:9/v2");
    set_variable("VLLM_BASE_URL", ("file://" + folder.path().string()).c_str());
    const auto failure = failure_of(*open("vllm:a"));
    EXPECT_EQ(failure.kind, Kind::Lasting);
    EXPECT_THAT(failure.what(), HasSubstr("not a sound http"));
}

TEST_F(ModelNames, TheUsersTablesWinOverVariablesAndPresets) {
    set_variable("OLLAMA_HOST", "127.0.0.1");
    EXPECT_EQ(find_model("ollama:a").url, "http://127.0.0.1:11434");
    write_settings(
        "\xEF\xBB\xBF[providers.ollama]\r\nconcurrency = 3\r\nurl = 'http://127.0.0.1:1'\r\n"
        "[[rules]]\nmodels = ['big*']\ncontext = 100000\n"
        "[models.'big.1']\nprovider = 'ollama'\nmodel = 'big'\nmax_output = 1000\ninput_price = "
        "0\noutput_price = 0\n");
    EXPECT_EQ(find_model("ollama:a").url, "http://127.0.0.1:1");
    const auto model = open("big.1");
    EXPECT_EQ(model->concurrency(), 3);
    EXPECT_EQ(model->prompt_tokens(), 99000);
    EXPECT_TRUE(model->is_priced());
}

TEST_F(ModelNames, ASlipIsNamedWithItsLine) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"temprature = 1", ":4: `temprature`: there is no such setting"},
        {"context = 'big'", ":4: `context`: it must be a whole number"},
        {"input_price = nan", ":4: `input_price`: it must be a number"},
        {"url = 'file:///etc'", ":4: `url`: it must start with http"},
        {R"(headers = { a = "b\r\nc: d" })", ":4: `headers`: it must be one line"},
        {"temperature = 1", ":4: `temperature`: o3 refuses it"},
        {"context = 100\nmax_output = 100", ":1: `m`: a `max_output` of 100 leaves no room"},
        {"input_price = 1", ":1: `m`: `input_price` needs an `output_price`"},
        {"[model.other]", ":4: `model`: the file takes [models.NAME]"},
        {"[models.qwen2.5]", "needs quotes"},
        {"[[rules]]\nmodels = 'o3'", ":5: `models`: it must be a list"},
        {"context = ", "models.toml:4: "},
        {fmt::format("api_key = '{}'", kKey), ":4: `api_key`: keys are not kept in files"},
        {fmt::format("key_variable = '{}'", kKey), ":4: `key_variable`: it must be the name of"},
    };
    for (const auto& [line, words] : cases) {
        write_settings("[models.m]\nprovider = 'openai'\nmodel = 'o3'\n" + line + "\n");
        EXPECT_THAT(refusal_of("m"), AllOf(HasSubstr(words), Not(HasSubstr(kKey))));
    }
    write_settings("[models.m]\nprovider = 'opnai'");
    EXPECT_THAT(refusal_of("m"), HasSubstr(":2: `m`: its `provider` must be one of"));
}

TEST_F(ModelNames, AMissingKeyIsBadInputAndAMissingKeychainIsNot) {
    EXPECT_EQ(key_source("OPENAI_API_KEY"), KeySource::None);
    EXPECT_THAT(refusal_of("openai:gpt-5"), HasSubstr("needs a key: set OPENAI_API_KEY"));
    set_variable("OPENAI_API_KEY", " sk-pasted\r\n");
    EXPECT_EQ(find_key("OPENAI_API_KEY"), "sk-pasted");
    set_variable("OPENAI_API_KEY", "sk-pasted\nsecond line");
    EXPECT_THAT(refusal_of("openai:gpt-5"), AllOf(HasSubstr("a line break"), Not(HasSubstr("sk-pasted"))));
}

}  // namespace
}  // namespace evokernel::testing
