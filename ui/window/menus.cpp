#include "ui/window/menus.h"

#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QMenuBar>
#include <QToolBar>

#include "ui/dialogs/dialogs.h"
#include "ui/editor/editor.h"
#include "ui/editor/external_editor.h"
#include "ui/models/generators.h"
#include "ui/panels/panels.h"
#include "ui/preferences.h"
#include "ui/window/commands.h"

namespace evokernel::ui {
namespace {

using events::RunState;

/// The window's commands, each with the reason for which it may be disabled.
class Menus : public QObject {
public:
    Menus(MainWindow& window, Session& session, MainWindow::OpenWorkspace open_workspace)
        : QObject(&window), window_(window), session_(session), open_workspace_(std::move(open_workspace)) {
        tools_.setObjectName("toolbar");
        tools_.setMovable(false);
        add_file_menu();
        add_edit_menu();
        add_run_menu();
        add_task_menu();
        add_kernel_menu();
        add_debug_menu();
        add_view_menu();
        add_help_menu();
        explain_idle_controls(window, [this](const QString& reason) { session_.publish(Hint{reason}); });
        session.on<events::StateChanged>(this, [this] { is_pause_sent_ = false; });
        session.on<events::Activity>(this, [this](const auto& activity) {
            if (std::exchange(is_busy_, !activity.text.empty()) == activity.text.empty()) refresh();
        });
        session.on<events::Opened, events::Configured, events::StateChanged, events::AttemptRecorded,
                   VerdictShown, TaskChanged, DebuggingChanged, CommandPosted, events::ProblemAdded,
                   events::Failure>(this, [this] { refresh(); });
        refresh();
    }

private:
    using Obstacle = std::function<std::optional<QString>()>;

    void begin_menu(const QString& title) { menu_ = window_.menuBar()->addMenu(title); }

    QAction* add(const Command& command, Obstacle obstacle = {}) {
        auto* action = add_command(window_, *menu_, command);
        if (obstacle) obstacles_.emplace_back(action, std::move(obstacle));
        return action;
    }

    QAction* add_tool(const QString& symbol, const Command& command, Obstacle obstacle = {}) {
        auto* action = add(command, std::move(obstacle));
        if (!symbol.isEmpty()) action->setIconText(symbol + name_of_command(*action));
        tools_.addAction(action);
        return action;
    }

    void refresh() const {
        for (const auto& [action, obstacle] : obstacles_) allow_unless(*action, obstacle());
    }

    void add_file_menu() {
        begin_menu("&File");
        const auto unwritable = [this] { return session_.obstacle_to_writing(); };
        add_tool("+ ",
                 {"add_task", "&Add task…", "Ctrl+N", "Add a sample, a file or a folder",
                  [this] { open_add_task_dialog(session_, {}, &window_); }},
                 unwritable);
        add({"paste_task", "&Paste PyTorch as a task…", "Ctrl+V", "Make a task of the clipboard's text",
             [this] {
                 open_add_task_dialog(session_, {.source = QApplication::clipboard()->text()}, &window_);
             }},
            unwritable);
        menu_->addSeparator();
        add({"open_workspace", "&Open workspace…", "Ctrl+O", "An empty folder becomes a new workspace",
             [this] {
                 const auto folder = QFileDialog::getExistingDirectory(
                     &window_, "Open a workspace, or choose an empty folder for a new one");
                 if (!folder.isEmpty()) open_workspace_(folder.toStdString());
             }});
        auto* recent = menu_->addMenu("&Recent workspaces");
        recent->setObjectName("recent_workspaces");
        connect(recent, &QMenu::aboutToShow, this, [this, recent] {
            recent->clear();
            for (const auto& folder : Preferences().recent_workspaces())
                recent->addAction(caption(folder), this, [=, this] { open_workspace_(folder.toStdString()); })
                    ->setEnabled(folder != qt(session_.workspace().string()) || !session_.is_open());
        });
        menu_->addSeparator();
        add({"settings", "&Settings…", "Ctrl+,", "Models, targets, the method and keys",
             [this] { open_settings_dialog(session_, &window_); }},
            unwritable);
        add({"quit", "&Quit", "Ctrl+Q", "Held prompts, notes and edits are kept",
             [this] { window_.close(); }});
    }

