#include "ui/window/main_window.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QMenuBar>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabWidget>

#include "ui/dialogs/dialogs.h"
#include "ui/editor/editor.h"
#include "ui/panels/panels.h"
#include "ui/preferences.h"
#include "ui/window/commands.h"
#include "ui/window/menus.h"

namespace evokernel::ui {
namespace {

constexpr QSize kLargestFirstWindow(1920, 1080);

/// Room for a window manager's frame, which is not known until the window shows.
constexpr QSize kFrameRoom(16, 64);

/// A page that is not showing must not keep the window from fitting a small screen.
constexpr QSize kSmallestPage(280, 160);

}  // namespace

MainWindow::MainWindow(Session& session, const OpenWorkspace& open_workspace)
    : session_(session),
      editor_(new Editor(session)),
      tabs_(new QTabWidget),
      middle_(new QSplitter),
      docks_(new Docks(*this, session)) {
    setWindowTitle("EvoKernel Workbench");
    accept_dropped_tasks(session, *this);
    add_pages();
    add_menus(*this, session, open_workspace);
    menuBar()->setCornerWidget(make_context(session, menuBar()->sizeHint().height()));
    setStatusBar(make_status_bar(session));

    const Preferences preferences;
    if (!restoreGeometry(preferences.value("geometry").toByteArray())) fit_screen();
    if (!docks_->restore()) docks_->arrange(Purpose::Steer);
    layouts_.at(static_cast<int>(docks_->purpose()))->setChecked(true);
    split_->setChecked(preferences.value("split").toBool());
    editor_->setFocus();

    session.on<PanelWanted>(this, [this](const auto& wanted) { reveal(wanted.name); });
    session.on<events::Opened>(
        this, [this] { setWindowTitle(qt(session_.workspace().string()) + " – EvoKernel Workbench"); });
}

void MainWindow::fit_screen() {
    const auto room = screen()->availableSize();
    resize((room - kFrameRoom).boundedTo(kLargestFirstWindow));
    if (room.boundedTo(kLargestFirstWindow) == room) setWindowState(Qt::WindowMaximized);
}

void MainWindow::add_pages() {
    auto* kernel = new QStackedWidget;
    kernel->addWidget(editor_);
    kernel->addWidget(make_welcome_page(session_));
    session_.on<events::Opened, events::ProblemAdded>(kernel, [this, kernel] {
        kernel->setCurrentIndex(session_.problems().empty() ? 1 : 0);
        kernel->setFocusProxy(kernel->currentWidget());
    });
    pages_ = {{"editor", "Kernel", "Ctrl+1", kernel},
              {"diff", "Diff", "Ctrl+2", make_diff_page(session_)},
              {"prompt", "Prompt", "Ctrl+3", make_prompt_page(session_)},
              {"memory", "Memory", "Ctrl+4", make_memory_page(session_)},
              {"report", "Report", "Ctrl+5", make_report_page(session_)},
              {"profile", "Profile", "Alt+8", make_profile_page(session_)},
              {"tensors", "Tensors", "Ctrl+6", make_tensors_page(session_)},
              {"history", "History", "Ctrl+7", make_history_page(session_)},
              {"help", "Help", "", make_help_page(session_)}};
    tabs_->setDocumentMode(true);
    for (const auto& each : pages_) {
        each.widget->setMinimumSize(kSmallestPage);
        tabs_->addTab(each.widget, each.title);
    }
    tabs_->setTabVisible(tabs_->indexOf(page("help")), false);
    connect(
        tabs_, &QTabWidget::currentChanged, this,
        [this] {
            if (tabs_->currentWidget() != page("help"))
                tabs_->setTabVisible(tabs_->indexOf(page("help")), false);
        },
        Qt::QueuedConnection);
    session_.on<events::Prompted, events::CallEnded, events::StateChanged>(this,
                                                                           [this] { mark_waiting_prompt(); });
    middle_->addWidget(tabs_);
    middle_->setChildrenCollapsible(false);
    setCentralWidget(new QWidget);
    stack(*centralWidget(), {make_banner(session_), middle_}, middle_);
}

QWidget* MainWindow::page(const QString& name) const {
    const auto found = std::ranges::find(pages_, name, &Panel::name);
    return found == pages_.end() ? nullptr : found->widget;
}

/// A prompt that waits comes forward, unless it would take the keys that are meant for the editor.
void MainWindow::mark_waiting_prompt() {
    const int tab = tabs_->indexOf(page("prompt"));
    const bool was_waiting = tabs_->tabText(tab) != "Prompt";
    const bool is_waiting = session_.waits_for_user();
    tabs_->setTabText(tab, is_waiting ? "● Prompt" : "Prompt");
    if (is_waiting && !was_waiting && !editor_->is_being_edited()) tabs_->setCurrentIndex(tab);
}

void MainWindow::keep_kernel_in_view(bool keeps) {
    auto* kernel = page("editor");
    if (!keeps) return tabs_->setCurrentIndex(tabs_->insertTab(0, kernel, "Kernel"));
    if (tabs_->currentWidget() == kernel) tabs_->setCurrentWidget(page("memory"));
    middle_->insertWidget(0, kernel);
    kernel->show();
    middle_->setSizes({width(), width()});
}

void MainWindow::arrange(Purpose purpose) {
    widen_->setChecked(false);
    docks_->arrange(purpose);
    // There is room for two pages only on a wide screen.
    const bool has_room = width() >= kLargestFirstWindow.width() - 200;
    split_->setChecked(purpose == Purpose::Explain && has_room);
    reveal(split_->isChecked() ? "memory" : "editor");
}

void MainWindow::reveal(const QString& name) {
    if (auto* widget = page(name)) {
        if (tabs_->indexOf(widget) < 0) return;
        tabs_->setTabVisible(tabs_->indexOf(widget), true);
        return tabs_->setCurrentWidget(widget);
    }
    if (widen_->isChecked() && name == "item") return;  // which follows each row of the memory
    widen_->setChecked(false);
    docks_->reveal(name);
}

QList<QAction*> MainWindow::add_layout_commands(QMenu& menu) {
    const auto add = [&](const Command& command) { return add_command(*this, menu, command); };
    layouts_ = {add({"layout_steer", "Steer", "Ctrl+Alt+1",
                     "Lay the window out for steering: parts, the schedule and the next attempt",
                     [this] { arrange(Purpose::Steer); }}),
                add({"layout_explain", "Explain", "Ctrl+Alt+2",
                     "Lay the window out for asking why an item was retrieved",
                     [this] { arrange(Purpose::Explain); }}),
                add({"layout_debug", "Debug", "Ctrl+Alt+3",
                     "Lay the window out for editing: findings, output and the debugger",
                     [this] { arrange(Purpose::Debug); }})};
    auto* group = new QActionGroup(this);
    for (auto* layout : layouts_) {
        group->addAction(layout)->setCheckable(true);
        layout->setIconText(layout->text());
        layout->setText("Layout: " + layout->text());
    }
    menu.addSeparator();
    for (const auto& [title, panels] :
         {std::pair{"P&ages", &std::as_const(pages_)}, std::pair{"Pane&ls", &docks_->panels()}}) {
        auto& list = *menu.addMenu(title);
        for (const auto& each : *panels) {
            add_command(*this, list, {"show_" + each.name, each.title, each.keys, "", [this, each] {
                                          reveal(each.name);
                                          each.widget->setFocus();
                                      }});
        }
    }
    split_ = add(
        {"split", "&Keep the kernel in view", "Ctrl+\\", "Show the other pages beside the kernel", [] {}});
    widen_ = add(
        {"widen", "&Widen the page", "F11", "Hide the panels around the page, or bring them back", [] {}});
    split_->setIconText("Split");
    widen_->setIconText("Widen");
    connect(split_, &QAction::toggled, this, &MainWindow::keep_kernel_in_view);
    connect(widen_, &QAction::toggled, docks_, &Docks::put_away);
    for (auto* action : {split_, widen_}) action->setCheckable(true);
    connect(tabs_, &QTabWidget::tabBarDoubleClicked, widen_, &QAction::toggle);
    add({"reset_layout", "&Reset the layout", "", "Put every panel back where it began",
         [this] { arrange(docks_->purpose()); }});
    return layouts_ + QList{split_, widen_};
}

void MainWindow::closeEvent(QCloseEvent* event) {
    Preferences preferences;
    preferences.setValue("geometry", saveGeometry());
    preferences.setValue("split", split_->isChecked());
    docks_->save();
    QMainWindow::closeEvent(event);
}

}  // namespace evokernel::ui
