#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QSemaphore>

#include <set>

#include "tests/window/window_fixture.h"

namespace evokernel::ui {
namespace {

fs::path source_root() { return paths::shared("resources").parent_path(); }

/// Adds a file of the project, and every one that it includes, however indirectly.
void add_with_includes(const std::string& file, std::set<std::string>& files) {
    if (!files.insert(file).second) return;
    constexpr std::string_view kInclude = "#include \"";
    const auto text = read_file(source_root() / file);
    for (const auto line : split(text, '\n')) {
        if (line.starts_with(kInclude)) add_with_includes(std::string(split(line, '"').at(1)), files);
    }
}

TEST(Storage, NothingThatOpensItIsInTheWindowsReach) {
    std::set<std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(source_root() / "ui")) {
        if (entry.path().extension() == ".cpp") add_with_includes(fs::relative(entry, source_root()), files);
    }
    EXPECT_TRUE(files.contains("core/service/background_engine.h")) << "it is reached only indirectly";
    for (const std::string header : {"core/workspace/workspace.h", "core/workspace/database.h",
                                     "core/workspace/history.h", "core/memory/memory.h"}) {
        EXPECT_TRUE(fs::exists(source_root() / header)) << header;
        EXPECT_FALSE(files.contains(header)) << header;
    }
}

TEST_F(Window, TheFixtureNoticesStorageOnTheGuiThread) {
    add_bare_problem();
    EXPECT_EQ(statements_on_gui_thread, 0);
    const Workspace as_a_panel_might(folder.path(), Workspace::Access::Read);
    EXPECT_GT(std::exchange(statements_on_gui_thread, 0), 0);
}

TEST_F(Window, AnAttemptIsReadWhileTheEngineIsBusy) {
    add_bare_attempt("int first;\n");
    QSemaphore is_busy;
    QSemaphore is_answered;
    std::string source;
    Service service({.workspace = folder.path()}, [&](const Event& event) {
        if (std::holds_alternative<events::Opened>(event)) {
            is_busy.release();
            is_answered.acquire();  // holds the engine's thread, as a verification would
        } else if (const auto* answered = std::get_if<events::Answered>(&event)) {
            source = std::get<requests::Attempts>(answered->request).attempts.at(0).candidate.source.text();
            is_answered.release(2);
        }
    });
    is_busy.acquire();
    service.ask(1, requests::Attempts{{{.commit = last_stored().commit}}});
    is_answered.acquire();
    EXPECT_EQ(source, "int first;\n");
}

TEST_F(Window, TheSelectionEndsAtTheLastOfManyMoves) {
    add_bare_attempt("int first;\n");
    add_bare_attempt("int second;\n");
    open();
    select({0, 1});
    auto& selection = session().selection;
    selection.move_by(-1);
    EXPECT_EQ(selection.attempt()->number, 2) << "until the other has been read";
    selection.move_by(-1);
    settle();
    EXPECT_EQ(selection.place(), Place{0});
    selection.move_by(1);
    selection.move_by(1);
    settle();
    EXPECT_EQ(selection.attempt()->candidate.source.text(), "int second;\n");
}

TEST_F(Window, AnEditThatCannotBeSavedSaysSoAndIsTriedAgainOnClosing) {
    add_bare_attempt("int first;\n");
    open();
    write_file(folder.path() / "edits", "a file where the folder should be");
    session().keep_edit("name", "typed");
    wait_until([&] { return contains(text_of("banner"), "could not be saved"); });
    fs::remove(folder.path() / "edits");
    open();
    EXPECT_EQ(session().edit("name"), "typed");
}

TEST_F(Window, APastedTaskThatCannotBeSavedStaysInItsDialog) {
    open();
    write_file(folder.path() / "tasks", "a file where the folder should be");
    QApplication::clipboard()->setText("class Model: get_inputs");
    trigger("paste_task");
    accept("add_task_dialog");
    EXPECT_THAT(text_of("banner"), HasSubstr("tasks"));
    EXPECT_TRUE(child<QWidget>("task_source").isVisible());
    EXPECT_EQ(text_of("task_source"), "class Model: get_inputs");
}

TEST_F(Window, AKernelThatTheBuiltInGeneratorCannotRefineIsNoStartPoint) {
    const Gate passed{GateStatus::Passed};
    add_bare_attempt("int first;\n",
                     {.anti_hack = passed, .compile = passed, .correctness = passed, .latency = Latency{1}});
    open();
    const auto& starts = *child<QComboBox>("next_start").model();
    wait_until(
        [&] { return starts.rowCount() == 2 && !starts.index(1, 0).flags().testFlag(Qt::ItemIsEnabled); });
    EXPECT_THAT(starts.index(1, 0).data(Qt::ToolTipRole).toString().toStdString(), HasSubstr("// tune:"));
}

}  // namespace
}  // namespace evokernel::ui
