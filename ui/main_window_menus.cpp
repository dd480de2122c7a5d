#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QFileDialog>
#include <QMenuBar>
#include <QTabWidget>
#include <QToolBar>
#include <QToolButton>

#include "ui/commands.h"
#include "ui/dialogs/dialogs.h"
#include "ui/editor/editor.h"
#include "ui/editor/external_editor.h"
#include "ui/editor/find_bar.h"
#include "ui/main_window.h"
#include "ui/panels/start_points.h"
#include "ui/parts/text.h"
#include "ui/preferences.h"

namespace evokernel::ui {

using events::RunState;

void MainWindow::on_any_change(const Act& refresh) {
    for (const auto signal :
         {&Session::opened, &Session::configured, &Session::state_changed, &Session::selection_changed})
        connect(&session_, signal, this, refresh);
    connect(&session_, &Session::attempt_added, this, refresh);
    refresh();
}

void MainWindow::add_file_menu(QToolBar& tools) {
    auto& menu = *menuBar()->addMenu("&File");
    const auto add = [&](const Command& command) { return add_command(*this, menu, command); };
    auto* add_task = add({"add_task", "&Add task…", "Ctrl+N", "Add a sample, a file or a folder",
                          [this] { open_add_task_dialog(session_, {}, this); }});
    auto* paste = add(
        {"paste_task", "&Paste PyTorch as a task…", "Ctrl+V", "Make a task of the clipboard's text",
         [this] { open_add_task_dialog(session_, {.source = QApplication::clipboard()->text()}, this); }});
    menu.addSeparator();
    auto* open = add(
        {"open_workspace", "&Open workspace…", "Ctrl+O", "An empty folder becomes a new workspace", [this] {
             const auto folder = QFileDialog::getExistingDirectory(
                 this, "Open a workspace, or choose an empty folder for a new one");
             if (!folder.isEmpty()) open_workspace_(folder.toStdString());
         }});
    auto* recent = menu.addMenu("&Recent workspaces");
    recent->setObjectName("recent_workspaces");
    connect(recent, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const auto& folder : Preferences().recent_workspaces())
            recent
                ->addAction(caption(folder), this, [this, folder] { open_workspace_(folder.toStdString()); })
                ->setEnabled(folder != qt(session_.workspace().string()) || !session_.is_open());
    });
    open->setEnabled(open_workspace_ != nullptr);
    recent->setEnabled(open_workspace_ != nullptr);
    menu.addSeparator();
    auto* settings = add({"settings", "&Settings…", "Ctrl+,", "Models, targets, the method and keys",
                          [this] { open_settings_dialog(session_, this); }});
    add({"quit", "&Quit", "Ctrl+Q", "Held prompts, notes and edits are kept", [this] { close(); }});
    add_task->setIconText("+ Add task");
    tools.addAction(add_task);
    on_any_change([=, this] {
        for (auto* action : {add_task, paste, settings})
            allow_unless(*action, session_.obstacle_to_writing());
    });
}

void MainWindow::add_edit_menu() {
    auto& menu = *menuBar()->addMenu("&Edit");
    const auto add = [&](const Command& command) { return add_command(*this, menu, command); };
    auto& changes = session_.undo_stack();
    auto* undo = add({"undo", "&Undo", "Ctrl+Z",
                      "Undo the last change of memory. In the editor, these keys undo typing",
                      [&changes] { changes.undo(); }});
    auto* redo =
        add({"redo", "&Redo", "Ctrl+Shift+Z", "Make that change again", [&changes] { changes.redo(); }});
    const auto refresh = [=, &changes] {
        undo->setText("&Undo " + changes.undoText());
        redo->setText("&Redo " + changes.redoText());
        undo->setEnabled(changes.canUndo());
        redo->setEnabled(changes.canRedo());
    };
    connect(&changes, &QUndoStack::indexChanged, this, refresh);
    refresh();
    menu.addSeparator();
    const auto in_editor = [this](const Act& act) -> Act {
        return [this, act] {
            reveal("editor");
            act();
        };
    };
    add({"find", "&Find and replace", "Ctrl+F", "In the editor",
         in_editor([this] { editor_->find_bar().open(); })});
    add({"find_next", "Find &next", "F3", "", in_editor([this] { editor_->find_bar().find(true); })});
    add({"find_previous", "Find &previous", "Shift+F3", "",
         in_editor([this] { editor_->find_bar().find(false); })});
    add({"next_finding", "Next &error or warning", "F6", "",
         in_editor([this] { editor_->go_to_finding(true); })});
    add({"previous_finding", "Previous error or &warning", "Shift+F6", "",
         in_editor([this] { editor_->go_to_finding(false); })});
    menu.addSeparator();
    add({"locate", "&Go to…", "Ctrl+K", "Find a task, an attempt, an item or a command",
         [this] { open_locator(session_, this); }});
}

