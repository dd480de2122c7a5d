#pragma once

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QEvent>
#include <QHeaderView>
#include <QLabel>
#include <QPlainTextEdit>
#include <QSplitter>
#include <QTableView>
#include <QToolButton>

#include <functional>
#include <optional>

#include "ui/widgets/text.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {

using Act = std::function<void()>;

/// A wrapping, selectable label that never reads its text as markup.
QLabel* make_label(const QString& name, const QString& text = {});
/// One with a margin, to stand above or below a view.
QLabel* make_remark(const QString& name, const QString& text = {});
/// Gives a label one of the theme's colours, and keeps it so when the theme changes.
void set_colour(QLabel& label, Role role);

/// A flat table of whole rows, which Ctrl+C copies. `widths` are as for set_column_widths.
QTableView* make_table(const QString& name, QAbstractItemModel* model, const std::vector<int>& widths = {});
void make_copyable(QAbstractItemView& view);

/// In characters. The column with a width of zero takes the rest.
void set_column_widths(QHeaderView& header, const std::vector<int>& characters);

QComboBox* make_choice(const QString& name, const QStringList& choices, const QString& current = {});
QPlainTextEdit* make_text_box(const QString& name, const QString& placeholder = {});

/// An action of `owner`, which also works by its keys while the focus is in `owner`.
QAction* make_action(QWidget& owner, const QString& name, const QString& text, const QString& keys,
                     const QString& meaning, const Act& act);
QToolButton* make_button(QAction* action);

/// One that stays down. `act` is told which way it went.
QAction* make_toggle(QWidget& owner, const QString& name, const QString& text, const QString& meaning,
                     const std::function<void(bool)>& act);

/// A button that drops a menu of `actions`.
QToolButton* make_menu_button(const QString& text, const QList<QAction*>& actions);

/// Calls `act` with a table's row when it is clicked, or Return is pressed on it.
void on_opened(QTableView& table, const std::function<void(int)>& act);

/// The reason that `allow_unless` was given, while the control is disabled.
QString obstacle_to(const QObject& control);

/// Enables an action or a widget, or disables it and has its tool tip say why.
void allow_unless(QObject& control, const std::optional<QString>& obstacle);
inline std::optional<QString> because(bool holds, const QString& obstacle) {
    return holds ? std::optional(obstacle) : std::nullopt;
}

/// The first of some obstacles that holds.
inline std::optional<QString> first_of(std::initializer_list<std::optional<QString>> obstacles) {
    for (const auto& obstacle : obstacles) {
        if (obstacle) return obstacle;
    }
    return std::nullopt;
}

/// A null widget stands for a stretch.
QWidget* make_row(const std::vector<QWidget*>& widgets, int margin = 4);

/// Stacks `widgets` in `parent`, and gives the spare height to `stretched`.
void stack(QWidget& parent, const std::vector<QWidget*>& widgets, QWidget* stretched);

QSplitter* make_splitter(Qt::Orientation orientation, QWidget* first, QWidget* second,
                         const QList<int>& sizes);
QWidget* make_scrolling(QWidget* sheet);

/// Gives a function that has `act` called once it has itself gone uncalled for so long.
Act debounce(QObject& owner, int milliseconds, const Act& act);

/// Calls `act` on each event of a type that reaches `target`. The event goes no further if it returns true.
void intercept(QObject& target, QEvent::Type type, std::function<bool(QEvent&)> act);

/// The same, for an `act` that needs nothing of the event and lets it go on.
void observe(QObject& target, const std::vector<QEvent::Type>& types, const Act& act);

/// Gives `widget` a tool tip, in plain text, that depends on where the mouse is.
void set_tool_tips(QWidget& widget, const std::function<QString(QPoint)>& tip_at);

/// Calls `paint` now and after each change of theme.
void follow_theme(QWidget& widget, const Act& paint);

/// Tells a widget that its dock has come forward, of which Qt tells it nothing.
constexpr auto kUncovered = QEvent::User;

/// Gives a function that marks `widget` as stale. It is then refreshed in an event of its own, once however
/// often it was marked, and only when it can be seen.
Act refresh_lazily(QWidget& widget, Act refresh);

}  // namespace evokernel::ui