    void add_edit_menu() {
        begin_menu("&Edit");
        auto& edits = session_.memory_edits;
        auto* undo = add(
            {"undo", "&Undo", "Ctrl+Z",
             "Undo the last change of memory. In the editor, these keys undo typing", [&] { edits.undo(); }},
            [&] { return because(!edits.canUndo(), "There is nothing to undo."); });
        auto* redo = add({"redo", "&Redo", "Ctrl+Shift+Z", "Make that change again", [&] { edits.redo(); }},
                         [&] { return because(!edits.canRedo(), "There is nothing to redo."); });
        connect(&edits, &QUndoStack::indexChanged, this, [=, this, &edits] {
            undo->setText("&Undo " + edits.undoText());
            redo->setText("&Redo " + edits.redoText());
            refresh();
        });
        menu_->addSeparator();
        const auto editor = [this]() -> Editor& {
            window_.reveal("editor");
            return window_.editor();
        };
        const auto in_focus = [=]() -> CodeView& {
            auto* focused = dynamic_cast<CodeView*>(QApplication::focusWidget());
            return focused != nullptr ? *focused : editor().view();
        };
        add({"find", "&Find and replace", "Ctrl+F", "In the editor", [=] { editor().find_bar().open(); }});
        add({"find_next", "Find &next", "F3", "", [=] { editor().find_bar().find(true); }});
        add({"find_previous", "Find &previous", "Shift+F3", "", [=] { editor().find_bar().find(false); }});
        add({"next_finding", "Next &error or warning", "F6", "", [=] { editor().go_to_finding(true); }});
        add({"previous_finding", "Previous error or &warning", "Shift+F6", "",
             [=] { editor().go_to_finding(false); }});
        menu_->addSeparator();
        add({"go_to_line", "Go to &line…", "Ctrl+L", "",
             [=, this] { window_.editor().navigation().ask_for_line(in_focus()); }});
        add({"go_to_definition", "Go to &definition", "F12",
             "Of the name at the cursor. Ctrl+click does the same",
             [=] { editor().navigation().go_to_definition(); }});
        add({"go_back", "Go &back", "Ctrl+Alt+-", "To where the last jump began",
             [=] { editor().navigation().go_back(); }});
        add({"outline", "&Outline…", "Ctrl+Shift+O", "The file's parts, classes and functions",
             [=] { editor().navigation().show_outline(); }});
        add({"signature", "&Signature", "Ctrl+Shift+Space", "Of the call that the cursor is in",
             [=] { editor().navigation().show_signature(); }});
        add({"fold", "Fold or unfold &all", "Ctrl+Shift+[", "A click in the margin folds one block",
             [=] { editor().view().foldAll(); }});
        add({"comment", "Toggle &comment", "Ctrl+/", "", [=] { in_focus().toggle_comment(); }});
        menu_->addSeparator();
        add({"locate", "&Go to…", "Ctrl+K", "Find a task, an attempt, an item or a command",
             [this] { open_locator(session_, &window_); }});
    }

