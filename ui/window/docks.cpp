#include "ui/window/docks.h"

#include <QApplication>
#include <QDockWidget>
#include <QTabBar>

#include "ui/models/findings.h"
#include "ui/panels/panels.h"
#include "ui/preferences.h"

namespace evokernel::ui {
namespace {

/// A saved layout of another version has other docks.
constexpr int kLayoutVersion = 3;
constexpr int kWideWindow = 1700;

/// Docks that share a place as tabs. Its size is in hundredths of the window's; 0 leaves it to the others.
struct Group {
    Qt::DockWidgetArea area;
    QStringList shown;
    QStringList others;  ///< which open there when they are asked for
    int width = 0;
    int height = 0;
};

std::vector<Group> groups_for(Purpose purpose, bool is_wide) {
    constexpr auto kLeft = Qt::LeftDockWidgetArea;
    constexpr auto kRight = Qt::RightDockWidgetArea;
    constexpr auto kBottom = Qt::BottomDockWidgetArea;
    const Group tasks{kLeft, {"attempts"}, {}, is_wide ? 19 : 22};
    const int side = is_wide ? 26 : 29;
    switch (purpose) {
        case Purpose::Steer:
            return {tasks,
                    {kLeft, {"steering"}},
                    {kRight, {"verdict", "next"}, {"why", "item"}, side, 38},
                    {kRight, {"schedule"}, {"debugger"}, side, 50},
                    {kBottom,
                     {"parts", "curve", "findings", "output", "mismatch", "lineage", "log"},
                     {"transfer"},
                     0,
                     is_wide ? 20 : 25}};
        case Purpose::Explain:
            return {tasks,
                    {kLeft, {}, {"steering"}},
                    {kRight, {"why", "item", "next", "verdict"}, {"schedule", "debugger"}, side + 5},
                    {kBottom,
                     {"curve", "lineage", "transfer"},
                     {"parts", "findings", "output", "mismatch", "log"},
                     0,
                     is_wide ? 20 : 25}};
        default:
            return {{kLeft, {"attempts"}, {}, is_wide ? 16 : 18},
                    {kLeft, {}, {"steering"}},
                    {kRight, {"debugger", "verdict"}, {"schedule", "why", "item", "next"}, side + 4},
                    {kBottom,
                     {"findings", "output", "mismatch", "parts"},
                     {"curve", "lineage", "transfer", "log"},
                     0,
                     is_wide ? 20 : 25}};
    }
}

}  // namespace

Docks::Docks(QMainWindow& window, Session& session) : QObject(&window), window_(window), session_(session) {
    const auto& selection = session.selection;
    const auto has_task = [&] { return selection.problem() != nullptr; };
    const auto has_attempts = [&] {
        return selection.problem() != nullptr && !selection.problem()->attempts.empty();
    };
    const auto has_schedule = [&] {
        return selection.attempt() != nullptr && selection.attempt()->candidate.schedule;
    };
    const auto verdict_has = [&](const std::function<bool(const Verdict&)>& holds) {
        return [&, holds] { return session.work.shown() != nullptr && holds(session.work.shown()->verdict); };
    };
    add({"attempts", "Tasks and attempts", "Alt+1", make_attempts_panel(session)},
        [&] { return !session.problems().empty(); });
    add({"steering", "Steer the run", "Alt+2", make_steering_panel(session)}, has_task);
    add({"verdict", "Verdict", "Alt+3", make_verdict_panel(session)}, has_task);
    add({"why", "Why these items?", "Alt+4", make_retrieval_panel(session)},
        [&] { return selection.attempt() != nullptr; });
    add({"item", "Item", "Alt+5", make_item_panel(session)}, [&] { return !selection.item().empty(); });
    add({"curve", "Latency", "Alt+6", make_curve_panel(session)}, has_attempts);
    add({"lineage", "Lineage", "Alt+7", make_lineage_panel(session)}, has_attempts);
    add({"mismatch", "Mismatch", "Alt+9", make_mismatch_panel(session)},
        verdict_has([](const Verdict& verdict) { return verdict.mismatch.has_value(); }));
    add({"log", "Log", "Alt+0", make_log_panel(session)}, has_attempts);
    add({"parts", "Parts", "Alt+P", make_parts_panel(session)}, has_schedule);
    add({"schedule", "Schedule", "Alt+S", make_schedule_panel(session)}, has_schedule);
    add({"next", "Next attempt", "Alt+N", make_forecast_panel(session)}, has_task);
    add({"findings", "Findings", "Alt+I", make_findings_panel(session)},
        verdict_has([](const Verdict& verdict) { return !findings_in(verdict).empty(); }));
    add({"output", "Output", "Alt+O", make_output_panel(session)},
        verdict_has([](const Verdict& verdict) { return !verdict.printed.empty(); }));
    add({"debugger", "Debugger", "Alt+B", make_debugger_panel(session)},
        [&] { return session.debugging.is_active(); });
    add({"transfer", "Transfer", "", make_transfer_panel(session)},
        [&] { return session.problems().size() > 1; });

    window.setDockOptions(QMainWindow::AllowTabbedDocks | QMainWindow::AllowNestedDocks |
                          QMainWindow::GroupedDragging);
    window.setDocumentMode(true);
    window.setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    window.setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    window.setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    session.on<VerdictShown>(this, [this] { revealed_.clear(); });
    session.on<DebuggingChanged>(this, [this] { revealed_.erase("debugger"); });
    session.on<VerdictShown, ItemSelected, DebuggingChanged, events::ProblemAdded, events::AttemptRecorded>(
        this, show_soon_);
    session.on<EditVerified, events::EditTried>(this, debounce(*this, 0, [this] { follow_own_verdict(); }));
}

void Docks::add(const Panel& panel, Predicate has_content) {
    auto* holder = new QDockWidget(panel.title, &window_);
    holder->setObjectName(panel.name + "_dock");
    holder->setWidget(panel.widget);
    holder->setFocusProxy(panel.widget);
    connect(holder, &QDockWidget::dockLocationChanged, this, tidy_soon_);
    connect(holder, &QDockWidget::topLevelChanged, this, tidy_soon_);
    connect(holder, &QDockWidget::visibilityChanged, this, tidy_soon_);
    connect(holder, &QDockWidget::visibilityChanged, panel.widget,
            [widget = panel.widget] { QApplication::postEvent(widget, new QEvent(kUncovered)); });
    observe(*holder, {QEvent::Close}, [this, name = panel.name] { wanted_.erase(name); });
    panels_.push_back({panel.name, panel.title, panel.keys, holder});
    has_content_[panel.name] = std::move(has_content);
}

QDockWidget* Docks::dock(const QString& name) const {
    return static_cast<QDockWidget*>(std::ranges::find(panels_, name, &Panel::name)->widget);
}

void Docks::arrange(Purpose purpose) {
    purpose_ = purpose;
    wanted_.clear();
    revealed_.clear();
    unsized_.clear();
    left_.clear();
    for (const auto& panel : panels_) {
        dock(panel.name)->setFloating(false);
        window_.removeDockWidget(dock(panel.name));
    }
    const auto groups = groups_for(purpose, window_.width() >= kWideWindow);
    for (const auto& group : groups) {
        const auto names = group.shown + group.others;
        for (const auto& name : names) {
            if (name == names.front())
                window_.addDockWidget(group.area, dock(name));
            else
                window_.tabifyDockWidget(dock(names.front()), dock(name));
        }
        wanted_.insert(group.shown.begin(), group.shown.end());
        unsized_.insert(names.front());
    }
    show_wanted();
}

Docks::AsLeft Docks::as_it_is(const QDockWidget& one) const {
    // A dock behind another's tab has been moved out of the window.
    const auto is_in_front = [this](const QWidget& each) {
        return each.isVisible() && window_.rect().intersects(each.geometry());
    };
    AsLeft state{is_in_front(one), one.width()};
    for (const auto& panel : panels_) {
        if (!state.was_in_front || !is_in_front(*panel.widget) || panel.widget->x() != one.x()) continue;
        state.column.append(dock(panel.name));
        // Qt counts a row of tabs into the size that it is given.
        const bool has_tabs = dock(panel.name)->titleBarWidget() != nullptr;
        state.heights.append(panel.widget->height() +
                             (has_tabs ? window_.findChild<QTabBar*>()->sizeHint().height() : 0));
    }
    return state;
}

/// Qt forgets the size of a place that is empty, and which of its tabs was in front.
void Docks::show_wanted() {
    if (put_away_) return;
    QList<QDockWidget*> returning;
    std::vector<QDockWidget*> leaving;
    for (const auto& panel : panels_) {
        const bool shows =
            wanted_.contains(panel.name) && (revealed_.contains(panel.name) || has_content_.at(panel.name)());
        if (shows == panel.widget->isHidden())
            shows ? returning.append(dock(panel.name)) : leaving.push_back(dock(panel.name));
    }
    const auto tabs_beside = [this](QDockWidget* each) {
        auto others = window_.tabifiedDockWidgets(each);
        others.removeIf([](const QDockWidget* other) { return other->isHidden(); });
        return others;
    };
    for (auto* each : leaving) {
        if (each->isVisible()) left_[each] = as_it_is(*each);
    }
    for (auto* each : leaving) each->hide();
    for (auto* each : leaving) {
        if (const auto others = tabs_beside(each); left_[each].was_in_front && !others.isEmpty())
            others.front()->raise();
    }
    for (auto* each : returning) {
        const auto as_left = std::exchange(left_[each], {});
        const bool was_empty = tabs_beside(each).isEmpty();
        each->show();
        if (as_left.was_in_front) each->raise();
        if (!was_empty || as_left.column.isEmpty()) continue;
        window_.resizeDocks({each}, {as_left.width}, Qt::Horizontal);
        window_.resizeDocks(as_left.column, as_left.heights, Qt::Vertical);
    }
    fit_sizes();
}

/// Each place gets its size when it first has something to show.
void Docks::fit_sizes() {
    const auto groups = groups_for(purpose_, window_.width() >= kWideWindow);
    const auto first_shown = [this](const Group& group) -> QDockWidget* {
        for (const auto& name : group.shown + group.others) {
            if (!dock(name)->isHidden()) return dock(name);
        }
        return nullptr;
    };
    bool has_new = false;
    for (const auto& group : groups) {
        if (first_shown(group) == nullptr || unsized_.erase((group.shown + group.others).front()) == 0)
            continue;
        first_shown(group)->raise();
        has_new = true;
    }
    for (const auto& group : groups) {
        auto* shown = first_shown(group);
        if (!has_new || shown == nullptr) continue;
        if (group.width > 0)
            window_.resizeDocks({shown}, {window_.width() * group.width / 100}, Qt::Horizontal);
        if (group.height > 0)
            window_.resizeDocks({shown}, {window_.height() * group.height / 100}, Qt::Vertical);
    }
}

void Docks::reveal(const QString& name) {
    wanted_.insert(name);
    revealed_.insert(name);
    show_wanted();
    dock(name)->raise();
}

/// What a person's own edit printed, or what is wrong with it, comes forward.
void Docks::follow_own_verdict() {
    if (put_away_) return;
    if (!session_.debugging.is_active()) reveal("verdict");
    const auto* attempt = session_.work.shown();
    const bool has_failed = attempt != nullptr && !attempt->verdict.feasible();
    for (const QString name : {"output", "findings", "mismatch"}) {
        if (has_content_.at(name)() && (name == "output" || has_failed)) return reveal(name);
    }
}

void Docks::put_away(bool are_away) {
    if (!are_away) {
        if (put_away_) window_.restoreState(*std::exchange(put_away_, std::nullopt), kLayoutVersion);
        return show_wanted();
    }
    put_away_ = window_.saveState(kLayoutVersion);
    for (const auto& panel : panels_) panel.widget->hide();
}

/// A dock that has a tab needs no title bar as well.
void Docks::tidy_titles() {
    for (const auto& panel : panels_) {
        auto* each = dock(panel.name);
        const bool has_tab = !each->isFloating() &&
                             std::ranges::any_of(window_.tabifiedDockWidgets(each),
                                                 [](const QDockWidget* other) { return !other->isHidden(); });
        auto* bar = each->titleBarWidget();
        if (has_tab == (bar != nullptr)) continue;
        each->setTitleBarWidget(has_tab ? new QWidget : nullptr);
        delete bar;
    }
}

void Docks::save() const {
    Preferences preferences;
    preferences.setValue("layout", put_away_.value_or(window_.saveState(kLayoutVersion)));
    preferences.setValue("purpose", qt(name_of(purpose_)));
    preferences.setValue("panels", QStringList(wanted_.begin(), wanted_.end()));
    QStringList unsized(unsized_.begin(), unsized_.end());
    for (const auto& group : groups_for(purpose_, false)) {
        const auto is_hidden = [this](const QString& name) { return dock(name)->isHidden(); };
        if (!put_away_ && !group.shown.isEmpty() && std::ranges::all_of(group.shown, is_hidden))
            unsized.append(group.shown.front());
    }
    preferences.setValue("unsized", unsized);
}

bool Docks::restore() {
    const Preferences preferences;
    const auto purpose = qt(names_of<Purpose>()).indexOf(preferences.value("purpose").toString());
    if (purpose < 0) return false;
    arrange(static_cast<Purpose>(purpose));
    if (!window_.restoreState(preferences.value("layout").toByteArray(), kLayoutVersion)) return false;
    for (const auto& [key, names] : {std::pair{"panels", &wanted_}, std::pair{"unsized", &unsized_}}) {
        const auto listed = preferences.value(key).toStringList();
        *names = {listed.begin(), listed.end()};
    }
    // Hiding them while the workspace opens would lose their sizes.
    session_.on<events::Opened, events::Failure>(this, [this] {
        if (session_.problems().empty()) show_soon_();
    });
    return true;
}

}  // namespace evokernel::ui
