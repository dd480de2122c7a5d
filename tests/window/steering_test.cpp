#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QTextBlock>

#include <clocale>
#include <fstream>

#include "core/service/explanation.h"
#include "tests/window/window_fixture.h"
#include "ui/models/memory_model.h"
#include "ui/widgets/bars.h"
#include "ui/widgets/cells.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/graph_view.h"

namespace evokernel::ui {
namespace {

/// Every process that this one has started and not yet reaped.
std::string child_processes() {
    std::string children;
    for (const auto& thread : fs::directory_iterator("/proc/self/task")) {
        std::ifstream list(thread.path() / "children");
        children.append(std::istreambuf_iterator<char>(list), {});
    }
    return children;
}

TEST_F(Window, SteeringChangesTheNextKernelAndThePoolSaysWhy) {
    write_file(folder.path() / "evokernel.toml", "[method]\ndraft_items = 0\nshipped = false\n");
    open();
    session().post(commands::AddTask{
        "bias_gelu", {.target = "ascend-emu", .overrides = {{"tokens", 48}, {"features", 1024}}}});
    wait_until([&] { return !session().problems().empty(); });
    step();
    EXPECT_THAT(child<QWidget>("note").toolTip().toStdString(), HasSubstr("has no prompt"));
    EXPECT_FALSE(child<QWidget>("note").isEnabled());

    show("memory");
    child<QComboBox>("memory_reach").setCurrentText("for this task");
    select_row("memory", "Fuse neighbouring");
    trigger("memory_ban");
    child<QComboBox>("memory_reach").setCurrentText("everywhere");
    select_row("memory", "Spread tiles");
    trigger("memory_pin");
    select_row("memory", "Double-buffer");
    trigger("memory_pin");
    child<QSpinBox>("lambda").setValue(5);
    step();
    const auto steered = last_stored();
    EXPECT_FALSE(contains(steered.candidate.schedule->text, "fuse"));
    EXPECT_TRUE(contains(steered.candidate.schedule->text, "vectorise"));
    EXPECT_EQ(steered.retrieval.lambda, 5);
    EXPECT_EQ(stored().memory().find("fuse")->describe_steering(), "banned for bias_gelu");
    EXPECT_THAT(git({"show", QString::fromStdString(steered.commit + ":attempt.json")}),
                AllOf(HasSubstr("lambda = 5 (was 3)"), HasSubstr(R"("kind": "banned")")));
    show("verdict");
    EXPECT_THAT(text_of("verdict"), HasSubstr("pinned: Spread tiles"));

    const auto row = select_row("memory", "Spread tiles");
    EXPECT_EQ(row.siblingAtColumn(MemoryModel::Refining).data(kNumberRole).toDouble(),
              stored().memory().values().of("ascend/all-cores", Stage::Refining, "ascend-emu").q);
    EXPECT_TRUE(row.siblingAtColumn(MemoryModel::Change).data().toString().startsWith("▲"));
    EXPECT_THAT(text_of("item_page"),
                AllOf(HasSubstr("Moved by  bias_gelu #2"), HasSubstr("Helped  bias_gelu"),
                      HasSubstr("Value by context"), HasSubstr("For bias_gelu on ascend-emu")));
    EXPECT_FALSE(part<Bars>("value_spread").bars().empty());
    show("curve");
    const auto best_line = part<Chart>("curve").curves().front().points;
    EXPECT_LT(best_line.back().y(), best_line.front().y());

    show("why");
    EXPECT_THAT(text_of("explanation"), AllOf(HasSubstr("was picked because it was pinned"),
                                              HasSubstr("as fast"), Not(HasSubstr("Reward"))));
    const auto& funnel = part<Bars>("funnel").bars();
    ASSERT_EQ(funnel.size(), 5);
    EXPECT_TRUE(std::ranges::is_sorted(funnel, std::greater(), &Bars::Bar::amount));
    trigger("arithmetic");
    EXPECT_THAT(text_of("explanation"), HasSubstr("It started from #1"));
    EXPECT_EQ(select_row("pool", "Fuse neighbouring").siblingAtColumn(1).data().toString().toStdString(),
              "banned");
    EXPECT_FALSE(child<QAction>("redo_without").isEnabled());
    select_row("pool", "Spread tiles");
    EXPECT_THAT(text_of("explanation"),
                AllOf(HasSubstr("because it was pinned"), HasSubstr("Its recipe added `vectorise *; bind *`"),
                      HasSubstr("refining value there went from")));

    select_row("pool", "Double-buffer");
    expect_attempt([&] { trigger("redo_without"); });
    const auto redo = last_stored();
    EXPECT_TRUE(contains(steered.candidate.schedule->text, "pipeline"));
    EXPECT_FALSE(contains(redo.candidate.schedule->text, "pipeline"));
    EXPECT_EQ(git({"rev-parse", QString::fromStdString(redo.commit + "^")}), steered.parent);
    EXPECT_EQ(stored().memory().values().of("ascend/all-cores", Stage::Refining, "ascend-emu").visits,
              std::ranges::count(steered.updates, "ascend/all-cores", &ValueUpdate::item));
    show("verdict");
    EXPECT_THAT(text_of("verdict"), HasSubstr("This is #2 again without"));

    show("memory");
    select_row("memory", "Fuse neighbouring");
    child<QComboBox>("memory_reach").setCurrentText("for this task");
    trigger("memory_ban");  // freed, so that the draft has something new to try
    select({0, 0});
    trigger("start_here");
    step();
    EXPECT_EQ(last_stored().parent, attempts().front().commit);
    EXPECT_THAT(describe_interventions(last_stored()), HasSubstr("start point: #1"));
    show("lineage");
    EXPECT_EQ(std::ranges::count(part<GraphView>("lineage").nodes(), 1, &GraphView::Node::column), 3);
    show("profile");
    EXPECT_THAT(text_of("profile_heading"), HasSubstr("modelled"));
    show("diff");
    EXPECT_THAT(text_of("diff_summary"),
                AllOf(HasSubstr("#1 ("), HasSubstr("#4 ("), Not(HasSubstr(" 0 changes"))));
    EXPECT_THAT(text_of("context"),
                AllOf(HasSubstr("bias_gelu on ascend-emu #4"), HasSubstr("features=1024")));
    show("report");
    select_row("report", "Commit");
    choose("report_table", "Tasks");
    EXPECT_EQ(select_row("report", "Attempts").siblingAtColumn(1).data().toString().toStdString(), "4");
}

TEST_F(Window, APromptIsHeldEditedAndAnsweredByPasting) {
    add_bare_problem();
    open();
    auto& generator = child<QComboBox>("generator");
    generator.setEditText("exchange");
    QTest::keyClick(generator.lineEdit(), Qt::Key_Return);
    wait_until([&] { return child<QWidget>("note").isEnabled(); });
    QTest::keyClicks(&child<QLineEdit>("note"), "Mind the tail.\r");
    child<QCheckBox>("hold_prompts").click();
    trigger("step");

    auto& prompt = child<QPlainTextEdit>("prompt_text");
    wait_until([&] { return prompt.isVisible() && !prompt.isReadOnly(); });
    EXPECT_THAT(text_of("prompt_text"), AllOf(HasSubstr("Mind the tail."), HasSubstr("<b>bold</b>")));
    QTest::keyClicks(&prompt, "Be brief. ");
    auto& sections = child<QMenu>("prompt_sections");
    emit sections.aboutToShow();
    sections.actions().back()->trigger();
    EXPECT_EQ(prompt.textCursor().block().text().toStdString(), "# A note from the engineer");
    EXPECT_THAT(text_of("state"), HasSubstr("Waiting for you"));
    const auto asked = folder.path() / "exchange" / (session().calls().front().call + ".prompt.md");
    EXPECT_FALSE(fs::exists(asked));
    trigger("send");

    auto& reply = child<QPlainTextEdit>("reply_text");
    wait_until([&] { return !reply.isReadOnly() && fs::exists(asked); });
    QTest::keyClicks(&reply, "I would rather not.");
    expect_attempt([&] { trigger("send"); });
    const auto attempt = last_stored();
    EXPECT_EQ(attempt.dialogue->reply, "I would rather not.");
    EXPECT_THAT(git({"show", QString::fromStdString(attempt.commit + ":prompt.md")}),
                ::testing::StartsWith("Be brief. "));
    EXPECT_EQ(describe_interventions(attempt),
              "generator: exchange; note: Mind the tail.; prompt: edited before it was sent");
    EXPECT_EQ(text_of("note"), "");
}

TEST_F(Window, AHeldPromptItsEditAndANoteSurviveClosingAndAFailedCall) {
    add_bare_problem();
    const auto script = folder.path() / "model.sh";
    const auto asked = folder.path() / "asked";
    write_file(script, fmt::format("cat > {}; exit 1", asked.string()));
    open("command:sh " + script.string());
    const auto wait_for_prompt = [&] {
        wait_until([&] {
            const auto& prompt = child<QPlainTextEdit>("prompt_text");
            return prompt.isVisible() && !prompt.isReadOnly();
        });
    };
    child<QCheckBox>("hold_prompts").click();
    trigger("start");
    wait_for_prompt();
    QTest::keyClicks(&child<QPlainTextEdit>("prompt_text"), "Be brief. ");
    const auto edited = text_of("prompt_text");
    QTest::keyClicks(&child<QLineEdit>("note"), "Mind the tail.");

    open();
    wait_for_prompt();
    EXPECT_EQ(text_of("prompt_text"), edited);
    EXPECT_EQ(text_of("note"), "Mind the tail.");
    EXPECT_TRUE(child<QCheckBox>("hold_prompts").isChecked());
    EXPECT_FALSE(fs::exists(asked));

    trigger("send");
    wait_until([&] { return contains(text_of("log"), "held again"); });
    EXPECT_EQ(read_file(asked), edited);
    write_file(script, "echo I would rather not.");
    open();
    wait_for_prompt();
    expect_attempt([&] { trigger("send"); });
    EXPECT_EQ(last_stored().dialogue->prompt, edited);
    EXPECT_EQ(text_of("note"), "Mind the tail.") << "it was left after that prompt was written";
    open();
    EXPECT_TRUE(session().calls().empty());
}

TEST_F(Window, TheEngineReadsNumbersAlikeInEveryLocale) {
    // As Qt leaves it. Few machines have a locale with a decimal comma, and any but "C" shows the same.
    ASSERT_NE(std::setlocale(LC_ALL, "C.UTF-8"), nullptr);
    open();
    EXPECT_STREQ(std::setlocale(LC_NUMERIC, nullptr), "C");
    EXPECT_STREQ(std::setlocale(LC_MESSAGES, nullptr), "C");
}

TEST_F(Window, AReplyStreamsIntoViewAndARunSaysWhyItEnded) {
    add_bare_problem();
    const auto script = folder.path() / "model.sh";
    const auto leave = folder.path() / "leave";
    write_file(script,
               fmt::format("echo '<b>I would'; until [ -e {} ]; do sleep 0.05; done; echo rather not.",
                           leave.string()));
    open("command:sh " + script.string());
    child<QSpinBox>("budget").setValue(1);
    show("prompt");
    trigger("start");
    wait_until([&] { return contains(text_of("reply_text"), "<b>I would"); });
    EXPECT_THAT(text_of("call_status"), HasSubstr("tokens so far"));
    EXPECT_TRUE(attempts().empty());
    write_file(leave, "");
    wait_until([&] { return session().state() == RunState::Idle; });
    EXPECT_THAT(last_stored().dialogue->reply, HasSubstr("rather not."));
    EXPECT_THAT(text_of("banner"), HasSubstr("the budget is spent"));
}

TEST_F(Window, ClosingInMidRunLeavesNoProcessAndTheNextStartCallsNoModel) {
    add_bare_problem();
    open("command:sleep 1000");
    trigger("start");
    wait_until([&] { return !child_processes().empty() && !session().calls().empty(); });
    workbench.reset();
    EXPECT_EQ(child_processes(), "");

    open();
    // The engine takes commands in order, so it has passed any start by the time that it refuses this one.
    session().post(commands::AddTask{"no such task"});
    wait_until([&] { return contains(text_of("log"), "no such task"); });
    EXPECT_EQ(session().state(), RunState::Idle);
    EXPECT_EQ(child_processes(), "");
    EXPECT_EQ(session().configuration().options.generator, "command:sleep 1000");
    trigger("start");
    wait_until([&] { return !session().calls().empty(); });
    trigger("pause");
    wait_until([&] { return session().state() == RunState::Pausing; });
    trigger("stop");
    wait_until([&] { return session().state() == RunState::Idle; });
    EXPECT_TRUE(session().calls().empty());
    EXPECT_TRUE(stored().attempts().empty());

    workbench.emplace(EngineOptions{.workspace = folder.path()}, false,
                      std::vector{commands::AddTask{"no such task"}});
    wait_until([&] { return contains(text_of("log"), "no such task"); });
    EXPECT_EQ(session().configuration().drafter, "builtin")
        << "tasks start at once, with no remembered model";
}

}  // namespace
}  // namespace evokernel::ui
