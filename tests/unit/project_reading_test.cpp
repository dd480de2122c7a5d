#include <gmock/gmock.h>

#include "core/backend/ascend/format/format.h"
#include "core/backend/ascend/format/python_strings.h"
#include "core/backend/ascend/project/layout.h"
#include "core/backend/ascend/project/names.h"
#include "core/backend/language/language.h"
#include "core/base/error.h"
#include "tests/support/environment.h"

namespace evokernel {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;
using ::testing::Pair;
using ::testing::ThrowsMessage;

TEST(PythonStrings, ReadsEveryFormOfLiteral) {
    EXPECT_THAT(python_strings(R"py(Here's the code:
```python
a = """one\ttwo\
 \"\x41\101\u00e9\d"""
b=r'''raw\n ''\' '''
c: str = ("x"  # why
    'y')
d = "p" + b
d += 'q'
e = open("file").read()
```)py"),
                ElementsAre(Pair("a", "one\ttwo \"AAé\\d"), Pair("b", R"(raw\n ''\' )"), Pair("c", "xy"),
                            Pair("d", R"(praw\n ''\' q)")));
}

TEST(PythonStrings, KeepsAnEscapeThatMeansNothing) {
    EXPECT_THAT(python_strings(R"(a = '对\U0001F600\e\?\xZ\u12\\n')"),
                ElementsAre(Pair("a", R"(对😀\e\?\xZ\u12\n)")));
}

TEST(PythonStrings, AnAssignmentInsideAStringIsText) {
    EXPECT_THAT(python_strings("a = '''\r\nb = 'x'\r\n'''\r\n"), ElementsAre(Pair("a", "\nb = 'x'\n")));
}

TEST(PythonStrings, AReplyThatWasCutShortKeepsWhatItHas) {
    EXPECT_THAT(python_strings("a = '''x\n```\nSorry"), ElementsAre(Pair("a", "x")));
    EXPECT_THAT(python_strings("a = '''x\\"), ElementsAre(Pair("a", "x\\")));
    EXPECT_THAT(python_strings("a = " + std::string(100'000, '(')), ElementsAre());
}

TEST(SixStrings, FilesAreNamedAfterTheOperator) {
    const auto project = six_string_project(R"py(
project_json_src = '[{"op": "Pool1dCustom"}]'
host_tiling_src = ""
host_operator_src = '#include "pool_1d_custom_tiling.h"'
kernel_src = 'extern "C" __global__ __aicore__ void pool1d_custom(GM_ADDR x) {}'
python_bind_src = "int x;"
model_src = "class ModelNew: pass"
)py");
    EXPECT_THAT(project.value().files(),
                ElementsAre(Key("CppExtension/csrc/op.cpp"), Key("model_new.py"),
                            Key("op_host/pool1d_custom.cpp"), Key("op_host/pool1d_custom_tiling.h"),
                            Key("op_kernel/pool1d_custom.cpp"), Key("pool1d_custom.json")));
    EXPECT_FALSE(six_string_project("const char* name = \"kernel_src\";"));
    EXPECT_EQ(snake_case("ThreeNNCustom"), "three_nn_custom");
}

TEST(Skeleton, IsNamedAfterTheOperatorAndNotItsFile) {
    const auto with_kernel = [](const std::string& name) {
        return ProjectFiles{{"pool_1d_custom.json", R"([{"op": "Pool1dCustom"}])"},
                            {"op_kernel/" + name + ".cpp", "__global__ void " + name + "() {}"}};
    };
    EXPECT_EQ(unreplaced_skeleton(with_kernel("pool1d_custom")), std::nullopt);
    EXPECT_EQ(unreplaced_skeleton(with_kernel("pool_1d_custom")), "pool1d_custom");
}

TEST(ReadCandidate, AFolderGivesItsSourcesAndOptions) {
    const auto folder = testing::scratch_folder();
    for (const auto* path : {"Op/op_host/op.cpp", "Op/op_kernel/op.cpp", "common/util.h",
                             "Op/build_out/made.h", "Op/cmake/tool.py", "main.cpp"})
        write_file(folder.path() / path, "int x;\r\n");
    write_file(folder.path() / "Op/op_kernel/CMakeLists.txt", R"(
if ("${CMAKE_BUILD_TYPE}x" STREQUAL "Debugx")
    add_ops_compile_options(ALL OPTIONS -DSLOW)
endif()
# add_ops_compile_options(ALL OPTIONS -DOLD)
add_ops_compile_options(ALL OPTIONS -DTILE=8 -fplugin=x.so -I/etc -I../../..
                        -I${CMAKE_CURRENT_SOURCE_DIR}/../../common))");

    const ProjectLayout layout(read_candidate(folder.path()).files(""));
    EXPECT_THAT(layout.files,
                ElementsAre(Pair("Op/op_host/op.cpp", "int x;\n"), Key("Op/op_kernel/CMakeLists.txt"),
                            Key("Op/op_kernel/op.cpp"), Key("common/util.h")));
    EXPECT_THAT(layout.host_sources, ElementsAre("Op/op_host/op.cpp"));
    EXPECT_THAT(layout.device_options, ElementsAre("-DTILE=8", "-I./common"));
}

TEST(ReadCandidate, SaysWhatIsWrongWithOtherInput) {
    const auto folder = testing::scratch_folder();
    const auto complains = [](const char* words) { return ThrowsMessage<InputError>(HasSubstr(words)); };
    write_file(folder.path() / "made.py", "kernel_src = make()\n");
    EXPECT_THAT([&] { read_candidate(folder.path() / "made.py"); }, complains("never run"));
    EXPECT_THAT([&] { read_candidate(folder.path()); }, complains("op_host and op_kernel"));
    write_file(folder.path() / "a/op_kernel/a.cpp", "");
    write_file(folder.path() / "b/op_kernel/b.cpp", "");
    EXPECT_THAT([&] { read_candidate(folder.path()); }, complains("a/, b/"));
}

}  // namespace
}  // namespace evokernel
