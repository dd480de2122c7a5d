#include <QLineEdit>

#include "ui/dialogs/dialogs.h"
#include "ui/models/memory_model.h"
#include "ui/panels/item_actions.h"
#include "ui/panels/panels.h"
#include "ui/widgets/cells.h"

namespace evokernel::ui {
namespace {

constexpr int kTypingPauseMilliseconds = 120;

class MemoryPage : public QWidget {
public:
    explicit MemoryPage(Session& session) : session_(session) {
        add_signed_bars(*table_, {MemoryModel::Drafting, MemoryModel::Refining});
        table_->horizontalHeader()->setSortIndicator(MemoryModel::Visits, Qt::DescendingOrder);
        table_->setSortingEnabled(true);
        search_->setObjectName("memory_search");
        search_->setClearButtonEnabled(true);
        scope_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        auto* add = make_action(*table_, "memory_add", "Add…", "Insert", "Write an item of your own",
                                [this] { open_item_dialog(session_, {}, this); });
        stack(*this,
              {make_row({search_, scope_, make_button(steer_.pin), make_button(steer_.ban), steer_.reach,
                         make_button(add), make_button(edit_), make_button(retire_)}),
               table_, counts_},
              table_);

        const auto stale = refresh_lazily(*this, [this] { refresh(); });
        // Searching 100,000 items at each key, or at each batch while they load, would hold the window up.
        const auto stale_soon = debounce(*this, kTypingPauseMilliseconds, stale);
        connect(search_, &QLineEdit::textChanged, this, stale_soon);
        session.on<events::MemoryChanged>(this, [=, this](const auto& changed) {
            if (changed.is_news) return stale();
            has_unseen_rows_ = true;
            stale_soon();
        });
        connect(scope_, &QComboBox::currentIndexChanged, this, stale);
        session.on<Selected, events::Configured>(this, stale);
        connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                &MemoryPage::follow_selection);
        connect(model_, &MemoryModel::modelReset, this, [this] {
            if (const auto index = model_->index_of(session_.selection.item()); index.isValid())
                table_->setCurrentIndex(index);
            refresh_actions();
        });
        connect(table_, &QTableView::clicked, this, [this] { session_.publish(PanelWanted{"item"}); });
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
        if (current() != nullptr && current()->id != session_.selection.item())
            session_.selection.open_item(current()->id);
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
        const auto counts = session_.memory().counts(filter.target);
        set_colour(*counts_, &Colours::muted);
        counts_->setText(QString("%L1 shown. %L2 of the %L3 items that can earn a value were never tried.")
                             .arg(model_->rowCount())
                             .arg(counts.never_tried)
                             .arg(counts.valued));
        refresh_actions();
    }

    Session& session_;
    bool has_unseen_rows_ = false;
    MemoryModel* model_ = new MemoryModel(session_);
    QTableView* table_ = make_table("memory", model_, {0, 10, 7, 7, 7, 7, 7});
    QLineEdit* search_ = new QLineEdit;
    QComboBox* scope_ = make_choice("memory_scope", MemoryModel::scope_names());
    QLabel* counts_ = make_remark("memory_counts");
    ItemActions steer_{*table_, session_, [this] { return current() == nullptr ? "" : current()->id; }};
    QAction* edit_ =
        make_action(*table_, "memory_edit", "Edit…", "F2", "Change the item's words. It keeps its values",
                    [this] { open_item_dialog(session_, *current(), this); });
    QAction* retire_ = make_action(
        *table_, "memory_retire", "Retire", "Delete", "Take the item out of every search, or put it back",
        [this] { session_.memory_edits.toggle(current()->id, Steering::Retired); });
};

}  // namespace

QWidget* make_memory_page(Session& session) { return new MemoryPage(session); }

}  // namespace evokernel::ui