void MainWindow::add_run_menu(QToolBar& tools) {
    auto& menu = *menuBar()->addMenu("&Run");
    tools.addSeparator();
    const auto add = [&](const QString& symbol, const Command& command) {
        auto* action = add_command(*this, menu, command);
        action->setIconText(symbol + " " + name_of_command(*action));
        tools.addAction(action);
        return action;
    };
    auto* start = add("▶", {"start", "&Start", "Ctrl+R", "Draft and refine every task that has budget left",
                            [this] { session_.post(commands::Start{}); }});
    // So that no button moves from under the mouse as this one changes its word.
    tools.widgetForAction(start)->setMinimumWidth(fontMetrics().horizontalAdvance("▶ Resume") + 16);
    auto* pause = add("❚❚", {"pause", "&Pause", "Ctrl+P", "Finish the attempts in hand, and begin no more",
                             [this] { session_.post(commands::Pause{}); }});
    auto* step = add(
        "▷", {"step", "S&tep", "F10", "Make one attempt at the selected task", [this] { session_.step(); }});
    auto* stop = add("■", {"stop", "St&op", "Shift+F5", "Drop the work in hand at once",
                           [this] { session_.post(commands::Stop{}); }});
    connect(pause, &QAction::triggered, pause,
            [pause] { allow_unless(*pause, "The attempt in hand is being finished."); });
    const auto is_busy = std::make_shared<bool>();
    const auto refresh = [=, this] {
        const auto state = session_.state();
        const bool is_working = state == RunState::Running || state == RunState::Pausing;
        const auto no_task =
            session_.selected_problem() == nullptr ? "Add a task first." : session_.obstacle_to_writing();
        start->setText(state == RunState::Idle || state == RunState::Running ? "&Start" : "Re&sume");
        start->setIconText("▶ " + name_of_command(*start));
        allow_unless(*start, state == RunState::Running ? "It is running." : no_task);
        allow_unless(*step, is_working ? "An attempt is in hand." : no_task);
        allow_unless(*stop, because(!is_working && !*is_busy, "Nothing is running."));
    };
    on_any_change(refresh);
    const auto refresh_pause = [=, this] {
        allow_unless(*pause, because(session_.state() != RunState::Running, "No run is going."));
    };
    connect(&session_, &Session::state_changed, this, refresh_pause);
    refresh_pause();
    connect(&session_, &Session::activity_changed, this, [=](const QString& text) {
        if (std::exchange(*is_busy, !text.isEmpty()) == text.isEmpty()) refresh();
    });
}

