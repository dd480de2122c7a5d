#include <QLineEdit>

#include "ui/dialogs/dialogs.h"
#include "ui/models/memory_model.h"
#include "ui/panels/item_actions.h"
#include "ui/panels/panels.h"
#include "ui/widgets/bars.h"
#include "ui/widgets/cells.h"

namespace evokernel::ui {
namespace {

constexpr int kTypingPauseMilliseconds = 120;
constexpr int kBinsToEitherSide = 10;

/// The values of the shown items that have been tried: the refining one, or else the drafting one.
std::vector<Bars::Bar> spread_of(const MemoryModel& model) {
    std::vector<Bars::Bar> bins(2 * kBinsToEitherSide + 1);
    bool has_any = false;
    for (int position = 0, rows = model.rowCount(); position < rows; ++position) {
        const auto& row = model.row(position);
        const auto& value = row.refining.visits > 0 || row.refining.q != 0 ? row.refining : row.drafting;
        if (value.visits == 0 && value.q == 0) continue;
        ++bins[std::lround((std::clamp(value.q, -1.0, 1.0) + 1) * kBinsToEitherSide)].amount;
        has_any = true;
    }
    for (int step = -kBinsToEitherSide; auto& bin : bins) {
        const double value = static_cast<double>(step) / kBinsToEitherSide;
        bin.label = step == 0 ? "0"
                    : step % 5 == 0 && std::abs(step) < kBinsToEitherSide
                        ? qformat("{:+.1f} {}", value, step < 0 ? "hurts" : "helps")
                        : "";
        bin.colour = step < 0 ? &Colours::bad : step > 0 ? &Colours::good : &Colours::muted;
        bin.tip = qformat("{} of these items have a value near {:+.1f}", bin.amount, value);
        ++step;
    }
    if (!has_any) bins.clear();
    return bins;
}

class MemoryPage : public QWidget {
public:
    explicit MemoryPage(Session& session) : session_(session) {
        add_signed_bars(*table_, {MemoryModel::Drafting, MemoryModel::Refining});
        table_->horizontalHeader()->setSortIndicator(MemoryModel::Visits, Qt::DescendingOrder);
        table_->setSortingEnabled(true);
        observe(*table_, {QEvent::Resize}, [this] {
            const bool is_narrow = table_->width() < 76 * fontMetrics().horizontalAdvance('0');
            for (const int column : {MemoryModel::Kind, MemoryModel::Visits})
                table_->setColumnHidden(column, is_narrow);
        });
        search_->setObjectName("memory_search");
        search_->setClearButtonEnabled(true);
        scope_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        auto* add = make_action(*table_, "memory_add", "Add…", "Insert", "Write an item of your own",
                                [this] { open_item_dialog(session_, {}, this); });
        const auto errand = [this](const QString& name, const QString& text, const QString& meaning,
                                   auto open) {
            return make_action(*table_, name, text, "", meaning, [this, open] { open(session_, this); });
        };
        auto* more =
            make_menu_button("More", {add, edit_, retire_,
                                      errand("memory_documents", "Add documents…",
                                             "Have memory read files or a folder", open_documents_dialog),
                                      errand("memory_import", "Import a pack…",
                                             "Take in what another workspace learned", open_import_dialog),
                                      errand("memory_export", "Export a pack…",
                                             "Write the memory and its values to a file", open_pack_dialog)});
        counts_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        auto* bottom = make_row({counts_, make_button(steer_.pin), make_button(steer_.ban), steer_.reach}, 2);
        static_cast<QBoxLayout*>(bottom->layout())->setStretch(0, 1);
        stack(*this, {make_row({search_, make_button(by_meaning_), scope_, more}), spread_, table_, bottom},
              table_);

        const auto stale = stale_;
        // Searching 100,000 items at each key, or at each batch while they load, would hold the window up.
        const auto stale_soon = debounce(*this, kTypingPauseMilliseconds, stale_);
        connect(search_, &QLineEdit::textChanged, this, stale_soon);
        session.on<events::MemoryChanged>(this, [=, this](const auto& changed) {
            if (changed.is_news) return stale_();
            has_unseen_rows_ = true;
            stale_soon();
        });
        connect(scope_, &QComboBox::currentIndexChanged, this, stale_);
        session.on<Selected, events::Configured>(this, stale_);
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
        MemoryModel::Filter filter{session_.target(), static_cast<MemoryModel::Scope>(scope_->currentIndex()),
                                   search_->text().simplified().toStdString()};
        if (by_meaning_->isChecked() && !filter.search.empty()) {
            if (found_.text != filter.search || found_.target != filter.target)
                return search_by_meaning(filter);
            filter.search.clear();
            filter.found.emplace();
            for (const auto& [item, similarity] : found_.found) filter.found->push_back(item);
        }
        if (filter.found.has_value() != model_->filter().found.has_value())
            table_->horizontalHeader()->setSortIndicator(filter.found ? -1 : MemoryModel::Visits,
                                                         Qt::DescendingOrder);
        if (std::exchange(has_unseen_rows_, false) || filter != model_->filter()) model_->show(filter);
        draw_spread_();
        search_->setPlaceholderText("Search the memory for " + qt(filter.target));
        const auto counts = session_.memory().counts(filter.target);
        set_colour(*counts_, &Colours::muted);
        counts_->setText(
            QString("%L1 shown. %L2 of the %L3 items that can earn a value were never tried here.")
                .arg(model_->rowCount())
                .arg(counts.never_tried)
                .arg(counts.valued));
        if (filter.found)
            counts_->setText(found_.failure.empty() ? qformat("The {} nearest in meaning, by {}.",
                                                              model_->rowCount(), found_.embedder)
                                                    : sentence(found_.failure));
        refresh_actions();
    }

    void search_by_meaning(const MemoryModel::Filter& filter) {
        counts_->setText("Searching, once the attempt in hand allows…");
        session_.ask(requests::MemorySearch{filter.target, filter.search}, this, [this](auto& answer) {
            found_ = std::move(answer);
            stale_();
        });
    }

    Session& session_;
    requests::MemorySearch found_;
    Act stale_ = refresh_lazily(*this, [this] { refresh(); });
    Act draw_spread_ = debounce(*this, 0, [this] { spread_->draw(spread_of(*model_)); });
    Bars* spread_ = new Bars("value_spread", Bars::Form::Histogram);
    QAction* by_meaning_ =
        make_toggle(*this, "search_by_meaning", "By meaning",
                    "Search as an attempt does, and not for these very words", [this](bool) { stale_(); });
    bool has_unseen_rows_ = false;
    MemoryModel* model_ = new MemoryModel(session_);
    QTableView* table_ = make_table("memory", model_, {0, 9, 8, 8, 6, 6, 7});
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
