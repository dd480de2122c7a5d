// How soon the window is usable on a large workspace, how long any one event holds it up during a run, and
// how long it takes to close in mid-run.  Usage: evokernel-window-bench [ITEMS [ATTEMPTS]]
#include <QApplication>
#include <QElapsedTimer>
#include <QTest>
#include <QThread>

#include <ctime>

#include "tests/support/environment.h"
#include "tests/support/large_workspace.h"
#include "ui/preferences.h"
#include "ui/workbench.h"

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

void measure(TimingApplication& application, std::size_t items, std::size_t attempts) {
    const auto folder = testing::scratch_folder();
    testing::fill_database(folder.path(), items, attempts);
    Preferences().clear();
    fmt::print("{} items, {} attempts\n", items, attempts);

    QElapsedTimer timer;
    timer.start();
    std::optional<Workbench> workbench(std::in_place, EngineOptions{.workspace = folder.path()}, false);
    auto& session = workbench->session();
    wait_until([&] { return session.selected_attempt() != nullptr; });
    QApplication::processEvents();
    fmt::print("usable, with every attempt listed and one open: {} ms\n", timer.elapsed());
    wait_until([&] { return std::cmp_greater_equal(session.memory().size(), items); });
    fmt::print("all of the memory loaded: {} ms\n", timer.elapsed());

    const auto problems = session.problems().size();
    session.post(commands::AddTask{"layer_norm", {.target = session.target(), .fit = Fit::Tiny}});
    wait_until([&] { return session.problems().size() > problems; });
    session.select({static_cast<int>(problems)});
    int pauses = 0;
    QObject::connect(&session, &Session::state_changed,
                     [&] { pauses += session.state() == events::RunState::Paused ? 1 : 0; });
    for (const QStringList& panels : {QStringList{"editor", "curve"},
                                      {"memory", "lineage"},
                                      {"diff", "profile"},
                                      {"report", "transfer"}}) {
        for (const auto& panel : panels) workbench->window().reveal(panel);
        QTest::qWait(500);
        application.longest = {};
        for (int attempt = 0; attempt < 2; ++attempt) {
            const auto wanted = pauses + 1;
            session.step();
            wait_until([&] { return pauses >= wanted; });
        }
        QTest::qWait(200);
        fmt::print("longest event with {} showing: {:.1f} ms, {:.1f} ms of it on a core\n",
                   panels.join(" and ").toStdString(), application.longest.elapsed, application.longest.busy);
    }
    fmt::print("attempts made: {}\n", session.problems().back().attempts.size());

    session.step();
    QTest::qWait(300);
    timer.restart();
    workbench->window().close();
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
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
