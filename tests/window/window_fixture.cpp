#include "tests/window/window_fixture.h"

#include <sqlite3.h>

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QApplication>
#include <QDialog>
#include <QProcess>
#include <QScopedValueRollback>
#include <QThread>

#include "ui/preferences.h"

namespace evokernel::ui {

namespace {

thread_local bool is_opened_by_test = false;

}  // namespace

void Window::SetUp() {
    Preferences().clear();
    // SQLite calls this for every connection that the process opens.
    const auto watch = +[](sqlite3* connection, char**, const sqlite3_api_routines*) {
        const auto count = [](unsigned, void*, void*, void*) {
            if (QThread::currentThread() == qApp->thread()) ++statements_on_gui_thread;
            return 0;
        };
        return is_opened_by_test ? SQLITE_OK
                                 : sqlite3_trace_v2(connection, SQLITE_TRACE_STMT, count, nullptr);
    };
    sqlite3_auto_extension(reinterpret_cast<void (*)()>(watch));
}

void Window::TearDown() {
    workbench.reset();
    EXPECT_EQ(std::exchange(statements_on_gui_thread, 0), 0);
}

Records Window::stored(Workspace::Access access) const {
    const QScopedValueRollback exempt(is_opened_by_test, true);
    return {folder.path(), access};
}

void Window::open(const std::string& generator) {
    workbench.reset();
    workbench.emplace(
        EngineOptions{.workspace = folder.path(), .generator = generator.empty() ? "builtin" : generator},
        !generator.empty());
    auto& window = workbench->window();
    window.showNormal();
    window.resize(1366, 768);
    test_new_models();
    wait_until([&] {
        return window.isActiveWindow() && session().memory().size() > 0 &&
               !session().configuration().drafter.empty();
    });
}

void Window::test_new_models() const {
    for (auto* view : workbench->window().findChildren<QAbstractItemView*>()) {
        if (!view->objectName().isEmpty() && !view->inherits("QListWidget") &&
            view->findChild<QAbstractItemModelTester*>() == nullptr)
            new QAbstractItemModelTester(view->model(), QAbstractItemModelTester::FailureReportingMode::Fatal,
                                         view);
    }
}

void Window::add_bare_problem() const {
    const TaskSource source{"bare", "# <b>bold</b>"};
    writable().add(Problem{.id = "0123456789abcdef", .target = "cpu", .task = source, .runnable = source});
}

void Window::add_bare_attempt(const std::string& source, const Verdict& verdict) const {
    add_bare_problem();
    writable().add(Attempt{.problem = "0123456789abcdef",
                           .task = "bare",
                           .target = "cpu",
                           .number = static_cast<int>(stored().attempts().size()) + 1,
                           .author = {"someone"},
                           .candidate = {Source::from_text(source), "<i>first</i>"},
                           .verdict = verdict},
                   {});
}

void Window::add_task(const std::string& name, const std::string& text, const TaskOptions& options) const {
    const auto file = folder.path() / "own" / (name + ".py");
    const auto before = session().problems().size();
    write_file(file, text);
    session().selection.await_task();
    session().post(commands::AddTask{file, options});
    EXPECT_FALSE(child<QAction>("step").isEnabled()) << "it would be for the task that is still selected";
    wait_until([&] { return session().problems().size() > before; });
}

void Window::write(const std::string& source) const {
    editor().view().replace_source(source);
    settle();
}

void Window::try_edit() const {
    trigger("try");
    wait_for_text("edit_status", "Tried");
}

void Window::choose(const QString& box, const QString& text) const {
    auto& choice = child<QComboBox>(box);
    const int row = choice.findText(text, Qt::MatchContains);
    if (row < 0) throw std::runtime_error(box.toStdString() + " does not offer " + text.toStdString());
    choice.setCurrentIndex(row);
    emit choice.activated(row);
    settle();
}

void Window::wait_for_text(const QString& name, const std::string& text) const try {
    wait_until([&] { return contains(text_of(name), text); });
} catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{} says `{}`, and {}", name.toStdString(), text_of(name), error.what()));
}

std::string Window::git(const QStringList& arguments) const {
    QProcess process;
    process.start(
        "git", QStringList{"--git-dir", QString::fromStdString(folder.path() / "history.git")} + arguments);
    process.waitForFinished(-1);
    return process.readAllStandardOutput().trimmed().toStdString();
}

void Window::wait_until(const std::function<bool()>& condition) const {
    if (!QTest::qWaitFor(condition, 300000))
        throw std::runtime_error("the window never got there. Its log:\n" + text_of("log"));
    settle();
}

/// Panels refresh in events of their own, each of which may lead to another, or to a reading.
void Window::settle() const {
    for (int turn = 0; turn < 4; turn = workbench && session().awaits_answer() ? 0 : turn + 1)
        QTest::qWait(2);
}

void Window::select(Place place) const {
    session().selection.go_to(place);
    settle();
}

void Window::trigger(const QString& action) const {
    auto& found = child<QAction>(action);
    if (!found.isEnabled())
        throw std::runtime_error(action.toStdString() + " is disabled: " + found.toolTip().toStdString());
    found.trigger();
    test_new_models();
    settle();
}

void Window::show(const QString& panel) const { trigger("show_" + panel); }

void Window::accept(const QString& dialog) const {
    child<QDialog>(dialog).accept();
    settle();
    if (workbench->window().findChild<QDialog*>(dialog) == nullptr) workbench->window().activateWindow();
    settle();
}

void Window::expect_attempt(const Act& act) const {
    const auto before = attempts().size();
    act();
    wait_until([&] { return attempts().size() > before && session().state() != RunState::Pausing; });
}

void Window::step() const {
    expect_attempt([&] { QTest::keyClick(&workbench->window(), Qt::Key_F10); });
}

std::string Window::text_of(const QString& name) const {
    const auto& widget = child<QWidget>(name);
    return widget.property(widget.property("plainText").isValid() ? "plainText" : "text")
        .toString()
        .toStdString();
}

QModelIndex Window::select_row(const QString& table, const QString& text) const {
    auto& view = child<QAbstractItemView>(table);
    const auto find = [&] {
        return view.model()
            ->match(view.model()->index(0, 0), Qt::DisplayRole, text, 1, Qt::MatchContains)
            .value(0);
    };
    wait_until([&] { return find().isValid(); });
    view.setCurrentIndex(find());
    settle();
    return view.currentIndex();
}

}  // namespace evokernel::ui

int main(int count, char** words) {
    const auto folder = evokernel::testing::scratch_folder();
    const auto screen = folder.path() / "screen.json";
    evokernel::write_file(screen, R"({"screens": [{"width": 1920, "height": 1080, "logicalDpi": 96}]})");
    qputenv("QT_QPA_PLATFORM", "offscreen:configfile=" + QByteArray(screen.c_str()));
    // That platform remarks on each thing that it cannot do.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& message) {
        if (!message.startsWith("This plugin does not support"))
            fmt::print(stderr, "{}\n", message.toStdString());
    });
    const QApplication application(count, words);
    ::testing::InitGoogleTest(&count, words);
    return RUN_ALL_TESTS();
}
