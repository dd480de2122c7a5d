#include "ui/panels/panels.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/page.h"

namespace evokernel::ui {
namespace {

constexpr std::size_t kMostLinks = 40;
constexpr std::size_t kMostPoints = 400;

/// One memory item: its words, where it came from, and how its values moved.
class ItemPanel : public QSplitter {
public:
    explicit ItemPanel(Session& session) : QSplitter(Qt::Vertical), session_(session) {
        addWidget(&page_);
        addWidget(&chart_);
        setStretchFactor(0, 1);
        setSizes({100, 9 * fontMetrics().height()});
        setFocusProxy(&page_);
        const auto stale = refresh_lazily(*this, [this] { refresh(); });
        session.on<ItemSelected>(this, stale);
        session.on<MemoryRowChanged>(this, [this, stale](const auto& changed) {
            if (session_.memory().at(changed.position).item.id == session_.selection.item()) stale();
        });
    }

private:
    void refresh() {
        const auto* row = session_.memory().find(session_.selection.item(), session_.target());
        if (row == nullptr) return show_item({});
        session_.ask(requests::Item{row->item, row->target}, this,
                     [this](const auto& read) { show_item(read); });
    }

    void show_item(const requests::Item& read) {
        page_.begin();
        if (!read.item.id.empty()) {
            describe(read.item);
            if (read.item.kind != ItemKind::Api) list_visits(read.target, read.history);
            page_.add_code(read.item.code);
        }
        page_.finish();
        chart_.setVisible(!read.history.empty());
        draw(read.history);
    }

    void link_to(const std::string& commit) {
        const auto place = session_.find(commit);
        if (!place) return page_.append_text("an attempt of another workspace");
        page_.append_link(qformat("{} #{}", session_.outline(*place).task, place->attempt + 1),
                          [this, place] { session_.selection.go_to(*place); });
    }

    void describe(const MemoryItem& item) {
        page_.add(qt(item.title), item.is_steered() ? qformat("({})", item.describe_steering()) : "");
        // A seed's prose is wrapped to suit its file.
        const auto text = qt(abridge(trim(item.text), 8000));
        page_.add("", item.is_seed() && item.kind != ItemKind::Api ? text.simplified() : text);
        if (item.recipe) {
            const auto& needs = item.recipe->needs;
            page_.add("Recipe", qformat("{}{}", item.recipe->in_one_line(),
                                        needs.empty() ? "" : ". Needs " + join(needs, ", ")));
        }
        if (item.reached) page_.add("Reached", qt(item.reached->in_words()));
        page_.add("Origin", "");
        if (session_.find(item.origin))
            link_to(item.origin);
        else
            page_.append_text(
                item.is_seed() ? "the seed memory"
                               : qt(item.task.empty() ? item.origin : item.task + ", in another workspace"));
        if (!item.author.empty()) page_.append_text(", " + qt(item.author));
        page_.add_aside(qformat("{} for {}; {}{}", name_of(item.kind), join(item.targets, " and "), item.id,
                                item.tags.empty() ? "" : "; tags " + join(item.tags, ", ")));
    }

    void list_visits(const std::string& target, const std::vector<requests::Item::Step>& steps) {
        if (steps.empty()) return page_.add("Never tried here", "on " + qt(target));
        page_.add("Moved by",
                  steps.size() > kMostLinks ? qformat("{} attempts, the latest first: ", steps.size()) : "");
        for (std::size_t i = 0; i < std::min(steps.size(), kMostLinks); ++i) {
            const auto& step = steps[steps.size() - 1 - i];
            if (i > 0) page_.append_text(", ");
            link_to(step.commit);
            page_.append_text(qformat(" ({:+.2f})", step.update.reward));
        }
    }

    void draw(const std::vector<requests::Item::Step>& steps) {
        using Style = Chart::Style;
        std::vector<Chart::Curve> curves{{"Q1 by visit", Style::Dashes, colours().violet},
                                         {"Q2 by visit", Style::Line, colours().accent}};
        const auto stride = steps.size() / kMostPoints + 1;
        for (std::size_t i = 0; i < steps.size(); ++i) {
            auto& points = curves[static_cast<std::size_t>(steps[i].update.stage)].points;
            const auto visit = static_cast<double>(i);
            if (points.empty()) points.append({visit, 0});
            if ((steps.size() - 1 - i) % stride == 0) points.append({visit + 1, steps[i].q});
        }
        chart_.draw(std::move(curves), {.is_whole = true}, {});
    }

    Session& session_;
    Page& page_ = *new Page("item_page", "Select an item in Memory, or open one from the pool.");
    Chart& chart_ = *new Chart("item_values");
};

}  // namespace

QWidget* make_item_panel(Session& session) { return new ItemPanel(session); }

}  // namespace evokernel::ui