    void add_run_menu() {
        begin_menu("&Run");
        tools_.addSeparator();
        const auto is = [this](auto... states) { return ((session_.state() == states) || ...); };
        auto* start =
            add_tool("▶ ",
                     {"start", "&Start", "Ctrl+R", "Draft and refine every task that has budget left",
                      [this] { session_.post(commands::Start{}); }},
                     [=, this] { return is(RunState::Running) ? "It is running." : no_task(); });
        // So that no button moves from under the mouse as this one changes its word.
        tools_.widgetForAction(start)->setMinimumWidth(tools_.fontMetrics().horizontalAdvance("▶ Resume") +
                                                       16);
        session_.on<events::StateChanged>(this, [=] {
            start->setText(is(RunState::Idle, RunState::Running) ? "&Start" : "Re&sume");
            start->setIconText("▶ " + name_of_command(*start));
        });
        const auto pause = [this] {
            session_.post(commands::Pause{});
            is_pause_sent_ = true;
            refresh();
        };
        add_tool("❚❚ ",
                 {"pause", "&Pause", "Ctrl+P", "Finish the attempts in hand, and begin no more", pause},
                 [=, this] {
                     return is_pause_sent_ ? "The attempt in hand is being finished."
                                           : because(!is(RunState::Running), "No run is going.");
                 });
        add_tool("▷ ",
                 {"step", "S&tep", "F10", "Make one attempt at the selected task",
                  [this] {
                      selection_.await_attempt();
                      session_.post(commands::Step{selection_.problem()->problem.id});
                  }},
                 [=, this] {
                     return is(RunState::Running, RunState::Pausing) ? "An attempt is in hand."
                            : session_.is_adding_task()              ? "A task is still being added."
                                                                     : no_task();
                 });
        add_tool("■ ",
                 {"stop", "St&op", "Shift+F5", "Drop the work in hand at once",
                  [this] { session_.post(commands::Stop{}); }},
                 [=, this] {
                     return because(
                         is(RunState::Idle, RunState::Paused) && !is_busy_ && !session_.debugging.is_active(),
                         "Nothing is running.");
                 });
    }

    std::optional<QString> no_task() const {
        return selection_.problem() == nullptr ? "Add a task first." : session_.obstacle_to_writing();
    }

    /// One of the selected task's wishes, as a command that is ticked while it holds.
    QAction* add_wish(Command command, bool TaskWishes::* wish) {
        command.act = [this, wish] {
            session_.wish(selection_.problem()->problem.id,
                          [wish](TaskWishes& wishes) { wishes.*wish = !(wishes.*wish); });
        };
        auto* action = add(command, [this] { return no_task(); });
        action->setCheckable(true);
        session_.on<Selected, TaskChanged>(this, [=, this] {
            action->setChecked(selection_.problem() != nullptr &&
                               session_.wishes(selection_.problem()->problem.id).*wish);
        });
        return action;
    }

    void add_task_menu() {
        begin_menu("&Task");
        const auto unless_none = [this] { return no_task(); };
        add({"run_alone", "&Run this task alone", "Ctrl+Alt+R", "The others wait until you start them",
             [this] { session_.post(commands::Start{selection_.problem()->problem.id}); }},
            unless_none);
        add_wish({"pause_task", "&Pause this task", "", "Runs pass it over"}, &TaskWishes::is_paused);
        add_wish({"archive_task", "&Archive this task", "",
                  "It leaves the list, the runs and the report. Nothing is deleted"},
                 &TaskWishes::is_archived);
        add({"task_wishes", "&Budget, notes and rules…", "", "What holds for this task alone",
             [this] { open_wishes_dialog(session_, &window_); }},
            unless_none);
        add({"edit_task", "&Edit the task…", "Ctrl+Shift+T",
             "Change its text, sizes or chip, and carry the best kernel over",
             [this] { open_edit_task_dialog(session_, &window_); }},
            unless_none);
        add({"skeleton", "Write a kernel from a &skeleton", "",
             "It names every tensor, and task.h is in the next tab",
             [this] { session_.work.begin_skeleton(); }},
            unless_none);
        auto& tree = *window_.findChild<QWidget*>("attempts");
        tree.addActions(menu_->actions());
        menu_->addSeparator();
        menu_->addAction(tree.findChild<QAction*>("show_archived"));
        add({"export_several", "E&xport several tasks…", "",
             "The best kernel of each, in a folder of its own",
             [this] { open_export_several_dialog(session_, &window_); }},
            [this] {
                const auto& problems = session_.problems();
                return because(std::ranges::none_of(
                                   problems, [](const auto& record) { return record.best() != nullptr; }),
                               "No task has a feasible kernel yet.");
            });
    }

