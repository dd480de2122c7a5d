#include <QComboBox>
#include <QHeaderView>
#include <QLineEdit>
#include <QTableView>
#include <QTimer>
#include <QToolButton>

#include "ui/dialogs/dialogs.h"
#include "ui/models/memory_model.h"
#include "ui/panels/item_actions.h"
#include "ui/panels/panels.h"
#include "ui/parts/signed_bar.h"
#include "ui/parts/text.h"
#include "ui/parts/theme.h"

namespace evokernel::ui {
namespace {

constexpr int kTypingPauseMilliseconds = 120;

class MemoryPage : public QWidget {
public:
    explicit MemoryPage(Session& session) : session_(session) {
        set_column_widths(*table_->horizontalHeader(), {0, 10, 7, 7, 7, 7, 7});
        for (const int column : {MemoryModel::Drafting, MemoryModel::Refining})
            table_->setItemDelegateForColumn(column, new SignedBar(table_));
        table_->horizontalHeader()->setSortIndicator(MemoryModel::Visits, Qt::DescendingOrder);
        table_->setSortingEnabled(true);
        search_->setObjectName("memory_search");
        search_->setClearButtonEnabled(true);
        scope_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        auto* add = make_action(*table_, "memory_add", "Add…", "Insert", "Write an item of your own",
                                [this] { open_item_dialog(session_, {}, this); });
        census_->setMargin(4);
        stack(*this,
              {make_row({search_, scope_, make_button(steer_.pin), make_button(steer_.ban), make_button(add),
                         make_button(edit_), make_button(retire_)}),
               table_, census_},
              table_);

        const auto stale = refresh_lazily(*this, [this] { refresh(); });
        // Searching 100,000 items at each key, or at each batch while they load, would hold the window up.
        auto* pause = new QTimer(this);
        pause->setSingleShot(true);
        pause->setInterval(kTypingPauseMilliseconds);
        pause->callOnTimeout(this, stale);
        connect(search_, &QLineEdit::textChanged, pause, qOverload<>(&QTimer::start));
        connect(&session, &Session::memory_loaded, this, [this, pause] {
            has_unseen_rows_ = true;
            pause->start();
        });
        connect(scope_, &QComboBox::currentIndexChanged, this, stale);
        for (const auto signal :
             {&Session::selection_changed, &Session::configured, &Session::memory_changed})
            connect(&session, signal, this, stale);
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                &MemoryPage::follow_selection);
        connect(model_, &MemoryModel::modelReset, this, [this] {
            if (const auto index = model_->index_of(session_.selected_item()); index.isValid())
                table_->setCurrentIndex(index);
            refresh_actions();
        });
        connect(table_, &QTableView::clicked, this, [this] { emit session_.panel_wanted("item"); });
        connect(table_, &QTableView::doubleClicked, edit_, &QAction::trigger);
    }

private:
    const MemoryItem* current() const {
        const auto index = table_->currentIndex();
        return index.isValid() && table_->selectionModel()->hasSelection() ? &model_->row(index.row()).item
                                                                           : nullptr;
    }

    void follow_selection() {
        refresh_actions();
        if (current() == nullptr || current()->id == session_.selected_item()) return;
        session_.select_item(current()->id);
        emit session_.panel_wanted("item");
    }

    void refresh_actions() {
        steer_.refresh();
        for (auto* action : {edit_, retire_})
            allow_unless(*action, because(current() == nullptr, "Select an item first."));
        retire_->setText(current() != nullptr && current()->steering == Steering::Retired ? "Restore"
                                                                                          : "Retire");
    }

    void refresh() {
        const MemoryModel::Filter filter{session_.target(),
                                         static_cast<MemoryModel::Scope>(scope_->currentIndex()),
                                         search_->text().simplified().toStdString()};
        if (std::exchange(has_unseen_rows_, false) || filter != model_->filter()) model_->show(filter);
        search_->setPlaceholderText("Search the memory for " + qt(filter.target));
        const auto census = session_.memory().census(filter.target);
        set_colour(*census_, &Colours::muted);
        census_->setText(QString("%L1 shown. %L2 of the %L3 items that can earn a value were never tried.")
                             .arg(model_->rowCount())
                             .arg(census.never_tried)
                             .arg(census.valued));
        refresh_actions();
    }

    Session& session_;
    bool has_unseen_rows_ = false;
    MemoryModel* model_ = new MemoryModel(session_);
    QTableView* table_ = make_table("memory", model_);
    QLineEdit* search_ = new QLineEdit;
    QComboBox* scope_ = make_choice("memory_scope", MemoryModel::scope_names());
    QLabel* census_ = make_label("memory_census");
    ItemActions steer_{*table_, session_, [this] { return current() == nullptr ? "" : current()->id; }};
    QAction* edit_ =
        make_action(*table_, "memory_edit", "Edit…", "F2", "Change the item's words. It keeps its values",
                    [this] { open_item_dialog(session_, session_.whole(*current()), this); });
    QAction* retire_ = make_action(*table_, "memory_retire", "Retire", "Delete",
                                   "Take the item out of every search, or put it back", [this] {
                                       session_.steer(current()->id, current()->steering == Steering::Retired
                                                                         ? Steering::Free
                                                                         : Steering::Retired);
                                   });
};

}  // namespace

QWidget* make_memory_page(Session& session) { return new MemoryPage(session); }

}  // namespace evokernel::ui
