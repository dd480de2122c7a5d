#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include "core/domain/source.h"
#include "tests/support/lab.h"
#include "tests/window/window_fixture.h"
#include "ui/editor/code_view.h"
#include "ui/editor/editor.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {
namespace {

constexpr auto kHalfAKernel = R"(#include <cstdint>
extern "C" void run(void* const* in, void* const* out, const int64_t*, void*, void*) {
    const auto* x = static_cast<const float*>(in[0]);
    auto* y = static_cast<float*>(out[0]);
    for (int i = 0; i < 2048; ++i) y[i] = 2 * x[i] + 1;
}
)";

class Editing : public Window {
protected:
    void replace_all_in_editor(const QString& wanted, const QString& replacement) const {
        trigger("find");
        child<QLineEdit>("find_text").setText(wanted);
        child<QLineEdit>("replace_text").setText(replacement);
        trigger("replace_all");
    }
};

TEST_F(Editing, AnEditIsCompiledVerifiedAndCommittedAsAChild) {
    open();
    QApplication::clipboard()->setText(
        QString::fromStdString(testing::task_text("x: 2 * x + 1", "torch.randn(64, 64)")));
    trigger("paste_task");
    child<QComboBox>("target").setCurrentText("cpu");
    child<QCheckBox>("start_at_once").setChecked(false);
    accept("add_task_dialog");
    wait_until([&] { return !session().problems().empty(); });
    step();

    editor().view().selectAll();
    editor().view().replaceSelectedText(kHalfAKernel);
    editor().view().setCursorPosition(2, 0);
    QTest::keyClicks(&editor().view(), "<b>oops");
    QTest::keyClick(&editor().view(), Qt::Key_B, Qt::ControlModifier);
    wait_until([&] { return contains(text_of("edit_status"), "Line 3"); });
    EXPECT_THAT(editor().view().annotation(2).toStdString(), HasSubstr("error"));
    EXPECT_EQ(stored().attempts().size(), 1);
    for (int change = 0; change < 2; ++change) {
        trigger("dark_theme");
        QApplication::processEvents();
        EXPECT_EQ(child<QLabel>("edit_status").palette().color(QPalette::WindowText), colours().bad);
    }

    replace_all_in_editor("<b>oops", "");
    expect_attempt([&] { QTest::keyClick(&editor().view(), Qt::Key_F5); });
    const auto wrong = last_stored();
    EXPECT_TRUE(wrong.by_hand());
    EXPECT_EQ(git({"rev-parse", QString::fromStdString(wrong.commit + "^")}), attempts().front().commit);
    EXPECT_EQ(git({"show", QString::fromStdString(wrong.commit + ":kernel.cpp")}), trim(kHalfAKernel));
    EXPECT_EQ(session().selection.attempt()->commit, wrong.commit);
    EXPECT_EQ(session().edit(wrong.parent), std::nullopt);
    EXPECT_THAT(text_of("edit_status"), HasSubstr("✗ #2: "));
    EXPECT_TRUE(editor().view().isUndoAvailable());
    EXPECT_FALSE(child<QAction>("start_here").isEnabled());
    EXPECT_EQ(wrong.verdict.mismatch->map.front(), std::string(64, '.'));
    EXPECT_EQ(wrong.verdict.mismatch->map.back(), std::string(64, 'U'));
    show("mismatch");
    EXPECT_EQ(select_row("wrong_elements", "[32, 0]").siblingAtColumn(2).data().toString().toStdString(),
              "never written");

    qputenv("EVOKERNEL_EDITOR", "true");
    trigger("external_editor");
    const auto copy = folder.path() / "edits" / ("pasted-" + wrong.short_commit()) / "kernel.cpp";
    expect_attempt([&] { write_file(copy, replace_all(read_file(copy), "2048", "4096")); });
    const auto records = stored();
    EXPECT_EQ(records.attempts().back()->parent, wrong.commit);
    EXPECT_EQ(records.problems().front().feasible({}).back(), records.attempts().back())
        << "it is a start point";
    EXPECT_THAT(records.attempts().back()->candidate.summary, HasSubstr("Wrote for (int i = 0; i < 4096;"));
    select({0, 2});
    EXPECT_THAT(child<QAction>("start_here").toolTip().toStdString(), HasSubstr("// tune:"));

    show("profile");
    child<QTabWidget>("profile_tabs").setCurrentIndex(2);
    wait_for_text("assembly_status", "lines");
    const auto& listing = *child<QTableView>("assembly").model();
    EXPECT_FALSE(listing.match(listing.index(0, 2), Qt::DisplayRole, "for (int i = 0; i < 4096").isEmpty());

    trigger("export");
    child<QComboBox>("export_form").setCurrentText("source");
    child<QLineEdit>("export_folder").setText(QString::fromStdString(folder.path() / "out"));
    accept("export_dialog");
    wait_until([&] { return contains(text_of("banner"), (folder.path() / "out").string()); });
    EXPECT_FALSE(fs::is_empty(folder.path() / "out"));
}