    void add_debug_menu() {
        begin_menu("&Debug");
        auto& debugging = session_.debugging;
        auto* start = add({"debug", "&Debug", "F8", "Run the kernel on the emulator, to the next breakpoint",
                           [&] { debugging.resume(); }},
                          [&] { return debugging.obstacle_to_starting(); });
        tools_.insertAction(window_.findChild<QAction*>("export"), start);
        start->setIconText("Debug it");
        session_.on<DebuggingChanged>(this, [=, &debugging] {
            start->setText(debugging.is_active() ? "&Continue" : "&Debug");
            start->setIconText(debugging.is_active() ? "Continue" : "Debug it");
        });
        const auto add_step = [&](Command command, const QString& short_text, DebugMove::Kind kind) {
            command.act = [&debugging, kind] { debugging.step(kind); };
            add(command, [&debugging] { return debugging.obstacle_to_stepping(); })->setIconText(short_text);
        };
        add_step({"next_line", "Next &line", "Alt+Down", "Go on to this core's next line"}, "↓ Line",
                 DebugMove::Kind::Line);
        add_step(
            {"next_call", "Next c&all", "Alt+Right", "Go on to this core's next call, even inside a helper"},
            "→ Call", DebugMove::Kind::Call);
        add_step({"step_back", "Step &back", "Alt+Up", "Go back to this core's last call"}, "↑ Back",
                 DebugMove::Kind::Back);
        add({"end_debugging", "&End", "Shift+F8", "Let the paused kernel go", [&] { debugging.end(); }},
            [&] { return because(!debugging.is_active(), "No kernel is paused."); });
        menu_->addSeparator();
        add({"breakpoint", "Toggle brea&kpoint", "F9", "At the cursor's line",
             [this] { window_.editor().toggle_breakpoint(window_.editor().view().cursor_line()); }});
    }

    void add_help_menu() {
        begin_menu("&Help");
        const auto page = [this](const std::string& file) {
            return [=, this] { session_.publish(PanelWanted{"help", 0, file}); };
        };
        add({"open_tutorial", "&Tutorial", "", "The three uses of the window, in ten minutes",
             page("docs/tutorial.md")});
        add({"open_manual", "This &window", "Shift+F1", "Its panels and keys", page("docs/workbench.md")});
        add({"open_contents", "&Manual", "", "", page("README.md#manual")});
        add({"open_glossary", "&Glossary", "", "", page("README.md#glossary")});
    }

    std::optional<QString> obstacle_to_refining(const Attempt& attempt) const {
        if (!attempt.verdict.feasible() || attempt.repeats != 0)
            return "Only a feasible kernel that repeats no other is a start point.";
        return session_.configuration().refines_by_prompt ? std::nullopt
                                                          : obstacle_to_builtin_refining(attempt);
    }

