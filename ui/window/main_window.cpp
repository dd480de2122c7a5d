#include "ui/window/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QDockWidget>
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

/// A saved layout of another version has other docks.
constexpr int kLayoutVersion = 2;
constexpr int kWideWindow = 1700;

}  // namespace

MainWindow::MainWindow(Session& session, const OpenWorkspace& open_workspace)
    : session_(session), editor_(new Editor(session)), pages_(new QTabWidget) {
    setWindowTitle("EvoKernel Workbench");
    accept_dropped_tasks(session, *this);
    add_pages();
    add_docks();
    add_menus(*this, session, open_workspace);
    menuBar()->setCornerWidget(make_context(session, menuBar()->sizeHint().height()));
    setStatusBar(make_status_bar(session));

    const Preferences preferences;
    if (!restoreGeometry(preferences.value("geometry").toByteArray()))
        resize(screen()->availableSize().boundedTo({1920, 1080}).expandedTo({1366, 700}));
    arrange_docks();
    editor_->setFocus();
    restoreState(preferences.value("layout").toByteArray(), kLayoutVersion);
    session.on<PanelWanted>(this, [this](const auto& wanted) { reveal(wanted.name); });
    session.on<events::Opened>(
        this, [this] { setWindowTitle(qt(session_.workspace().string()) + " – EvoKernel Workbench"); });
}

void MainWindow::add_pages() {
    auto* kernel = new QStackedWidget;
    kernel->addWidget(editor_);
    kernel->addWidget(make_welcome_page(session_));
    session_.on<events::Opened, events::ProblemAdded>(kernel, [this, kernel] {
        kernel->setCurrentIndex(session_.problems().empty() ? 1 : 0);
        kernel->setFocusProxy(kernel->currentWidget());
    });
    panels_ = {{"editor", "Kernel", "Ctrl+1", kernel},
               {"diff", "Diff", "Ctrl+2", make_diff_page(session_)},
               {"prompt", "Prompt", "Ctrl+3", make_prompt_page(session_)},
               {"memory", "Memory", "Ctrl+4", make_memory_page(session_)},
               {"report", "Report", "Ctrl+5", make_report_page(session_)}};
    pages_->setDocumentMode(true);
    for (const auto& page : panels_) pages_->addTab(page.widget, page.title);
    session_.on<events::Prompted, events::CallEnded, events::StateChanged>(this,
                                                                           [this] { mark_waiting_prompt(); });
    setCentralWidget(new QWidget);
    stack(*centralWidget(), {make_banner(session_), pages_}, pages_);
}

/// A prompt that waits comes forward, unless it would take the keys that are meant for the editor.
void MainWindow::mark_waiting_prompt() {
    const int tab = pages_->indexOf(panel("prompt"));
    const bool was_waiting = pages_->tabText(tab) != "Prompt";
    const bool is_waiting = session_.waits_for_user();
    pages_->setTabText(tab, is_waiting ? "● Prompt" : "Prompt");
    if (is_waiting && !was_waiting && !editor_->is_being_edited()) pages_->setCurrentIndex(tab);
}

void MainWindow::add_docks() {
    const std::vector<Panel> docked{
        {"attempts", "Tasks and attempts", "Alt+1", make_attempts_panel(session_)},
        {"steering", "Steer the next attempt", "Alt+2", make_steering_panel(session_)},
        {"verdict", "Verdict", "Alt+3", make_verdict_panel(session_)},
        {"why", "Why these items?", "Alt+4", make_retrieval_panel(session_)},
        {"item", "Item", "Alt+5", make_item_panel(session_)},
        {"curve", "Latency", "Alt+6", make_curve_panel(session_)},
        {"lineage", "Lineage", "Alt+7", make_lineage_panel(session_)},
        {"profile", "Profile", "Alt+8", make_profile_panel(session_)},
        {"mismatch", "Mismatch", "Alt+9", make_mismatch_panel(session_)},
        {"transfer", "Transfer", "", make_transfer_panel(session_)},
        {"log", "Log", "Alt+0", make_log_panel(session_)}};
    const auto tidy = debounce(*this, 0, [this] { tidy_dock_titles(); });
    for (const auto& each : docked) {
        auto* holder = new QDockWidget(each.title, this);
        holder->setObjectName(each.name + "_dock");
        holder->setWidget(each.widget);
        holder->setFocusProxy(each.widget);
        connect(holder, &QDockWidget::dockLocationChanged, this, tidy);
        connect(holder, &QDockWidget::topLevelChanged, this, tidy);
        connect(holder, &QDockWidget::visibilityChanged, this, tidy);
        connect(holder, &QDockWidget::visibilityChanged, each.widget,
                [widget = each.widget] { QApplication::postEvent(widget, new QEvent(kUncovered)); });
        panels_.push_back({each.name, each.title, each.keys, holder});
    }
    setDockOptions(AllowTabbedDocks | AllowNestedDocks | GroupedDragging);
    setDocumentMode(true);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
}