TEST_F(Editing, ADiffScrollsToAChangeThatIsFarToTheRight) {
    add_bare_attempt(std::string(300, ' ') + "old\n");
    open();
    select({0, 0});
    replace_all_in_editor("old", "new");
    show("diff");
    const auto& after = child<CodeView>("diff_after");
    wait_until([&] { return after.text().contains("new"); });
    const auto place = after.SendScintilla(CodeView::SCI_POINTXFROMPOSITION, 0UL, 300L);
    EXPECT_GT(place, 0);
    EXPECT_LT(place, after.viewport()->width());
}

TEST_F(Editing, AUsersOwnKernelIsTunedOverItsSizesAndFacesTheirRival) {
    const auto task = "n = 64\n" + testing::task_text("x: 2 * x + 1", "torch.randn(n, 64)");
    const auto own = folder.path() / "own";
    write_file(own / "task.py", task);
    write_file(own / "rival.py", replace_all(task, "class Model", "class ModelNew"));
    write_file(own / "mine.cpp", R"(#include <cstdint>
constexpr int kStep = 1;  // tune: 1, 2
extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void*, void*) {
    for (int64_t i = 0; i < 64 * sizes[0]; i += kStep) {
        for (int j = 0; j < kStep; ++j) static_cast<float*>(out[0])[i + j] = 2 * static_cast<float*>(in[0])[i + j] + 1;
    }
}
)");
    add_bare_problem();
    open();
    trigger("add_task");
    child<QComboBox>("task").setEditText(QString::fromStdString(own / "task.py"));
    child<QComboBox>("target").setCurrentText("cpu");
    child<QLineEdit>("varying").setText("n=2,4");
    child<QLineEdit>("first_kernel").setText(QString::fromStdString(own / "mine.cpp"));
    child<QLineEdit>("rival").setText(QString::fromStdString(own / "rival.py"));
    accept("add_task_dialog");
    wait_until([&] { return session().selection.attempt() != nullptr; });
    const auto mine = last_stored();
    ASSERT_TRUE(mine.verdict.feasible()) << mine.verdict.feedback();
    EXPECT_EQ(mine.verdict.latency->by_size.size(), 2);
    EXPECT_THAT(child<QWidget>("context").toolTip().toStdString(), HasSubstr("n=2 to 4"));

    // A stop makes a new engine, which must still know of the rival.
    {
        const QObject listener;
        bool has_stopped = false;
        session().on<events::StateChanged>(&listener, [&] { has_stopped = true; });
        session().post(commands::Stop{});
        wait_until([&] { return has_stopped; });
    }
    trigger("start_here");
    trigger("step");
    wait_until([&] { return session().state() == RunState::Paused; });
    EXPECT_EQ(last_stored().parent, mine.commit);
    EXPECT_THAT(last_stored().candidate.source.text(), HasSubstr("kStep = 2;"));
    EXPECT_EQ(stored().problems().back().baseline.value().others.at(0).name, "rival.py");
}