    void add_kernel_menu() {
        begin_menu("&Kernel");
        tools_.addSeparator();
        const auto no_attempt = [this] {
            return selection_.attempt() == nullptr ? "Select an attempt first."
                                                   : session_.obstacle_to_writing();
        };
        const auto unsolved = [this] {
            return because(selection_.problem() == nullptr || selection_.problem()->best() == nullptr,
                           "This task has no feasible kernel yet.");
        };
        const auto no_kernel = [this] {
            return session_.work.exists() ? session_.obstacle_to_writing()
                                          : "Select an attempt, or write a kernel from a skeleton.";
        };
        add_tool("",
                 {"try", "&Try", "Ctrl+T", "Verify your edit, and record nothing",
                  [this] { session_.work.try_out(); }},
                 no_kernel);
        add_tool(
            "✓ ",
            {"verify", "&Verify edit", "F5", "Verify your edit, and record it as a child of this attempt",
             [this] { window_.editor().verify(); }},
            no_kernel);
        add({"compile", "&Compile", "Ctrl+B", "Only compile your edit", [this] { session_.work.compile(); }},
            no_kernel);
        auto* outside = add({"external_editor", "Open in e&xternal editor", "Ctrl+E",
                             "Edit a copy in your own editor; each save is verified",
                             [this] { external_editor_.open(session_.work.source()); }},
                            no_attempt);
        menu_->addSeparator();
        auto* refine = add(
            {"start_here", "&Refine this next", "Ctrl+Shift+R", "Make this attempt the next start point",
             [this] {
                 session_.post(
                     commands::ChooseStart{selection_.attempt()->problem, selection_.attempt()->commit});
             }},
            [=, this] { return no_attempt() ? no_attempt() : obstacle_to_refining(*selection_.attempt()); });
        auto* deliver = add_tool(
            "",
            {"export", "&Export…", "Ctrl+Shift+E", "Write the best kernel, or this one, as a package",
             [this] { open_export_dialog(session_, &window_); }},
            unsolved);
        auto* promote = add({"promote", "&Promote to the device", "",
                             "Verify this task's best kernel on a real Ascend device, at full size",
                             [this] { session_.post(commands::Promote{selection_.problem()->problem.id}); }},
                            [=, this]() -> std::optional<QString> {
                                if (!session_.target().ends_with(kEmulatedSuffix))
                                    return "Only a kernel of the emulator can be promoted.";
                                return unsolved() ? unsolved() : session_.obstacle_to_writing();
                            });
        window_.findChild<QWidget*>("attempts")->addActions({refine, outside, deliver, promote});
    }

    void add_view_menu() {
        begin_menu("&View");
        tools_.addSeparator();
        auto* follow =
            add_tool("", {"follow", "&Follow the run", "Ctrl+G", "Select each new attempt of this task",
                          [this] { selection_.set_following(!selection_.is_following()); }});
        follow->setIconText("Follow");
        follow->setCheckable(true);
        follow->setChecked(selection_.is_following());
        session_.on<FollowingChanged>(this, [=, this] { follow->setChecked(selection_.is_following()); });
        add({"previous_attempt", "&Previous attempt", "Alt+PgUp", "", [this] { selection_.move_by(-1); }});
        add({"next_attempt", "&Next attempt", "Alt+PgDown", "", [this] { selection_.move_by(1); }});
        menu_->addSeparator();
        auto* size = make_size_choice(session_);
        auto* size_tool = tools_.addWidget(size);
        size_tool->setVisible(false);
        session_.on<Selected>(this, [=] { size_tool->setVisible(size->count() > 0); });
        auto* gap = new QWidget;
        gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
        tools_.addWidget(gap);
        tools_.addWidget(new QLabel("Layout "));
        tools_.addActions(window_.add_layout_commands(*menu_));
        tools_.insertSeparator(window_.findChild<QAction*>("split"));
        auto* dark = add({"dark_theme", "&Dark theme", "", "", [] {
                              apply_theme(current_theme() == Theme::Dark ? Theme::Light : Theme::Dark);
                              Preferences().setValue("theme", qt(name_of(current_theme())));
                          }});
        dark->setCheckable(true);
        dark->setChecked(current_theme() == Theme::Dark);
    }

    MainWindow& window_;
    Session& session_;
    MainWindow::OpenWorkspace open_workspace_;
    Selection& selection_ = session_.selection;
    QToolBar& tools_ = *window_.addToolBar("Toolbar");
    ExternalEditor external_editor_{session_};
    QMenu* menu_ = nullptr;  ///< the one being filled
    std::vector<std::pair<QAction*, Obstacle>> obstacles_;
    bool is_busy_ = false;
    bool is_pause_sent_ = false;
};

}  // namespace

void add_menus(MainWindow& window, Session& session, const MainWindow::OpenWorkspace& open_workspace) {
    new Menus(window, session, open_workspace);
}

}  // namespace evokernel::ui
