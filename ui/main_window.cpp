#include "ui/main_window.h"

#include <QApplication>
#include <QCloseEvent>
#include <QDockWidget>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>
#include <QStatusBar>
#include <QTabWidget>
#include <QTimer>
#include <QToolBar>
#include <QToolButton>

#include "core/service/explanation.h"
#include "ui/dialogs/dialogs.h"
#include "ui/editor/editor.h"
#include "ui/panels/panels.h"
#include "ui/parts/text.h"
#include "ui/parts/theme.h"
#include "ui/preferences.h"

namespace evokernel::ui {
namespace {

constexpr int kContextWidth = 800;

using events::RunState;

/// A saved layout of another version has other docks.
constexpr int kLayoutVersion = 2;
constexpr int kWideWindow = 1700;

Offered offered_in(const QMimeData& data) {
    Offered offered;
    for (const auto& url : data.urls()) {
        if (url.isLocalFile()) offered.paths.append(url.toLocalFile());
    }
    if (offered.paths.isEmpty() && data.text().contains("class Model")) offered.source = data.text();
    return offered;
}

bool waits_for_user(const Session& session) {
    return std::ranges::any_of(session.calls(),
                               [](const Call& call) { return call.is_held || call.awaits_person; });
}

QString describe_state(const Session& session) {
    if (waits_for_user(session)) return "● Waiting for you, in Prompt";
    if (session.is_open() && session.obstacle_to_writing()) return "■ Read-only";
    switch (session.state()) {
        case RunState::Running: return "▶ Running";
        case RunState::Pausing: return "▷ Finishing the attempt in hand";
        case RunState::Paused: return "❚❚ Paused";
        default: return "■ Idle";
    }
}

}  // namespace

MainWindow::MainWindow(Session& session, OpenWorkspace open_workspace)
    : session_(session),
      open_workspace_(std::move(open_workspace)),
      editor_(new Editor(session)),
      pages_(new QTabWidget) {
    setWindowTitle("EvoKernel Workbench");
    setAcceptDrops(true);
    add_pages();
    add_docks();
    auto& tools = *addToolBar("Toolbar");
    tools.setObjectName("toolbar");
    tools.setMovable(false);
    add_file_menu(tools);
    add_edit_menu();
    add_run_menu(tools);
    add_kernel_menu(tools);
    add_view_menu(tools);
    menuBar()->setCornerWidget(make_context());
    add_status();

    const Preferences preferences;
    if (!restoreGeometry(preferences.value("geometry").toByteArray()))
        resize(screen()->availableSize().boundedTo({1920, 1080}).expandedTo({1366, 700}));
    arrange_docks();
    editor_->setFocus();
    restoreState(preferences.value("layout").toByteArray(), kLayoutVersion);
    connect(&session, &Session::panel_wanted, this, &MainWindow::reveal);
    connect(&session, &Session::opened, this,
            [this] { setWindowTitle(qt(session_.workspace().string()) + " – EvoKernel Workbench"); });
}

void MainWindow::add_pages() {
    auto* kernel = new QStackedWidget;
    kernel->addWidget(editor_);
    kernel->addWidget(make_welcome_page(session_));
    const auto choose = [this, kernel] {
        kernel->setCurrentIndex(session_.is_open() && session_.problems().empty() ? 1 : 0);
        kernel->setFocusProxy(kernel->currentWidget());
    };
    connect(&session_, &Session::opened, kernel, choose);
    connect(&session_, &Session::problem_added, kernel, choose);
    panels_ = {{"editor", "Kernel", "Ctrl+1", kernel},
               {"diff", "Diff", "Ctrl+2", make_diff_page(session_, *editor_)},
               {"prompt", "Prompt", "Ctrl+3", make_prompt_page(session_)},
               {"memory", "Memory", "Ctrl+4", make_memory_page(session_)},
               {"report", "Report", "Ctrl+5", make_report_page(session_)}};
    pages_->setDocumentMode(true);
    for (const auto& page : panels_) pages_->addTab(page.widget, page.title);
    connect(&session_, &Session::calls_changed, this, &MainWindow::attend_to_calls);
    setCentralWidget(new QWidget);
    stack(*centralWidget(), {make_banner(), pages_}, pages_);
}

/// A prompt that waits comes forward, unless it would take the keys that are meant for the editor.
void MainWindow::attend_to_calls() {
    const int tab = pages_->indexOf(std::ranges::find(panels_, "prompt", &Panel::name)->widget);
    const bool was_waiting = pages_->tabText(tab) != "Prompt";
    const bool is_waiting = waits_for_user(session_);
    pages_->setTabText(tab, is_waiting ? "● Prompt" : "Prompt");
    if (is_waiting && !was_waiting && !editor_->is_being_edited()) pages_->setCurrentIndex(tab);
}

/// Names the selection and its sizes, whichever panels are showing.
QWidget* MainWindow::make_context() {
    auto* context = make_label("context");
    context->setWordWrap(false);
    context->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    context->setIndent(6);
    context->setFixedSize(kContextWidth, menuBar()->sizeHint().height());
    const auto refresh = [=, this] {
        const auto* record = session_.selected_problem();
        if (record == nullptr) return;
        const int number = session_.selection().attempt + 1;
        const auto text =
            qformat("{}{}  ·  {}", record->problem.label(), number == 0 ? "" : fmt::format(" #{}", number),
                    record->problem.sizes.empty() ? "sizes as written" : record->problem.describe_sizes());
        context->setText(context->fontMetrics().elidedText(text, Qt::ElideRight, context->width() - 12));
        context->setToolTip(tool_tip(text));
    };
    connect(&session_, &Session::selection_changed, context, refresh);
    return context;
}

/// Shows the latest failure or result until it is dismissed.
QWidget* MainWindow::make_banner() {
    auto* message = make_label("banner");
    message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* dismiss = new QToolButton;
    dismiss->setText("Dismiss");
    auto* banner = make_row({message, dismiss}, 6);
    static_cast<QBoxLayout*>(banner->layout())->setStretch(0, 1);
    banner->setAutoFillBackground(true);
    banner->hide();
    const auto show_message = [=](const QString& text, const QColor& colour) {
        QPalette palette;
        palette.setColor(QPalette::Window, colours().tint(colour));
        banner->setPalette(palette);
        const auto shown = text.section('\n', 0, 5).left(500);
        message->setText(shown.size() < text.trimmed().size() ? shown + "… The log has the rest." : shown);
        banner->show();
    };
    connect(dismiss, &QToolButton::clicked, banner, &QWidget::hide);
    connect(&session_, &Session::failed, banner,
            [=](const QString& text) { show_message("⚠ " + text, colours().bad); });
    connect(&session_, &Session::announced, banner,
            [=](const QString& text) { show_message("✓ " + text, colours().good); });
    follow_theme(*message, [banner] { banner->hide(); });
    return banner;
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
    auto* tidying = new QTimer(this);
    tidying->setSingleShot(true);
    tidying->callOnTimeout(this, &MainWindow::tidy_dock_titles);
    for (const auto& panel : docked) {
        auto* holder = new QDockWidget(panel.title, this);
        holder->setObjectName(panel.name + "_dock");
        holder->setWidget(panel.widget);
        holder->setFocusProxy(panel.widget);
        connect(holder, &QDockWidget::dockLocationChanged, tidying, qOverload<>(&QTimer::start));
        connect(holder, &QDockWidget::topLevelChanged, tidying, qOverload<>(&QTimer::start));
        connect(holder, &QDockWidget::visibilityChanged, tidying, qOverload<>(&QTimer::start));
        connect(holder, &QDockWidget::visibilityChanged, panel.widget,
                [widget = panel.widget] { QApplication::postEvent(widget, new QEvent(kUncovered)); });
        panels_.push_back({panel.name, panel.title, panel.keys, holder});
    }
    setDockOptions(AllowTabbedDocks | AllowNestedDocks | GroupedDragging);
    setDocumentMode(true);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
}

QDockWidget* MainWindow::dock(const QString& name) const { return findChild<QDockWidget*>(name + "_dock"); }

void MainWindow::arrange_docks() {
    const auto place = [this](Qt::DockWidgetArea area, const QStringList& names) {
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
    auto* widget = std::ranges::find(panels_, name, &Panel::name)->widget;
    if (pages_->indexOf(widget) >= 0) return pages_->setCurrentWidget(widget);
    if (widen_->isChecked() && name == "item") return;  // which follows each row of the memory
    widen_->setChecked(false);
    widget->show();
    widget->raise();
}

void MainWindow::add_status() {
    auto* activity = make_label("activity", "Opening the workspace…");
    auto* usage = make_label("usage");
    auto* state = make_label("state");
    for (auto* label : {activity, usage, state}) {
        label->setWordWrap(false);
        label->setContentsMargins(6, 0, 6, 0);
    }
    activity->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    statusBar()->addWidget(activity, 1);
    statusBar()->addPermanentWidget(usage);
    statusBar()->addPermanentWidget(state);
    connect(&session_, &Session::opened, activity, &QLabel::clear);
    connect(&session_, &Session::failed, activity, &QLabel::clear);
    const auto ending = std::make_shared<QString>();
    connect(&session_, &Session::search_ended, activity, [=](const QString& reason) { *ending = reason; });
    connect(&session_, &Session::activity_changed, activity, [=](const QString& text) {
        if (!text.isEmpty()) ending->clear();
        activity->setText(text.isEmpty() ? *ending : text + "…");
    });
    connect(&session_, &Session::calls_changed, usage,
            [=, this] { usage->setText(qt(describe_usage(session_.usage()))); });
    const auto show_state = [=, this] { state->setText(describe_state(session_)); };
    connect(&session_, &Session::calls_changed, state, show_state);
    on_any_change(show_state);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    Preferences preferences;
    preferences.setValue("geometry", saveGeometry());
    preferences.setValue("layout", widen_->isChecked() ? narrow_layout_ : saveState(kLayoutVersion));
    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const auto offered = offered_in(*event->mimeData());
    if (session_.is_open() && (!offered.paths.isEmpty() || !offered.source.isEmpty()))
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    open_add_task_dialog(session_, offered_in(*event->mimeData()), this);
}

}  // namespace evokernel::ui
