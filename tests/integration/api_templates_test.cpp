#include <gmock/gmock.h>

#include <set>

#include "core/backend/ascend/device_rules.h"
#include "core/backend/tokens.h"
#include "core/base/paths.h"
#include "core/memory/seed_memory.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

constexpr auto kDeviceHeaders = "#include \"kernel_operator.h\"\n#include \"lib/matmul_intf.h\"\n";

enum class Example { Cpu, Host, Fragment, Program };

Example kind_of(const MemoryItem& item) {
    if (item.serves("cpu")) return Example::Cpu;
    if (item.id.starts_with("api/host/")) return Example::Host;
    return contains(item.code, "void run(") ? Example::Program : Example::Fragment;
}

std::vector<MemoryItem> templates() {
    auto items = read_seed_memory();
    std::erase_if(items,
                  [](const MemoryItem& item) { return item.kind != ItemKind::Api || item.serves("cuda"); });
    return items;
}

/// All the examples of one kind as one file, in which errors name the template.
std::string examples_of(Example kind) {
    std::string source;
    for (const auto& item : templates()) {
        EXPECT_FALSE(item.code.empty() || item.names.empty() || item.category.empty()) << item.id;
        if (kind_of(item) == kind) source += fmt::format("#line 1 \"{}\"\n{}\n", item.id, item.code);
    }
    EXPECT_FALSE(source.empty());
    return source;
}

Problem problem_for(const std::string& target) {
    return lab().load(task_text("x: 2 * x", "torch.rand(1000003)"), {.target = target});
}

TEST(ApiTemplates, DeviceExamplesCompileAndKeepTheRealCompilersRules) {
    // Without `inline`, functions that nothing calls are compiled too.
    const auto source = kDeviceHeaders + std::string("using namespace AscendC;\n") +
                        replace_all(examples_of(Example::Fragment), "__aicore__ inline", "__aicore__");
    const auto library = lab().toolchain.build(problem_for("ascend-emu"), source);
    EXPECT_TRUE(library) << library.error();

    write_file(lab().folder.path() / "examples.asc", source);
    const auto findings = check_device_rules(
        lab().sandbox, {lab().folder.path(), "examples.asc", {}, {paths::shared("emulator")}}, {});
    ASSERT_TRUE(findings) << findings.error();
    for (const auto& finding : *findings) ADD_FAILURE() << finding.file << ": " << finding.message;
}

TEST(ApiTemplates, CpuExamplesCompile) {
    const auto library = lab().toolchain.build(problem_for("cpu"), examples_of(Example::Cpu));
    EXPECT_TRUE(library) << library.error();
}

TEST(ApiTemplates, HostExamplesCompile) {
    const auto file = lab().folder.path() / "host.cpp";
    write_file(file, examples_of(Example::Host) +
                         "template ge::graphStatus fill_tiling(gert::TilingContext*, "
                         "optiling::ScaleCustomTilingData&);\n");
    Process compiler({.arguments = {"/usr/bin/g++", "-std=c++17", "-fsyntax-only", file,
                                    "-I" + (paths::shared("operator-host") / "include").string(),
                                    "-I" + paths::shared("emulator").string()},
                      .environment = {"PATH=/usr/bin:/bin"}},
                     {});
    EXPECT_EQ(compiler.wait(Seconds(300)), 0) << compiler.output();
}

TEST(ApiTemplates, WholeProgramsVerify) {
    const std::map<std::string, std::string> tasks{
        {"api/kernel", task_text("x: 2 * x", "torch.rand(1000003)")},
        {"api/matmul",
         task_text("x: self.linear(x)", "torch.rand(500, 300)", "self.linear = nn.Linear(300, 700)")},
        {"api/matmul-iterate",
         task_text("x, w: (x @ w).relu()", "torch.randn(512, 200), torch.randn(200, 384)")},
    };
    std::size_t verified = 0;
    for (const auto& item : templates()) {
        if (kind_of(item) != Example::Program) continue;
        const auto verdict = lab().verify(lab().load(tasks.at(item.id), {.target = "ascend-emu"}), item.code);
        EXPECT_TRUE(verdict.feasible()) << item.id << ": " << verdict.feedback();
        EXPECT_THAT(verdict.warnings, ::testing::IsEmpty()) << item.id;
        verified += 1;
    }
    EXPECT_EQ(verified, tasks.size());
}

TEST(ApiTemplates, NameEveryCallThatTheHeadersOffer) {
    // These only stand behind macros and parameters.
    std::set<std::string> named{"AssertImpl", "DeclareKernelType", "RegisterMatmulObjects",
                                "RepeatTime", "StartMatmulCores",  "EmuSplitWorkspace"};
    // Experts' code names these, which are the real headers' own or are for other chips. New code should not.
    named.insert({"CeilAlign", "CeilDiv", "InitOutput", "MrgSort4", "PopStackBuffer", "ProposalConcat",
                  "ProposalExtract", "RpSort16", "SetAddr", "SetMask", "SetOverflow",
                  "SoftMaxFlashV2TilingFuncImpl", "SupportType", "TransDataTo5HDImpl"});
    for (const auto& item : templates()) named.insert(item.names.begin(), item.names.end());

    // A call is marked always_inline, and unlike the emulator's own functions, it starts with a capital.
    const auto tokens =
        tokenise(lab().toolchain.preprocess(problem_for("ascend-emu"), kDeviceHeaders).value());
    std::set<std::string> offered;
    for (auto at = tokens.begin(); at != tokens.end(); ++at) {
        if (at->text != "always_inline") continue;
        const auto& name = std::prev(std::ranges::find(at, tokens.end(), "(", &Token::text))->text;
        if (std::isupper(name.front()) != 0) offered.insert(name);
    }
    EXPECT_GT(offered.size(), 200);
    std::erase_if(offered, [&](const std::string& name) { return named.contains(name); });
    EXPECT_THAT(offered, ::testing::IsEmpty());
}

}  // namespace
}  // namespace evokernel::testing
