#include "core/workspace/workspace.h"

#include <gmock/gmock.h>

#include "core/workspace/database.h"
#include "tests/support/environment.h"

namespace evokernel::testing {
namespace {

using ::testing::HasSubstr;

class Workspaces : public ::testing::Test {
protected:
    Workspace open(Workspace::Access access = Workspace::Access::Write) const {
        return {folder.path(), access};
    }
    std::string complaint_about(std::string_view settings) const {
        write_file(folder.path() / "evokernel.toml", settings);
        return message_of<InputError>([&] { open(); });
    }

    TemporaryFolder folder = scratch_folder();
};

TEST_F(Workspaces, HaveOneWriterAndAnyReaders) {
    const auto writer = open();
    EXPECT_THAT(message_of<EnvironmentError>([&] { open(); }), HasSubstr("another run or window"));
    EXPECT_NO_THROW(open(Workspace::Access::Read).load_memory());
}

TEST_F(Workspaces, FromANewerReleaseAreRefusedUntouched) {
    const auto file = folder.path() / "workspace.db";
    Database(file).execute("PRAGMA user_version = 99");
    const auto before = read_file(file);
    EXPECT_THAT(message_of<InputError>([&] { open(); }), HasSubstr("format 99"));
    EXPECT_EQ(read_file(file), before);
    EXPECT_FALSE(fs::exists(folder.path() / "history.git"));
}

TEST_F(Workspaces, WithADamagedDatabaseAreNeverOverwritten) {
    const auto file = folder.path() / "workspace.db";
    write_file(file, std::string(8192, 'x'));
    EXPECT_THAT(message_of<EnvironmentError>([&] { open(); }), HasSubstr("not a database"));
    EXPECT_EQ(read_file(file), std::string(8192, 'x'));
}

TEST_F(Workspaces, ListEverySettingInAFormThatReadsBack) {
    auto text = Settings::template_text();
    EXPECT_EQ(complaint_about(replace_all(replace_all(text, "\n# ", "\n"), "alpha = 0.2", "alpha = 1")), "");
    EXPECT_EQ(open().settings().method.alpha, 1);
}

TEST_F(Workspaces, NameABadSettingAndItsLine) {
    EXPECT_EQ(complaint_about("[method]\ncredit = \"split\"\nstart_from = \"fastest\""), "")
        << "a release wrote these";
    EXPECT_THAT(
        complaint_about("[method]\r\n\r\nbudgit = 3\r\n"),
        HasSubstr(
            "evokernel.toml:3: `budgit`: there is no such setting. The nearest is `budget`, under [method]"));
    EXPECT_THAT(complaint_about("[run]\nalpha = 1"),
                HasSubstr(":2: `alpha`: there is no such setting. The nearest is `alpha`, under [method]"));
    EXPECT_THAT(complaint_about("[metod]\nalpha = 1"),
                HasSubstr(":1: `metod`: there is no such setting. The nearest is `method`."));
    EXPECT_THAT(complaint_about("[method]\nalpha = 2"),
                HasSubstr(":2: `alpha`: it must be a number from 0 to 1"));
    EXPECT_THAT(complaint_about("[method]\nbudget = 2.5"), HasSubstr("whole number"));
    EXPECT_THAT(complaint_about("[method]\nstrategy = \"luck\""), HasSubstr("evokernel, paper"));
    EXPECT_THAT(complaint_about("\n[method"), HasSubstr("evokernel.toml:2:"));
}

}  // namespace
}  // namespace evokernel::testing
