#include <QPainter>
#include <QScopedValueRollback>
#include <QStyledItemDelegate>
#include <QTreeView>

#include "ui/models/attempts_model.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr int kMostUnfolded = 4;

/// A task's row spans the columns, with its result at the right. It is the name that gives way.
class RowDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return QStyledItemDelegate::sizeHint(option, index).expandedTo({0, option.fontMetrics.height() + 4});
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        if (index.parent().isValid()) return QStyledItemDelegate::paint(painter, option, index);
        const auto result = index.siblingAtColumn(AttemptsModel::Latency).data().toString();
        auto name = option;
        name.rect.adjust(0, 0, -option.fontMetrics.horizontalAdvance(result) - 6, 0);
        name.textElideMode = Qt::ElideMiddle;
        QStyledItemDelegate::paint(painter, name, index);
        painter->setPen(option.palette.text().color());
        painter->drawText(option.rect.adjusted(0, 0, -3, 0), Qt::AlignRight | Qt::AlignVCenter, result);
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
        setUniformRowHeights(true);
        setAllColumnsShowFocus(true);
        setIndentation(fontMetrics().height() * 3 / 4);
        set_column_widths(*header(), {0, 2, 2, 2, 12});
        make_copyable(*this);

        session.on<Selected>(this, [this] { show_selection(); });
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
            if (model_->rowCount() <= kMostUnfolded) expand(model_->index_of({problem}));
        }
    }

private:
    void show_selection() {
        const QScopedValueRollback showing(is_showing_, true);
        model_->catch_up();
        const auto index = model_->index_of(session_.selection.place());
        if (currentIndex().siblingAtColumn(0) != index) setCurrentIndex(index);
        scrollTo(index);
    }

    Session& session_;
    AttemptsModel* model_;
    bool is_showing_ = false;
};

}  // namespace

QWidget* make_attempts_panel(Session& session) { return new AttemptsView(session); }

}  // namespace evokernel::ui
