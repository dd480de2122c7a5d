#include <QHeaderView>
#include <QScopedValueRollback>
#include <QTreeView>

#include "ui/models/attempts_model.h"
#include "ui/panels/panels.h"
#include "ui/parts/widgets.h"

namespace evokernel::ui {
namespace {

constexpr int kMostUnfolded = 4;

class AttemptsView : public QTreeView {
public:
    explicit AttemptsView(Session& session) : session_(session), model_(new AttemptsModel(session, this)) {
        setObjectName("attempts");
        setAccessibleName("Tasks and attempts");
        setModel(model_);
        setFrameShape(QFrame::NoFrame);
        setUniformRowHeights(true);
        setAllColumnsShowFocus(true);
        setIndentation(fontMetrics().height() * 3 / 4);
        set_column_widths(*header(), {0, 2, 2, 2, 13});
        make_copyable(*this);

        connect(&session, &Session::opened, this, [this] {
            for (int row = 0; row < model_->rowCount(); ++row) adopt(row);
        });
        connect(&session, &Session::problem_added, this, &AttemptsView::adopt);
        connect(&session, &Session::selection_changed, this, &AttemptsView::show_selection);
    }

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override {
        QTreeView::currentChanged(current, previous);
        if (!is_showing_ && current.isValid()) session_.go_to(AttemptsModel::place_of(current));
    }

private:
    void adopt(int problem) {
        setFirstColumnSpanned(problem, {}, true);
        if (model_->rowCount() <= kMostUnfolded) expand(model_->index_of({problem}));
    }

    void show_selection() {
        const QScopedValueRollback showing(is_showing_, true);
        const auto index = model_->index_of(session_.selection());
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