void MainWindow::arrange_docks() {
    const auto dock = [this](const QString& name) { return static_cast<QDockWidget*>(panel(name)); };
    const auto place = [&](Qt::DockWidgetArea area, const QStringList& names) {
        for (const auto& name : names) {
            dock(name)->setFloating(false);
            addDockWidget(area, dock(name));
            dock(name)->show();
            if (name != names.front()) tabifyDockWidget(dock(names.front()), dock(name));
        }
        dock(names.front())->raise();
    };
    const bool is_wide = width() >= kWideWindow;
    QStringList below{"curve", "lineage", "profile", "mismatch", "transfer"};
    if (!is_wide) below.append("log");
    place(Qt::LeftDockWidgetArea, {"attempts"});
    place(Qt::LeftDockWidgetArea, {"steering"});
    place(Qt::RightDockWidgetArea, {"verdict"});
    place(Qt::RightDockWidgetArea, {"why", "item"});
    place(Qt::BottomDockWidgetArea, below);
    if (is_wide) place(Qt::BottomDockWidgetArea, {"log"});
    resizeDocks({dock("attempts"), dock("verdict")},
                {width() * (is_wide ? 21 : 23) / 100, width() * (is_wide ? 28 : 31) / 100}, Qt::Horizontal);
    resizeDocks({dock("verdict"), dock("why")}, {height() * 29 / 100, height() * 60 / 100}, Qt::Vertical);
    resizeDocks({dock("curve")}, {height() * 28 / 100}, Qt::Vertical);
    if (is_wide)
        resizeDocks({dock("curve"), dock("log")}, {width() * 33 / 100, width() * 17 / 100}, Qt::Horizontal);
}

/// A dock that has a tab needs no title bar as well.
void MainWindow::tidy_dock_titles() {
    for (auto* each : findChildren<QDockWidget*>()) {
        const bool has_tab = !each->isFloating() &&
                             std::ranges::any_of(tabifiedDockWidgets(each),
                                                 [](const QDockWidget* other) { return !other->isHidden(); });
        auto* bar = each->titleBarWidget();
        if (has_tab == (bar != nullptr)) continue;
        each->setTitleBarWidget(has_tab ? new QWidget : nullptr);
        delete bar;
    }
}

void MainWindow::widen_page(bool widens) {
    if (!widens) {
        restoreState(narrow_layout_, kLayoutVersion);
        return;
    }
    narrow_layout_ = saveState(kLayoutVersion);
    for (auto* each : findChildren<QDockWidget*>()) each->hide();
}

void MainWindow::reveal(const QString& name) {
    auto* widget = panel(name);
    if (pages_->indexOf(widget) >= 0) return pages_->setCurrentWidget(widget);
    if (widen_->isChecked() && name == "item") return;  // which follows each row of the memory
    widen_->setChecked(false);
    widget->show();
    widget->raise();
}

void MainWindow::add_layout_commands(QMenu& menu) {
    const auto add = [&](const Command& command) { return add_command(*this, menu, command); };
    for (const auto& each : panels_) {
        add({"show_" + each.name, each.title, each.keys, "", [this, each] {
                 reveal(each.name);
                 each.widget->setFocus();
             }});
    }
    menu.addSeparator();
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

void MainWindow::closeEvent(QCloseEvent* event) {
    Preferences preferences;
    preferences.setValue("geometry", saveGeometry());
    preferences.setValue("layout", widen_->isChecked() ? narrow_layout_ : saveState(kLayoutVersion));
    QMainWindow::closeEvent(event);
}

}  // namespace evokernel::ui
