#include "ui/widgets/widgets.h"

#include <QApplication>
#include <QClipboard>
#include <QHelpEvent>
#include <QMenu>
#include <QScrollArea>
#include <QTimer>
#include <QToolTip>

#include <memory>

namespace evokernel::ui {
namespace {

constexpr auto kMeaning = "meaning";
constexpr auto kObstacle = "obstacle";

class Interceptor : public QObject {
public:
    Interceptor(QObject& target, QEvent::Type type, std::function<bool(QEvent&)> act)
        : QObject(&target), type_(type), act_(std::move(act)) {
        target.installEventFilter(this);
    }

    bool eventFilter(QObject*, QEvent* event) override { return event->type() == type_ && act_(*event); }

private:
    QEvent::Type type_;
    std::function<bool(QEvent&)> act_;
};

/// Cells apart by tabs. One that a spreadsheet would run as a formula is marked as text.
QString text_of_selection(const QAbstractItemView& view) {
    QStringList lines;
    for (const auto& row : view.selectionModel()->selectedRows()) {
        QStringList cells;
        for (int column = 0; column < view.model()->columnCount(row.parent()); ++column) {
            const auto cell = row.siblingAtColumn(column).data().toString().simplified();
            bool is_number = false;
            cell.toDouble(&is_number);
            cells.append(!is_number && !cell.isEmpty() && QString("=+-@").contains(cell.front()) ? "'" + cell
                                                                                                 : cell);
        }
        lines.append(cells.join('\t'));
    }
    return lines.join('\n');
}

}  // namespace

QLabel* make_label(const QString& name, const QString& text) {
    auto* label = new QLabel;
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

QLabel* make_remark(const QString& name, const QString& text) {
    auto* label = make_label(name, text);
    label->setMargin(4);
    return label;
}

void set_colour(QLabel& label, Role role) {
    const auto paint = [&label] {
        QPalette palette;
        palette.setColor(QPalette::WindowText, colours().*label.property("role").value<Role>());
        label.setPalette(palette);
    };
    const bool follows = label.property("role").isValid();
    label.setProperty("role", QVariant::fromValue(role));
    follows ? paint() : follow_theme(label, paint);
}

QTableView* make_table(const QString& name, QAbstractItemModel* model, const std::vector<int>& widths) {
    auto* view = new QTableView;
    view->setObjectName(name);
    view->setAccessibleName(name);
    model->setParent(view);
    view->setModel(model);
    view->setFrameShape(QFrame::NoFrame);
    view->setShowGrid(false);
    view->setWordWrap(false);
    view->setTabKeyNavigation(false);
    view->setAlternatingRowColors(true);
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view->verticalHeader()->hide();
    view->verticalHeader()->setMinimumSectionSize(1);
    view->verticalHeader()->setDefaultSectionSize(view->fontMetrics().height() + 6);
    view->horizontalHeader()->setHighlightSections(false);
    view->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    if (!widths.empty()) set_column_widths(*view->horizontalHeader(), widths);
    make_copyable(*view);
    return view;
}

void make_copyable(QAbstractItemView& view) {
    view.setContextMenuPolicy(Qt::ActionsContextMenu);
    make_action(view, view.objectName() + "_copy", "Copy", "Ctrl+C", "Copy the selected rows",
                [&view] { QApplication::clipboard()->setText(text_of_selection(view)); });
}

void set_column_widths(QHeaderView& header, const std::vector<int>& characters) {
    header.setStretchLastSection(false);
    header.setMinimumSectionSize(1);
    for (int column = 0; const int width : characters) {
        if (width == 0)
            header.setSectionResizeMode(column, QHeaderView::Stretch);
        else
            header.resizeSection(column, width * header.fontMetrics().horizontalAdvance('0'));
        ++column;
    }
}

QComboBox* make_choice(const QString& name, const QStringList& choices, const QString& current) {
    auto* box = new QComboBox;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->addItems(choices);
    box->setCurrentText(current);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(10);
    return box;
}

QPlainTextEdit* make_text_box(const QString& name, const QString& placeholder) {
    auto* box = new QPlainTextEdit;
    box->setObjectName(name);
    box->setAccessibleName(name);
    box->setPlaceholderText(placeholder);
    box->setFont(code_font());
    box->setTabChangesFocus(true);
    return box;
}

QAction* make_action(QWidget& owner, const QString& name, const QString& text, const QString& keys,
                     const QString& meaning, const Act& act) {
    auto* action = owner.addAction(text, QKeySequence(keys));
    action->setObjectName(name);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    action->setProperty(kMeaning, meaning);
    allow_unless(*action, std::nullopt);
    QObject::connect(action, &QAction::triggered, &owner, act);
    return action;
}

QToolButton* make_button(QAction* action) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    button->setFocusPolicy(Qt::TabFocus);
    return button;
}

QAction* make_toggle(QWidget& owner, const QString& name, const QString& text, const QString& meaning,
                     const std::function<void(bool)>& act) {
    auto* action = make_action(owner, name, text, "", meaning, [] {});
    action->setCheckable(true);
    QObject::connect(action, &QAction::triggered, &owner, act);
    return action;
}

QToolButton* make_menu_button(const QString& text, const QList<QAction*>& actions) {
    auto* button = new QToolButton;
    button->setText(text + " ");
    button->setPopupMode(QToolButton::InstantPopup);
    button->setMenu(new QMenu(button));
    button->menu()->addActions(actions);
    button->menu()->setToolTipsVisible(true);
    return button;
}

void on_opened(QTableView& table, const std::function<void(int)>& act) {
    for (const auto signal : {&QTableView::clicked, &QTableView::activated})
        QObject::connect(&table, signal, &table, [act](const QModelIndex& index) { act(index.row()); });
}

QString obstacle_to(const QObject& control) { return control.property(kObstacle).toString(); }

void allow_unless(QObject& control, const std::optional<QString>& obstacle) {
    if (!control.property(kMeaning).isValid()) control.setProperty(kMeaning, control.property("toolTip"));
    auto meaning = control.property(kMeaning).toString();
    if (const auto* action = qobject_cast<QAction*>(&control);
        action != nullptr && !action->shortcut().isEmpty())
        meaning += " (" + action->shortcut().toString(QKeySequence::NativeText) + ")";
    control.setProperty(kObstacle, obstacle.value_or(""));
    control.setProperty("enabled", !obstacle);
    control.setProperty("toolTip", tool_tip(obstacle.value_or(meaning)));
}

QWidget* make_row(const std::vector<QWidget*>& widgets, int margin) {
    auto* row = new QWidget;
    auto* layout = new QHBoxLayout(row);
    layout->setContentsMargins(margin, margin, margin, margin);
    layout->setSpacing(4);
    for (auto* widget : widgets) {
        if (widget == nullptr)
            layout->addStretch();
        else
            layout->addWidget(widget);
    }
    return row;
}

void stack(QWidget& parent, const std::vector<QWidget*>& widgets, QWidget* stretched) {
    auto* layout = new QVBoxLayout(&parent);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    for (auto* widget : widgets) layout->addWidget(widget, widget == stretched ? 1 : 0);
    parent.setFocusProxy(stretched);
}

QSplitter* make_splitter(Qt::Orientation orientation, QWidget* first, QWidget* second,
                         const QList<int>& sizes) {
    auto* splitter = new QSplitter(orientation);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setSizes(sizes);
    return splitter;
}

QWidget* make_scrolling(QWidget* sheet) {
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setWidgetResizable(true);
    area->setWidget(sheet);
    return area;
}

Act debounce(QObject& owner, int milliseconds, const Act& act) {
    auto* timer = new QTimer(&owner);
    timer->setSingleShot(true);
    timer->callOnTimeout(&owner, act);
    return [=] { timer->start(milliseconds); };
}

void intercept(QObject& target, QEvent::Type type, std::function<bool(QEvent&)> act) {
    new Interceptor(target, type, std::move(act));
}

void observe(QObject& target, const std::vector<QEvent::Type>& types, const Act& act) {
    for (const auto type : types)
        intercept(target, type, [act](QEvent&) {
            act();
            return false;
        });
}

void set_tool_tips(QWidget& widget, const std::function<QString(QPoint)>& tip_at) {
    intercept(widget, QEvent::ToolTip, [&widget, tip_at](QEvent& event) {
        const auto& help = static_cast<QHelpEvent&>(event);
        QToolTip::showText(help.globalPos(), tool_tip(tip_at(help.pos())), &widget);
        return true;
    });
}

void follow_theme(QWidget& widget, const Act& paint) {
    paint();
    observe(widget, {QEvent::PaletteChange}, [paint, painted = current_theme()]() mutable {
        if (std::exchange(painted, current_theme()) != current_theme()) paint();
    });
}

Act refresh_lazily(QWidget& widget, Act refresh) {
    const auto is_stale = std::make_shared<bool>();
    const auto refresh_soon = debounce(widget, 0, [&widget, is_stale, refresh = std::move(refresh)] {
        // A dock behind another's tab counts as visible, but has been moved out of the window.
        const auto& window = *widget.window();
        const bool can_be_seen =
            widget.isVisible() && window.rect().intersects({widget.mapTo(&window, QPoint()), widget.size()});
        if (can_be_seen && std::exchange(*is_stale, false)) refresh();
    });
    observe(widget, {QEvent::Show, QEvent::Paint, kUncovered}, [=] {
        if (*is_stale) refresh_soon();
    });

    Act mark = [=] {
        *is_stale = true;
        refresh_soon();
    };
    follow_theme(widget, mark);
    return mark;
}

}  // namespace evokernel::ui
