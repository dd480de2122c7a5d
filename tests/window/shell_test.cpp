#include <QApplication>
#include <QComboBox>
#include <QDockWidget>
#include <QKeySequenceEdit>
#include <QLineEdit>
#include <QMenu>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRegularExpression>
#include <QStatusBar>
#include <QTableView>
#include <QTextBlock>
#include <QTextBrowser>
#include <QToolBar>

#include "tests/window/window_fixture.h"
#include "ui/models/memory_model.h"
#include "ui/widgets/graph_view.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {
namespace {

TEST_F(Window, ItemsAreAddedEditedAndRetiredWithUndo) {
    open();
    show("memory");
    const auto& table = *child<QTableView>("memory").model();
    wait_until([&] { return table.rowCount() > 0; });
    EXPECT_TRUE(table.match(table.index(0, MemoryModel::Kind), Qt::DisplayRole, "api").isEmpty());

    trigger("memory_add");
    accept("item_dialog");
    EXPECT_THAT(text_of("complaint"), HasSubstr("needs a title"));
    child<QLineEdit>("item_title").setText("<b>Zebra</b> stripes");
    child<QPlainTextEdit>("item_text").setPlainText("First words.");
    accept("item_dialog");
    const auto id = session().selection.item();
    child<QLineEdit>("memory_search").setText("STRIPES zebra");
    wait_until([&] { return table.rowCount() == 1; });
    select_row("memory", "Zebra");
    EXPECT_THAT(text_of("item_page"), AllOf(HasSubstr("<b>Zebra</b>"), HasSubstr("Never tried")));

    const auto wait_for = [&](const std::string& text, Steering steering) {
        wait_until([&] {
            const auto records = stored();
            const auto& shown = session().memory().find(id)->item;
            return records.memory().find(id)->text == text &&
                   records.memory().find(id)->steering == steering && shown.text == text &&
                   shown.steering == steering;
        });
    };
    trigger("memory_edit");
    child<QPlainTextEdit>("item_text").setPlainText("Second words.");
    accept("item_dialog");
    wait_for("Second words.", Steering::Free);
    trigger("memory_retire");
    wait_for("Second words.", Steering::Retired);
    EXPECT_EQ(table.rowCount(), 0);
    trigger("undo");
    trigger("undo");
    wait_for("First words.", Steering::Free);
    trigger("undo");
    wait_for("First words.", Steering::Retired);
    trigger("redo");
    wait_for("First words.", Steering::Free);
}

TEST_F(Window, TheMemoryTableStaysInOrderAsValuesMove) {
    add_bare_problem();
    open("command:echo No.");
    show("memory");
    auto& view = child<QTableView>("memory");
    view.sortByColumn(MemoryModel::Drafting, Qt::AscendingOrder);
    for (int attempt = 0; attempt < 3; ++attempt) step();
    const auto& model = dynamic_cast<const MemoryModel&>(*view.model());
    EXPECT_LT(model.row(0).drafting.q, 0);
    for (int row = 1; row < model.rowCount(); ++row)
        EXPECT_LE(model.row(row - 1).drafting.q, model.row(row).drafting.q);
    const auto counts = session().memory().counts("cpu");
    EXPECT_LT(counts.never_tried, counts.valued);
    EXPECT_THAT(text_of("memory_counts"),
                HasSubstr(fmt::format("{} of the {} items", counts.never_tried, counts.valued)));
}

TEST_F(Window, TheTransferGraphJoinsATeacherToItsFirstSolve) {
    add_bare_problem();
    const Gate passed{GateStatus::Passed};
    Attempt solve{
        .problem = "0123456789abcdef",
        .task = "bare",
        .target = "cpu",
        .number = 1,
        .author = {"someone"},
        .verdict = {.anti_hack = passed, .compile = passed, .correctness = passed, .latency = Latency{1}}};
    solve.retrieval.pool.push_back({.item = "lesson", .chosen = true});
    writable().add(solve, {{.id = "lesson", .title = "A lesson", .task = "teacher"}});
    open();
    show("transfer");
    const auto& graph = part<GraphView>("transfer");
    wait_until([&] { return graph.edges().size() == 1; });
    EXPECT_EQ(graph.nodes()[graph.edges()[0].from].label.toStdString(), "teacher");
    EXPECT_EQ(graph.nodes()[graph.edges()[0].to].label.toStdString(), "bare on cpu");
    EXPECT_FALSE(graph.edges()[0].is_dashed);
}

TEST_F(Window, SettingsAreCheckedTestedAndKept) {
    add_bare_problem();
    open();
    trigger("settings");
    child<QComboBox>("choose_generator").setEditText("command:echo ready");
    child<QPushButton>("test_generator").click();
    wait_until([&] { return contains(text_of("model_test"), "\"ready\""); });
    child<QPushButton>("check_targets").click();
    EXPECT_EQ(select_row("checkups", "good").siblingAtColumn(1).data().toString().toStdString(),
              "this machine");
    child<QLineEdit>("setting_alpha").setText("7");
    accept("settings_dialog");
    EXPECT_THAT(text_of("complaint"), HasSubstr("`alpha`: it must be a number from 0 to 1"));
    child<QLineEdit>("setting_alpha").setText("0.5");
    child<QKeySequenceEdit>("keys_verify").setKeySequence(QKeySequence("Ctrl+B"));
    accept("settings_dialog");
    EXPECT_THAT(text_of("complaint"), HasSubstr("Ctrl+B is given to both"));
    child<QKeySequenceEdit>("keys_verify").setKeySequence(QKeySequence("F4"));
    accept("settings_dialog");
    wait_until([&] { return session().configuration().drafts_by_prompt; });
    trigger("dark_theme");
    child<QDockWidget>("steering_dock").close();
    trigger("widen");
    EXPECT_TRUE(child<QDockWidget>("verdict_dock").isHidden());
    show("log");
    EXPECT_FALSE(child<QDockWidget>("verdict_dock").isHidden());
    trigger("widen");
    workbench->window().close();

    open();
    EXPECT_EQ(session().configuration().settings.method.alpha, 0.5);
    EXPECT_EQ(session().configuration().options.generator, "command:echo ready");
    EXPECT_THAT(read_file(folder.path() / "evokernel.toml"),
                AllOf(HasSubstr("\nalpha = 0.5\n"), HasSubstr("# budget = "), Not(HasSubstr("echo"))));
    EXPECT_EQ(child<QAction>("verify").shortcut(), QKeySequence("F4"));
    EXPECT_EQ(current_theme(), Theme::Dark);
    EXPECT_TRUE(child<QDockWidget>("steering_dock").isHidden());
    EXPECT_FALSE(child<QDockWidget>("verdict_dock").isHidden());
    trigger("dark_theme");
}

TEST_F(Window, AnEmptyWorkspaceOffersSamplesAndTakesDrops) {
    open();
    EXPECT_TRUE(child<QTableView>("samples").isVisible());
    EXPECT_THAT(select_row("samples", "softmax").siblingAtColumn(1).data().toString().toStdString(),
                HasSubstr("Attention weights"));

    QMimeData dropped;
    const auto missing = QString::fromStdString(folder.path() / "missing.py");
    dropped.setUrls({QUrl::fromLocalFile(missing)});
    QDragEnterEvent enter({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QDropEvent drop({5, 5}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
    QApplication::sendEvent(&workbench->window(), &enter);
    QApplication::sendEvent(&workbench->window(), &drop);
    EXPECT_EQ(child<QComboBox>("task").currentText(), missing);
    accept("add_task_dialog");
    EXPECT_THAT(text_of("complaint"), HasSubstr("no such file or sample"));
    child<QLineEdit>("passed").setText("--env SCALE=3 cfg.json");
    accept("add_task_dialog");
    EXPECT_THAT(text_of("complaint"), HasSubstr("'cfg.json': pass in --file PATH"));
    child<QLineEdit>("varying").setText("tokens=1");
    accept("add_task_dialog");
    EXPECT_THAT(text_of("complaint"), HasSubstr("two or more values"));
}

TEST_F(Window, ARecentWorkspaceOpensFromTheMenu) {
    const auto earlier = testing::scratch_folder();
    workbench.emplace(EngineOptions{.workspace = earlier.path()}, false);
    wait_until([&] { return session().is_open(); });
    open();
    auto& recent = child<QMenu>("recent_workspaces");
    emit recent.aboutToShow();
    ASSERT_EQ(recent.actions().size(), 2);
    recent.actions().back()->trigger();
    wait_until([&] { return session().is_open() && fs::equivalent(session().workspace(), earlier.path()); });
    workbench.reset();
}

TEST_F(Window, TheLocatorFindsItems) {
    open();
    trigger("locate");
    QTest::keyClicks(&child<QLineEdit>("picker_text"), "use vector calls\r");
    wait_until([&] { return !session().selection.item().empty(); });
    EXPECT_EQ(session().selection.item(), "ascend/vector-calls");
}

TEST_F(Window, ItFitsASmallScreenAndGivesEmptyPanelsNoRoom) {
    add_bare_attempt("int first;\n");
    open();
    select({0, 0});
    for (const auto* layout : {"layout_explain", "layout_debug", "layout_steer"}) {
        trigger(layout);
        for (const auto* empty : {"parts", "schedule", "item", "findings", "output", "mismatch", "debugger"})
            EXPECT_TRUE(child<QDockWidget>(QString(empty) + "_dock").isHidden()) << layout << " " << empty;
        EXPECT_EQ(child<QDockWidget>("why_dock").isHidden(), layout != std::string_view("layout_explain"));
    }
    for (auto* action : workbench->window().findChildren<QAction*>(QRegularExpression("^show_")))
        trigger(action->objectName());
    trigger("split");
    EXPECT_TRUE(editor().isVisible());
    trigger("split");
    const auto least = workbench->window().minimumSizeHint();
    EXPECT_LE(least.width(), 1366);
    EXPECT_LE(least.height(), 680);
}

TEST_F(Window, AControlThatDoesNothingSaysWhy) {
    open();
    const auto& bar = *workbench->window().statusBar();
    QTest::keyClick(&child<QTableView>("samples"), Qt::Key_F10);
    EXPECT_THAT(bar.currentMessage().toStdString(), HasSubstr("Step: Add a task first."));
    QTest::mouseClick(child<QToolBar>("toolbar").widgetForAction(&child<QAction>("pause")), Qt::LeftButton);
    EXPECT_THAT(bar.currentMessage().toStdString(), HasSubstr("No run is going."));
}

TEST_F(Window, HelpHasTheManualAndTheGlossary) {
    open();
    trigger("open_manual");
    wait_for_text("manual", "Pages and panels");
    auto& manual = child<QTextBrowser>("manual");
    emit manual.anchorClicked(QUrl("memory.md#pins-and-bans"));
    wait_until([&] { return manual.textCursor().block().text() == "Pins and bans"; });
    EXPECT_LT(std::abs(manual.cursorRect().top()), 40);
    trigger("open_glossary");
    wait_until([&] { return manual.textCursor().block().text() == "Glossary"; });
}

TEST_F(Window, SaysWhyAWorkspaceWillNotOpen) {
    const auto writer = writable();
    workbench.emplace(EngineOptions{.workspace = folder.path()}, false);
    wait_until([&] { return child<QLabel>("banner").isVisible(); });
    EXPECT_THAT(text_of("banner"), HasSubstr("another run or window"));
    EXPECT_FALSE(child<QAction>("add_task").isEnabled());
}

}  // namespace
}  // namespace evokernel::ui