void MainWindow::add_kernel_menu(QToolBar& tools) {
    auto& menu = *menuBar()->addMenu("&Kernel");
    const auto add = [&](const Command& command) { return add_command(*this, menu, command); };
    auto* external = new ExternalEditor(session_, this);
    auto* verify = add({"verify", "&Verify edit", "F5",
                        "Verify the editor's text, and record it as a child of this attempt",
                        [this] { editor_->verify(); }});
    auto* compile = add(
        {"compile", "&Compile", "Ctrl+B", "Only compile the editor's text", [this] { editor_->compile(); }});
    auto* outside = add({"external_editor", "Open in e&xternal editor", "Ctrl+E",
                         "Edit a copy in your own editor; each save is verified",
                         [this, external] { external->open(editor_->source()); }});
    menu.addSeparator();
    auto* refine = add(
        {"start_here", "&Refine this next", "Ctrl+Shift+R", "Make this attempt the next start point", [this] {
             session_.post(commands::ChooseStart{session_.selected_attempt()->problem,
                                                 session_.selected_attempt()->commit});
         }});
    auto* deliver =
        add({"export", "&Export…", "Ctrl+Shift+E", "Write the best kernel, or this one, as a package",
             [this] { open_export_dialog(session_, this); }});
    auto* promote = add({"promote", "&Promote to the device", "",
                         "Verify this task's best kernel on a real Ascend device, at full size", [this] {
                             session_.post(commands::Promote{session_.selected_problem()->problem.id});
                         }});
    verify->setIconText("✓ Verify edit");
    tools.addSeparator();
    tools.addActions({verify, compile, deliver});
    dock("attempts")->widget()->addActions({refine, outside, deliver, promote});
    on_any_change([=, this] {
        const auto* attempt = session_.selected_attempt();
        const auto no_attempt =
            attempt == nullptr ? "Select an attempt first." : session_.obstacle_to_writing();
        const auto unsolved = because(session_.selected_problem() == nullptr ||
                                          session_.best_of(session_.selection().problem).attempt < 0,
                                      "This task has no feasible kernel yet.");
        for (auto* action : {verify, compile, outside}) allow_unless(*action, no_attempt);
        allow_unless(*deliver, unsolved);
        allow_unless(*promote, session_.target() != "ascend-emu"
                                   ? "Only a kernel of the emulator can be promoted."
                               : unsolved ? unsolved
                                          : session_.obstacle_to_writing());
        allow_unless(*refine, no_attempt ? no_attempt
                              : !attempt->verdict.feasible() || attempt->repeats != 0
                                  ? "Only a feasible kernel that repeats no other is a start point."
                                  : because(!session_.configuration().refines_by_prompt &&
                                                !builtin_can_refine(*attempt),
                                            kBeyondBuiltin));
    });
}

void MainWindow::add_view_menu(QToolBar& tools) {
    auto& menu = *menuBar()->addMenu("&View");
    const auto add = [&](const Command& command) { return add_command(*this, menu, command); };
    auto* follow = add({"follow", "&Follow the run", "Ctrl+G", "Select each new attempt of this task",
                        [this] { session_.set_following(!session_.is_following()); }});
    follow->setCheckable(true);
    follow->setChecked(session_.is_following());
    connect(&session_, &Session::following_changed, follow, &QAction::setChecked);
    tools.addSeparator();
    tools.addAction(follow);
    for (const auto& [name, text, keys, step] :
         {std::tuple{"previous_attempt", "&Previous attempt", "Alt+PgUp", -1},
          std::tuple{"next_attempt", "&Next attempt", "Alt+PgDown", 1}}) {
        add({name, text, keys, "", [this, step = step] {
                 if (const auto* record = session_.selected_problem())
                     session_.go_to({session_.selection().problem,
                                     std::clamp(session_.selection().attempt + step, -1,
                                                static_cast<int>(record->attempts.size()) - 1)});
             }});
    }
    menu.addSeparator();
    for (const auto& panel : panels_) {
        add({"show_" + panel.name, panel.title, panel.keys, "", [this, panel] {
                 reveal(panel.name);
                 panel.widget->setFocus();
             }});
    }
    menu.addSeparator();
    auto* dark = add({"dark_theme", "&Dark theme", "", "", [] {
                          apply_theme(current_theme() == Theme::Dark ? Theme::Light : Theme::Dark);
                          Preferences().setValue("theme", qt(name_of(current_theme())));
                      }});
    dark->setCheckable(true);
    dark->setChecked(current_theme() == Theme::Dark);
    widen_ = add(
        {"widen", "&Widen the page", "F11", "Hide the panels around the page, or bring them back", [] {}});
    widen_->setCheckable(true);
    widen_->setIconText("Widen");
    connect(widen_, &QAction::toggled, this, &MainWindow::widen_page);
    auto* corner = make_button(widen_);
    corner->setAutoRaise(true);
    pages_->setCornerWidget(corner);
    connect(pages_, &QTabWidget::tabBarDoubleClicked, widen_, &QAction::toggle);
    add({"reset_layout", "&Reset the layout", "", "Put every panel back where it began", [this] {
             widen_->setChecked(false);
             arrange_docks();
         }});
}

}  // namespace evokernel::ui
