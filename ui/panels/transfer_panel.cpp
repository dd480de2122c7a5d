#include <QElapsedTimer>

#include <set>

#include "core/service/explanation.h"
#include "ui/panels/panels.h"
#include "ui/parts/graph_view.h"
#include "ui/parts/text.h"
#include "ui/parts/theme.h"

namespace evokernel::ui {
namespace {

constexpr int kLongestReading = 10;  // milliseconds, before the window gets a turn

/// Which tasks' experience led to which first solves, and to which best kernels.
class TransferPanel : public GraphView {
public:
    explicit TransferPanel(Session& session)
        : GraphView("transfer"), session_(session), stale_(refresh_lazily(*this, [this] { refresh(); })) {
        connect(&session, &Session::opened, this, stale_);
        connect(&session, &Session::memory_loaded, this, stale_);
        connect(&session, &Session::attempt_added, this, [this](Place place) {
            if (session_.outline(place).verdict.is_new_best()) stale_();
        });
    }

private:
    struct Debt {
        std::string to;  ///< a task's name
        Place by;
        bool is_first_solve;
    };

    /// The attempts that mattered: each problem's first solve, and every later best.
    std::vector<std::pair<Place, bool>> milestones() const {
        std::vector<std::pair<Place, bool>> found;
        for (int problem = 0; const auto& record : session_.problems()) {
            bool is_first = true;
            for (const auto& attempt : record.attempts) {
                if (attempt.verdict.is_new_best())
                    found.emplace_back(Place{problem, attempt.number - 1}, std::exchange(is_first, false));
            }
            ++problem;
        }
        return found;
    }

    std::vector<std::string> items_used_by(Place place) {
        std::vector<std::string> items;
        for (const auto& entry : session_.whole(place).retrieval.pool) {
            if (entry.was_used()) items.push_back(entry.item);
        }
        return items;
    }

    void refresh() {
        QElapsedTimer timer;
        timer.start();
        std::vector<Debt> debts;
        const auto all = milestones();
        for (const auto& [place, is_first] : all) {
            const auto& commit = session_.outline(place).commit;
            if (used_.contains(commit)) continue;
            used_[commit] = items_used_by(place);
            if (timer.hasExpired(kLongestReading)) return stale_();
        }
        for (const auto& [place, is_first] : all) {
            const auto& attempt = session_.outline(place);
            for (const auto& item : used_.at(attempt.commit)) {
                const auto* row = session_.memory().find(item);
                if (row != nullptr && !row->item.task.empty() && row->item.task != attempt.task)
                    debts.push_back({row->item.task, place, is_first});
            }
        }
        std::ranges::stable_partition(debts, &Debt::is_first_solve);
        show_debts(debts);
    }

    /// Teachers stand on the left and pupils on the right, since two tasks may each have helped the other.
    void show_debts(const std::vector<Debt>& debts) {
        std::vector<Node> nodes;
        std::vector<Edge> edges;
        std::array<std::map<QString, std::size_t>, 2> columns;
        std::set<std::pair<std::size_t, std::size_t>> joined;
        const auto node_of = [&](int side, const QString& label, const QColor& colour, Act open) {
            auto& column = columns.at(side);
            const auto [place, is_new] = column.emplace(label, nodes.size());
            if (is_new)
                nodes.push_back({2 * side, static_cast<int>(column.size()) - 1, label, label, colour, false,
                                 std::move(open)});
            return place->second;
        };
        for (const auto& debt : debts) {
            const auto teacher =
                node_of(0, qt(debt.to), colours().accent, [this, task = debt.to] { open_task(task); });
            const auto pupil = node_of(1, qt(session_.problems()[debt.by.problem].problem.label()),
                                       debt.is_first_solve ? colours().good : colours().muted,
                                       [this, place = debt.by] { session_.go_to(place); });
            if (joined.emplace(teacher, pupil).second)
                edges.push_back({teacher, pupil, !debt.is_first_solve});
        }
        draw(std::move(nodes), std::move(edges),
             debts.empty() ? "No task has yet been solved or sped up with what was learned on another."
                           : "What was learned on the left led, on the right, to a first solve (solid) or a "
                             "new best (dashed).");
    }

    void open_task(const std::string& task) {
        const auto& problems = session_.problems();
        const auto found = std::ranges::find(
            problems, task, [](const ProblemRecord& record) { return record.problem.task.name; });
        if (found != problems.end())
            session_.go_to(session_.best_of(static_cast<int>(found - problems.begin())));
    }

    Session& session_;
    std::map<std::string, std::vector<std::string>> used_;  ///< by commit
    Act stale_;
};

}  // namespace

QWidget* make_transfer_panel(Session& session) { return new TransferPanel(session); }

}  // namespace evokernel::ui
