#include "core/service/account.h"
#include "core/service/explanation.h"
#include "ui/models/table_model.h"
#include "ui/panels/item_actions.h"
#include "ui/panels/panels.h"
#include "ui/widgets/bars.h"
#include "ui/widgets/cells.h"
#include "ui/widgets/page.h"

namespace evokernel::ui {
namespace {

enum Column { kItem, kReason, kSimilarity, kBefore, kAfter, kVisits, kKind, kMatched };

TableModel::Row row_for(const Attempt& attempt, const PoolEntry& entry, std::size_t key) {
    const auto* mark = entry.was_used() ? "●" : entry.chosen ? "◐" : "○";
    const auto reason = replace_all(describe_reason(attempt, entry), "chosen by", "by");
    const bool has_value = !entry.is_api() && (!entry.is_start_point() || entry.merit == Merit::Value);
    const bool is_start = entry.is_start_point();
    return {
        {{qformat("{} {}{}", mark, is_start ? "Start from " : "", entry.title), std::nullopt,
          qt(describe_entry(attempt, entry))},
         {qt(reason)},
         {entry.similarity ? qformat("{:.2f}", *entry.similarity) : "", entry.similarity},
         {!has_value ? ""
                     : qformat("{:+.2f}", entry.q_before) +
                           (entry.uncertainty > 0 ? qformat(" ± {:.2f}", *entry.uncertainty) : ""),
          entry.q_before, "What memory expected of it then, give or take its uncertainty. Above 0, it helps",
          entry.uncertainty.value_or(0)},
         {entry.credited ? qformat("{:+.2f}", entry.q_after) : "",
          entry.credited ? std::optional(entry.q_after) : std::nullopt},
         {has_value ? QString::number(entry.visits) : "", entry.visits},
         {is_start ? "" : qt(describe_kind(entry))},
         {entry.matched.empty() || entry.similarity <= 0 ? "" : qt("matched " + join(entry.matched, ", "))}},
        key,
        entry.was_used() && !entry.is_api(),
        !entry.chosen};
}

QString meaning_of_stage(std::string_view stage) {
    return stage == "in memory"    ? "All of memory at the time"
           : stage == "searched"   ? "The items that suited the target and the generator"
           : stage == "candidates" ? "Those that were like the task, and could apply"
           : stage == "picked"     ? "Those that were offered to the generator"
                                   : "Those that shaped the kernel, or reached the prompt";
}

/// "Why this item?": the selected attempt's pool as it stood then.
class RetrievalPanel : public QWidget {
public:
    explicit RetrievalPanel(Session& session) : session_(session) {
        add_signed_bars(*table_, {kBefore, kAfter});
        table_->horizontalHeader()->setSortIndicator(-1, Qt::DescendingOrder);
        table_->horizontalHeader()->setSortIndicatorClearable(true);
        move_to_second_line(*table_, {kReason, kKind, kMatched});
        table_->setSortingEnabled(true);
        table_->setSelectionMode(QAbstractItemView::ExtendedSelection);
        auto* drawn = new QWidget;
        stack(*drawn, {funnel_, table_}, table_);
        auto* parts = make_splitter(Qt::Vertical, &page_, drawn, {8 * fontMetrics().height(), 100});
        parts->setStretchFactor(1, 1);
        buttons_ = make_row({make_button(steer_.pin), make_button(steer_.ban), steer_.reach,
                             make_button(redo_), nullptr, make_button(arithmetic_)});
        stack(*this, {parts, buttons_}, parts);
        show_arithmetic(false);
        setFocusProxy(table_);
        make_action(*table_, "pool_overview", "Back to the overview", "Esc", "",
                    [this] { table_->selectionModel()->clear(); });

        session.on<Selected>(this, refresh_lazily(*this, [this] { refresh(); }));
        session.on<events::Configured>(this, [this] { explain(); });
        connect(model_, &TableModel::modelReset, this, &RetrievalPanel::explain);
        connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                [this](const QModelIndex& current) {
                    if (current.isValid()) session_.selection.set_following(false);
                    explain();
                });
        connect(table_, &QTableView::doubleClicked, open_, &QAction::trigger);
    }

private:
    const PoolEntry* current() const {
        const auto index = table_->currentIndex();
        return index.isValid() ? entries_[model_->row(index.row()).key] : nullptr;
    }

    void show_arithmetic(bool shows) {
        for (const int column : {kSimilarity, kAfter, kVisits}) table_->setColumnHidden(column, !shows);
    }

    void draw_funnel() {
        std::vector<Bars::Bar> stages;
        for (const auto& [name, items] : entries_.empty() ? std::vector<FunnelStage>() : funnel_of(*attempt_))
            stages.push_back({qt(name), static_cast<double>(items),
                              name == "used" ? &Colours::good : &Colours::accent, meaning_of_stage(name)});
        funnel_->draw(std::move(stages));
    }

