// How soon the window is usable on a large workspace, how long any one event holds it up during a run, and
// how long it takes to close in mid-run.  Usage: evokernel-window-bench [ITEMS [ATTEMPTS]]
#include <QApplication>
#include <QElapsedTimer>
#include <QLineEdit>
#include <QTableView>
#include <QTest>
#include <QThread>
#include <QTimer>

#include <ctime>

#include "core/backend/language/language.h"
#include "core/records/records.h"
#include "core/workspace/attempt_commit.h"
#include "core/workspace/tables.h"
#include "tests/support/lab.h"
#include "tests/support/large_workspace.h"
#include "ui/editor/editor.h"
#include "ui/models/memory_model.h"
#include "ui/preferences.h"
#include "ui/widgets/widgets.h"
#include "ui/window/workbench.h"

namespace evokernel::ui {
namespace {

double thread_milliseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return 1e3 * static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e6;
}

/// Times each event that the window's thread takes up.
class TimingApplication : public QApplication {
public:
    using QApplication::QApplication;

    struct Longest {
        double elapsed = 0;
        double busy = 0;  ///< without the time for which a kernel or a compiler had the core
    };

    bool notify(QObject* receiver, QEvent* event) override {
        if (thread() != QThread::currentThread() || is_timing_) return QApplication::notify(receiver, event);
        is_timing_ = true;
        QElapsedTimer timer;
        timer.start();
        const double start = thread_milliseconds();
        const bool result = QApplication::notify(receiver, event);
        longest = {std::max(longest.elapsed, static_cast<double>(timer.nsecsElapsed()) / 1e6),
                   std::max(longest.busy, thread_milliseconds() - start)};
        is_timing_ = false;
        return result;
    }

