#include "ui/panels/panels.h"
#include "ui/widgets/chart.h"
#include "ui/widgets/page.h"

namespace evokernel::ui {
namespace {

constexpr std::size_t kMostLinks = 40;
constexpr std::size_t kMostContexts = 10;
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
        session.on<ItemSelected, events::StateChanged>(this, stale);
        session.on<Selected>(this, [this, stale] {
            if (session_.selection.problem()->problem.id != standing_.problem) stale();
        });
        session.on<MemoryRowChanged>(this, [this, stale](const auto& changed) {
            if (session_.memory().at(changed.position).item.id == session_.selection.item()) stale();
        });
    }

private:
    void refresh() {
        const auto* row = session_.memory().find(session_.selection.item(), session_.target());
        const auto* record = session_.selection.problem();
        standing_ = {session_.selection.item(), session_.target(),
                     record == nullptr ? "" : record->problem.id};
        session_.forget(&chart_);
        if (row == nullptr) {
            read_ = {};
            return show_item();
        }
        session_.ask(requests::Item{row->item, row->target}, this, [this](auto& read) {
            read_ = std::move(read);
            show_item();
            // The engine answers only between attempts, so the rest does not wait for it.
            if (read_.item.kind == ItemKind::Api || session_.state() == events::RunState::Running ||
                session_.state() == events::RunState::Pausing)
                return;
            session_.ask(standing_, &chart_, [this](auto& standing) {
                standing_ = std::move(standing);
                show_item();
            });
        });
    }

    void show_item() {
        page_.begin();
        if (!read_.item.id.empty()) {
            describe(read_.item);
            if (!standing_.rank.empty())
                page_.add("For " + qt(session_.label_of(standing_.problem)), qt(standing_.rank));
            if (read_.item.kind != ItemKind::Api) {
                list_tasks(read_.history);
                list_contexts();
                list_visits(read_.target, read_.history);
            }
            page_.add_aside(qformat("{} for {}; {}{}", name_of(read_.item.kind),
                                    join(read_.item.targets, " and "), read_.item.id,
                                    read_.item.tags.empty() ? "" : "; tags " + join(read_.item.tags, ", ")));
            page_.add_code(read_.item.code);
        }
        page_.finish();
        chart_.setVisible(read_.history.size() > 1);
        draw(read_.history);
    }

    /// By the sum of its rewards on each.
    void list_tasks(const std::vector<requests::Item::Step>& steps) {
        std::map<int, std::pair<double, std::string>> earned;  // with the latest attempt, by problem
        for (const auto& step : steps) {
            if (const auto place = session_.find(step.commit))
                earned[place->problem] = {earned[place->problem].first + step.update.reward, step.commit};
        }
        for (const int sign : {1, -1}) {
            for (std::size_t listed = 0; const auto& [problem, sum] : earned) {
                if (sign * sum.first <= 0 || listed++ >= kMostLinks) continue;
                listed == 1
                    ? page_.add(sign > 0 ? "Helped" : "Hurt", "", sign > 0 ? colours().good : colours().bad)
                    : page_.append_text(", ");
                const auto place = *session_.find(sum.second);
                page_.append_link(qt(session_.outline(place).task),
                                  [this, place] { session_.selection.go_to(place); });
                page_.append_text(qformat(" ({:+.2f})", sum.first));
            }
        }
    }

    void list_contexts() {
        auto values = standing_.values;
        if (values.empty()) return;
        std::ranges::stable_sort(values, std::greater(), [](const auto& each) { return each.value.visits; });
        page_.add("Value by context", values.size() > kMostContexts
                                          ? qformat("the {} commonest of {}", kMostContexts, values.size())
                                          : "");
        values.resize(std::min(values.size(), kMostContexts));
        std::ranges::stable_sort(values, std::greater(), [](const auto& each) { return each.value.q; });
        for (const auto& [context, value] : values) {
            page_.append_code(qformat("\n{:+.2f} ± {:.2f} ", value.q, value.uncertainty));
            page_.append_text(qformat("{}; tried {}", context,
                                      value.visits == 1 ? "once" : fmt::format("{} times", value.visits)));
        }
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
        std::vector<Chart::Curve> curves{{"drafting value, by visit", Style::Dashes, colours().violet},
                                         {"refining value, by visit", Style::Line, colours().accent}};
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
    requests::Item read_;
    requests::ItemStanding standing_;
    Page& page_ = *new Page("item_page", "Select an item in Memory, or open one from the pool.");
    Chart& chart_ = *new Chart("item_values");
};

}  // namespace

QWidget* make_item_panel(Session& session) { return new ItemPanel(session); }

}  // namespace evokernel::ui