    void refresh() {
        table_->selectionModel()->clear();
        attempt_ = session_.selection.attempt() == nullptr ? std::nullopt
                                                           : std::optional(*session_.selection.attempt());
        entries_.clear();
        std::vector<TableModel::Row> rows;
        if (attempt_) {
            for (const auto* list : {&attempt_->retrieval.start_points, &attempt_->retrieval.pool}) {
                for (const auto& entry : *list) entries_.push_back(&entry);
            }
            std::ranges::stable_sort(entries_, {}, [](const PoolEntry* entry) {
                return entry->chosen ? (entry->was_used() ? 0 : 1) : entry->similarity ? 2 : 3;
            });
            for (const auto* entry : entries_) rows.push_back(row_for(*attempt_, *entry, rows.size()));
        }
        draw_funnel();
        table_->setVisible(!rows.empty());
        buttons_->setVisible(!rows.empty());
        setFocusProxy(rows.empty() ? static_cast<QWidget*>(&page_) : table_);
        model_->replace(std::move(rows));
        table_->scrollToTop();
    }

    void explain() {
        const auto* entry = current();
        const auto& roles = session_.configuration();
        const auto obstacle =
            entry == nullptr
                ? "select an item of the pool first"
                : obstacle_to_redo(*attempt_, *entry,
                                   attempt_->author.name == roles.drafter ? roles.drafter : roles.refiner);
        allow_unless(*redo_, obstacle ? std::optional(sentence(*obstacle)) : std::nullopt);
        allow_unless(*open_, because(entry == nullptr || session_.memory().find(entry->item) == nullptr,
                                     "Select a memory item first."));
        steer_.refresh();
        page_.begin();
        if (attempt_) {
            const auto place = session_.find(attempt_->parent);
            const auto* parent = place ? &session_.outline(*place) : nullptr;
            page_.add_lead(qt(entry != nullptr ? headline_of(*attempt_, *entry, parent)
                                               : headline_of(*attempt_, parent)) +
                           " ");
            if (entry != nullptr) link_to_use(*entry);
            if (arithmetic_->isChecked()) add_arithmetic(entry);
        }
        page_.finish();
    }

    void link_to_use(const PoolEntry& entry) {
        if (const auto line = line_in_prompt(*attempt_, entry))
            page_.append_link("Show it in the prompt.",
                              [this, line] { session_.publish(PanelWanted{"prompt", *line}); });
        else if (entry.was_used())
            page_.append_link("Show what changed.", [this] { session_.publish(PanelWanted{"diff"}); });
        if (!open_->isEnabled()) return;
        page_.append_text(" ");
        page_.append_link("Open the item.", [this] { open_->trigger(); });
    }

    void add_arithmetic(const PoolEntry* entry) {
        page_.add("",
                  qt(entry != nullptr ? describe_entry(*attempt_, *entry) : describe_retrieval(*attempt_)));
        page_.add_aside(qt(describe_reward(*attempt_)));
        if (!attempt_->retrieval.pool.empty())
            page_.add_aside(qformat("{} The query: {}", describe_pool(*attempt_), attempt_->retrieval.query));
    }

    Session& session_;
    std::optional<Attempt> attempt_;  ///< a copy, since the selection moves on before this is refreshed
    std::vector<const PoolEntry*> entries_;
    QWidget* buttons_;
    Page& page_ = *new Page("explanation", "Select an attempt to see what it retrieved, and why.");
    TableModel* model_ =
        new TableModel({"Item", "How, or why not", "Like", "Value", "After", "Visits", "Kind", "Matched"});
    QTableView* table_ = make_table("pool", model_, {0, 1, 5, 13, 6, 5});
    ItemActions steer_{*table_, session_, [this] { return current() == nullptr ? "" : current()->item; }};
    QAction* redo_ = make_action(*table_, "redo_without", "Redo without", "R",
                                 "Make this attempt again, as a sibling, with all else as it was", [this] {
                                     session_.post(commands::RedoWithout{attempt_->commit, current()->item});
                                 });
    Bars* funnel_ = new Bars("funnel", Bars::Form::Funnel);
    QAction* arithmetic_ =
        make_toggle(*this, "arithmetic", "Arithmetic",
                    "Show the similarities, the reward, and how each value moved", [this](bool shows) {
                        show_arithmetic(shows);
                        explain();
                    });
    QAction* open_ =
        make_action(*table_, "pool_open", "Open item", "Return", "Show the item's text, origin and history",
                    [this] { session_.selection.open_item(current()->item); });
};

}  // namespace

QWidget* make_retrieval_panel(Session& session) { return new RetrievalPanel(session); }

}  // namespace evokernel::ui
