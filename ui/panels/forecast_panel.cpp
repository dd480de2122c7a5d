#include "core/service/account.h"
#include "core/service/explanation.h"
#include "ui/panels/panels.h"
#include "ui/widgets/page.h"

namespace evokernel::ui {
namespace {

constexpr std::size_t kMostForecastItems = 8;
constexpr std::size_t kRunnersUp = 3;

/// What Step would do now, and why.
class ForecastPanel : public Page {
public:
    explicit ForecastPanel(Session& session)
        : Page("forecast", "Select a task to see what its next attempt would be."), session_(session) {
        using namespace events;
        const auto stale = refresh_lazily(*this, [this] { refresh(); });
        session.on<AttemptRecorded, MemoryRowChanged, Wished, Guided, Configured, StateChanged>(this, stale);
        session.on<Selected>(this, [this, stale] {
            if (session_.selection.problem()->problem.id != problem_) stale();
        });
    }

private:
    void refresh() {
        const auto* record = session_.selection.problem();
        if (record == nullptr) return;
        const bool is_new = std::exchange(problem_, record->problem.id) != record->problem.id;
        const auto state = session_.state();
        session_.forget(this);
        if (state == events::RunState::Running || state == events::RunState::Pausing)
            return say(QString("An attempt is in hand, and the next depends on it.") +
                       (state == events::RunState::Running ? " Pause to see what would follow." : ""));
        if (is_new) say("Planning…");
        session_.ask(requests::NextAttempt{problem_}, this, [this](const auto& plan) { show_plan(plan); });
    }

    void say(const QString& text) {
        begin();
        add_aside(text);
        finish();
    }

    void show_plan(const requests::NextAttempt& plan) {
        if (!plan.attempt)
            return say("There is no next attempt: " + qt(plan.failure + plan.stop_reason) + ".");
        const auto& planned = *plan.attempt;
        begin();
        add_lead(qt(forecast_of(planned)));
        if (!plan.part.empty()) add("About", qt(plan.part));
        if (!plan.stop_reason.empty())
            add("Only Step makes it", qformat("A run would stop here: {}.", plan.stop_reason),
                colours().warning);
        std::vector<const PoolEntry*> others;
        for (std::size_t listed = 0; const auto& entry : planned.retrieval.pool) {
            if (entry.is_api()) continue;
            if (!entry.chosen && entry.admission == Admission::PassedOver) others.push_back(&entry);
            if (entry.chosen && listed++ < kMostForecastItems) list_item("●", planned, entry);
        }
        if (!planned.interventions.empty())
            add("Steered", qt(describe_interventions(planned)), colours().violet);
        std::ranges::stable_sort(others, std::greater(),
                                 [](const PoolEntry* entry) { return entry->promise.value_or(0); });
        for (std::size_t i = 0; i < std::min(others.size(), kRunnersUp); ++i)
            list_item("○", planned, *others[i]);
        finish();
    }

    void list_item(const QString& mark, const Attempt& planned, const PoolEntry& entry) {
        add(mark, "");
        append_link(qt(entry.title), [this, item = entry.item] { session_.selection.open_item(item); });
        append_text(". " + qt(forecast_for(planned, entry)));
        if (entry.use == Use::Applied)
            append_code(qt("\n    " + replace_all(replace_all(abridge(entry.effect, 300), "added ", "adds "),
                                                  "took out", "takes out")));
    }

    Session& session_;
    std::string problem_;
};

}  // namespace

QWidget* make_forecast_panel(Session& session) { return new ForecastPanel(session); }

}  // namespace evokernel::ui