    Longest longest;

private:
    bool is_timing_ = false;
};

template <class Condition>
void wait_until(Condition condition) {
    if (!QTest::qWaitFor(condition, 600000)) throw EnvironmentError("the window never got there");
}

/// A workspace takes no more attempts unless its last one is in the history.
void fill(const fs::path& folder, std::size_t items, std::size_t attempts) {
    testing::fill_database(folder, items, attempts - 1);
    const Database database(folder / "workspace.db");
    const auto problem = testing::made_up_problem(attempts);
    Random random(2);
    auto last = testing::made_up_attempt(problem, 1, 0, random);
    MemoryChange learned;
    commit_attempt(History(folder / "history.git"), problem, "kernel.asc",
                   static_cast<std::int64_t>(attempts), last, learned);
    tables::write(database, problem);
    tables::write(database, last);
}

void report_longest(TimingApplication& application, const Session& session, const QString& during) {
    wait_until([&] { return !session.awaits_answer(); });
    QTest::qWait(300);
    const auto longest = std::exchange(application.longest, {});
    fmt::print("longest event {}: {:.1f} ms, {:.1f} ms of it on a core\n", during.toStdString(),
               longest.elapsed, longest.busy);
}

/// A real kernel with made-up times, since verifying it would take minutes.
void add_many_parts(const fs::path& folder) {
    const auto problem = testing::lab().load(
        testing::task_text("x: __import__('functools').reduce(lambda y, i: y.softmax(i % 2), range(300), x)",
                           "torch.randn(64, 64)"),
        {.target = "ascend-emu"});
    const Gate passed{GateStatus::Passed};
    Attempt attempt{
        .problem = problem.id,
        .task = problem.task.name,
        .target = problem.target,
        .number = 1,
        .author = {"builtin"},
        .candidate = compiler_for(problem).candidate_for({"vectorise *"}),
        .verdict = {.anti_hack = passed, .compile = passed, .correctness = passed, .latency = Latency{900}}};
    for (const auto& part : attempt.candidate.parts)
        attempt.verdict.latency->profile.parts.push_back({part.name, 3});
    fmt::print("a kernel of {} parts and {} lines\n", attempt.candidate.parts.size(),
               split(attempt.candidate.source.text(), '\n').size());
    Records records(folder, Workspace::Access::Write);
    records.add(problem);
    records.add(attempt, {});
}

void measure_many_parts(TimingApplication& application) {
    const auto folder = testing::scratch_folder();
    add_many_parts(folder.path());
    Preferences().clear();
    const Workbench workbench({.workspace = folder.path()}, false);
    auto& session = workbench.session();
    auto& window = workbench.window();
    const auto time = [&](const QString& during, const Act& act) {
        QTimer::singleShot(0, &window, act);
        QTest::qWait(400);
        report_longest(application, session, during);
    };
    wait_until([&] { return !session.parts.all().empty(); });
    report_longest(application, session, "opening it");
    time("selecting its last part", [&] { session.parts.select(session.parts.all().back().name); });
    time("previewing a step",
         [&] { window.findChild<QsciScintilla*>("schedule")->append("part *; pipeline *\n"); });
    time("reverting", [&] { session.work.discard(); });
    time("typing in its source", [&] { window.editor().view().insert(" "); });
    time("outlining it", [&] { window.editor().navigation().show_outline(); });
}

void measure(TimingApplication& application, std::size_t items, std::size_t attempts) {
    const auto folder = testing::scratch_folder();
    fill(folder.path(), items, attempts);
    Preferences().clear();
    fmt::print("{} items, {} attempts\n", items, attempts);
    std::optional<Workbench> workbench;
    const auto report = [&](const QString& during) {
        report_longest(application, workbench->session(), during);
    };

    QElapsedTimer timer;
    timer.start();
    workbench.emplace(EngineOptions{.workspace = folder.path()}, false);
    auto& session = workbench->session();
    auto& window = workbench->window();
    session.on<events::Failure>(&window, [](const auto& failure) { qFatal("%s", failure.message.c_str()); });
    wait_until([&] { return session.selection.attempt() != nullptr; });
    QApplication::processEvents();
    fmt::print("usable, with every attempt listed and one open: {} ms\n", timer.elapsed());
    application.longest = {};
    wait_until([&] { return std::cmp_greater_equal(session.memory().size(), items); });
    fmt::print("all of the memory loaded: {} ms\n", timer.elapsed());
    report("while it loaded");

    const auto problems = session.problems().size();
    session.selection.await_task();
    session.post(commands::AddTask{"layer_norm", {.target = session.target(), .fit = Fit::Tiny}});
    wait_until([&] { return session.problems().size() > problems; });
    const auto step = [&] {
        const auto before = session.problems().back().attempts.size();
        session.post(commands::Step{session.problems().back().problem.id});
        wait_until([&] {
            return session.problems().back().attempts.size() > before &&
                   session.state() == events::RunState::Paused;
        });
    };
    const auto in_an_event = [&](const Act& act) {
        QTimer::singleShot(0, &window, act);
        QTest::qWait(300);
    };
    for (const QStringList& panels : {QStringList{"editor", "curve"},
                                      {"memory", "lineage"},
                                      {"diff", "profile"},
                                      {"report", "transfer"},
                                      {"history", "next"},
                                      {"tensors", "why"},
                                      {"help", "parts"}}) {
        for (const auto& panel : panels) in_an_event([&] { window.reveal(panel); });
        report("opening " + panels.join(" and "));
        step();
        report("of an attempt with those showing");
    }

    for (const auto* page : {"README.md#glossary", "docs/tutorial.md", "docs/benchmarks.md"})
        in_an_event([&] { session.publish(PanelWanted{"help", 0, page}); });
    report("reading the manual");
    for (const auto* layout : {"layout_explain", "layout_debug", "layout_steer"})
        in_an_event([&] { window.findChild<QAction*>(layout)->trigger(); });
    report("changing the layout");
    in_an_event([&] { session.debugging.resume(); });
    wait_until([&] { return !session.debugging.is_moving(); });
    in_an_event([&] { session.debugging.step(DebugMove::Kind::Line); });
    report("debugging");
    session.debugging.end();

    in_an_event([&] { window.reveal("memory"); });
    for (const int column : {MemoryModel::Title, MemoryModel::Refining})
        in_an_event(
            [&] { window.findChild<QTableView*>("memory")->sortByColumn(column, Qt::AscendingOrder); });
    report("sorting the memory");
    for (const auto* words : {"ka", "no such words"})
        in_an_event([&] { window.findChild<QLineEdit*>("memory_search")->setText(words); });
    report("searching it");

    in_an_event([&] { window.reveal("prompt"); });
    session.post(commands::ChooseGenerators{{.workspace = folder.path(), .generator = "command:echo No."}});
    step();
    report("of a model's attempt with its prompt showing");

    session.post(commands::ChooseGenerators{{.workspace = folder.path()}});
    bool is_compiling = false;
    session.on<events::Activity>(
        &window, [&](const auto& now) { is_compiling = is_compiling || contains(now.text, "compiling"); });
    session.post(commands::Step{session.problems().back().problem.id});
    wait_until([&] { return is_compiling; });
    QTest::qWait(100);
    timer.restart();
    window.close();
    workbench.reset();
    fmt::print("closed in mid-attempt: {} ms\n", timer.elapsed());
}

}  // namespace
}  // namespace evokernel::ui

int main(int count, char** words) try {
    if (qEnvironmentVariableIsEmpty("DISPLAY")) qputenv("QT_QPA_PLATFORM", "offscreen");
    evokernel::ui::TimingApplication application(count, words);
    evokernel::ui::measure(application, count > 1 ? std::stoul(words[1]) : 100000,
                           count > 2 ? std::stoul(words[2]) : 10000);
    evokernel::ui::measure_many_parts(application);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