TEST_F(Editing, AWaitingPromptLeavesTheEditorItsKeys) {
    add_bare_attempt("int first;\n");
    open("exchange");
    select({0, 0});
    editor().view().setFocus();
    QTest::keyClicks(&editor().view(), "// ");
    trigger("start");
    wait_until([&] { return !session().calls().empty(); });
    EXPECT_TRUE(editor().view().hasFocus());
    EXPECT_THAT(text_of("state"), HasSubstr("Waiting for you"));
}

TEST_F(Editing, AnEditOutlivesARunASwitchAndACrash) {
    add_bare_attempt("int first;\n");
    open("command:echo No.");
    select({0, 0});
    QTest::keyClicks(&editor().view(), "// ");
    trigger("start");
    wait_until([&] { return attempts().size() > 2; });
    trigger("pause");
    wait_until(
        [&] { return session().state() != RunState::Running && session().state() != RunState::Pausing; });
    EXPECT_EQ(session().work.source().text(), "// int first;\n");
    trigger("next_attempt");
    trigger("previous_attempt");
    EXPECT_EQ(session().work.source().text(), "// int first;\n");

    // It is on disk while the window is still open, which is all that a crash would leave.
    wait_until([&] { return fs::exists(folder.path() / "edits" / (attempts().front().commit + ".txt")); });
    open();
    select({0, 0});
    EXPECT_EQ(session().work.source().text(), "// int first;\n");
    trigger("revert");
    EXPECT_EQ(session().work.source().text(), "int first;\n");
    EXPECT_EQ(session().edit(attempts().front().commit), std::nullopt);
}

TEST_F(Editing, AProjectOpensAsTabsAtItsError) {
    const auto project = OperatorProject({{"op_host/add.cpp", "int host;\nint slip\n"},
                                          {"op_kernel/add.cpp", "int kernel;\n"},
                                          {"model.py", "pass\n"}})
                             .text;
    add_bare_attempt(project,
                     {.anti_hack = {GateStatus::Passed},
                      .compile = {GateStatus::Failed, "op_host/add.cpp:2:9: error: expected <b>;</b>"}});
    open();
    select({0, 0});
    settle();
    EXPECT_EQ(editor().findChildren<QsciScintilla*>().size(), 3);
    EXPECT_EQ(session().work.source().text(), project);
    EXPECT_EQ(editor().view().annotation(1).toStdString(), "error: expected <b>;</b>");
    EXPECT_THAT(text_of("verdict"), AllOf(HasSubstr("<i>first</i>"), HasSubstr("<b>;</b>")));
    const auto gates = workbench->window().findChildren<QLabel*>("gate");
    EXPECT_EQ(gates[1]->text().toStdString(), "✗ Compile\nfailed");
    EXPECT_EQ(gates[2]->text().toStdString(), "– Correctness\nnot reached");
}

TEST_F(Editing, TheApiMemoryCompletesNamesAndExplainsThem) {
    add_bare_attempt("\n");
    open();
    session().memory_edits.put({.id = "mine",
                                .kind = ItemKind::Api,
                                .targets = {"cpu"},
                                .title = "Frobbing",
                                .text = "It frobs.",
                                .names = {"lib::Frobnicate"}});
    wait_until([&] { return session().memory().find("mine") != nullptr; });
    select({0, 0});
    editor().view().setFocus();
    QTest::keyClicks(&editor().view(), "Frob");
    QTest::keyClick(&editor().view(), Qt::Key_Tab);
    EXPECT_EQ(session().work.source().text(), "Frobnicate\n");
    QTest::keyClick(&editor().view(), Qt::Key_F1);
    settle();
    EXPECT_THAT(text_of("item_page"), HasSubstr("It frobs."));
}

}  // namespace
}  // namespace evokernel::ui
