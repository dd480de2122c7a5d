#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTreeView>

#include "ui/models/attempts_model.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr int kMostUnfolded = 4;

/// A task's row spans the columns. It has its name and result, a line on how it stands, and its progress.
class RowDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const int line = option.fontMetrics.height();
        return {line, index.parent().isValid() ? line + 4 : 2 * line + 10};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        if (index.parent().isValid()) return QStyledItemDelegate::paint(painter, option, index);
        painter->save();
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, option.palette.highlight());
        const auto result = index.siblingAtColumn(AttemptsModel::Result).data().toString();
        const auto standing = index.data(AttemptsModel::kStandingRole).toString();
        QRect line = option.rect.adjusted(3, 3, -3, 0);
        line.setHeight(option.fontMetrics.height());
        painter->setPen(colours().text);
        painter->drawText(line, Qt::AlignRight, result);
        painter->setFont(bold_font());
        painter->drawText(line, Qt::TextSingleLine,
                          painter->fontMetrics().elidedText(
                              index.data().toString(), Qt::ElideMiddle,
                              line.width() - option.fontMetrics.horizontalAdvance(result) - 6));
        line.translate(0, line.height());
        painter->setFont(option.font);
        painter->setPen(standing.contains("cannot be drafted") ? colours().bad : colours().muted);
        painter->drawText(line, Qt::TextSingleLine,
                          option.fontMetrics.elidedText(standing, Qt::ElideRight, line.width()));
        QRectF bar(line.left(), line.bottom() + 3, line.width(), 2);
        painter->fillRect(bar, colours().tint(colours().text, 0.1));
        bar.setWidth(bar.width() * std::min(index.data(AttemptsModel::kProgressRole).toDouble(), 1.0));
        painter->fillRect(bar, colours().accent);
        painter->restore();
    }
};

class AttemptsView : public QTreeView {
public:
    explicit AttemptsView(Session& session) : session_(session), model_(new AttemptsModel(session, this)) {
        setObjectName("attempts");
        setAccessibleName("Tasks and attempts");
        setModel(model_);
        setItemDelegate(new RowDelegate(this));
        setFrameShape(QFrame::NoFrame);
        setVerticalScrollMode(ScrollPerPixel);
        setAllColumnsShowFocus(true);
        setIndentation(fontMetrics().height() * 3 / 4);
        set_column_widths(*header(), {0, 10});
        make_copyable(*this);

        session.on<Selected>(this, [this] { show_selection(); });
        session.on<TaskChanged>(this, [this](const auto& changed) { hide_if_archived(changed.problem); });
        archived_ = make_toggle(*this, "show_archived", "Show archived tasks", "", [this](bool) {
            for (int problem = 0; problem < model_->rowCount(); ++problem) hide_if_archived(problem);
        });
    }

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override {
        QTreeView::currentChanged(current, previous);
        if (!is_showing_ && current.isValid()) session_.selection.go_to(AttemptsModel::place_of(current));
    }

    void rowsInserted(const QModelIndex& parent, int first, int last) override {
        QTreeView::rowsInserted(parent, first, last);
        for (int problem = first; problem <= last && !parent.isValid(); ++problem) {
            setFirstColumnSpanned(problem, {}, true);
            hide_if_archived(problem);
            if (model_->rowCount() <= kMostUnfolded) expand(model_->index_of({problem}));
        }
    }

private:
    void hide_if_archived(int problem) {
        const bool hides =
            session_.wishes(session_.problems()[problem].problem.id).is_archived && !archived_->isChecked();
        if (problem < model_->rowCount() && hides != isRowHidden(problem, {}))
            setRowHidden(problem, {}, hides);
    }

    void show_selection() {
        const QScopedValueRollback showing(is_showing_, true);
        model_->catch_up();
        const auto index = model_->index_of(session_.selection.place());
        if (currentIndex().siblingAtColumn(0) != index) setCurrentIndex(index);
        scrollTo(index);
    }

    Session& session_;
    AttemptsModel* model_;
    QAction* archived_ = nullptr;
    bool is_showing_ = false;
};

}  // namespace

QWidget* make_attempts_panel(Session& session) { return new AttemptsView(session); }

}  // namespace evokernel::ui
