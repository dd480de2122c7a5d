#include <set>

#include "core/service/explanation.h"
#include "ui/panels/panels.h"
#include "ui/widgets/graph_view.h"

namespace evokernel::ui {
namespace {

/// The selection's reading may wait behind one batch.
constexpr std::size_t kAttemptsInABatch = 50;

/// Which tasks' experience led to which first solves, and to which best kernels.
class TransferPanel : public GraphView {
public:
    explicit TransferPanel(Session& session) : GraphView("transfer"), session_(session) {
        session.on<events::Opened, events::AttemptRecorded, events::MemoryChanged>(this, stale_);
    }

private:
    struct Transfer {
        std::string from;  ///< a task's name
        Place to;
        bool is_first_solve;
    };

    /// Of the attempts that mattered: each problem's first solve, and every later best.
    void refresh() {
        std::vector<Transfer> transfers;
        requests::Attempts unread;
        for (const auto& record : session_.problems()) {
            for (bool is_first = true; const auto& attempt : record.attempts) {
                if (!attempt.verdict.is_new_best()) continue;
                if (!used_.contains(attempt.commit)) unread.attempts.push_back(attempt);
                if (unread.attempts.size() == kAttemptsInABatch) return read(std::move(unread));
                if (!unread.attempts.empty()) continue;
                for (const auto& item : used_[attempt.commit]) {
                    const auto* row = session_.memory().find(item);
                    if (row != nullptr && !row->item.task.empty() && row->item.task != attempt.task)
                        transfers.push_back({row->item.task, *session_.find(attempt.commit), is_first});
                }
                is_first = false;
            }
        }
        if (!unread.attempts.empty()) return read(std::move(unread));
        std::ranges::stable_partition(transfers, &Transfer::is_first_solve);
        show_transfers(transfers);
    }

    void read(requests::Attempts unread) {
        session_.ask(std::move(unread), this, [this](const auto& whole) {
            for (const auto& attempt : whole.attempts) {
                auto& items = used_[attempt.commit];
                for (const auto& entry : attempt.retrieval.pool) {
                    if (entry.was_used()) items.push_back(entry.item);
                }
            }
            stale_();
        });
    }

    /// A task may stand on both sides, since two tasks may each have helped the other.
    void show_transfers(const std::vector<Transfer>& transfers) {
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
        for (const auto& transfer : transfers) {
            const auto from = node_of(0, qt(transfer.from), colours().accent,
                                      [this, task = transfer.from] { open_task(task); });
            const auto to = node_of(1, qt(session_.problems()[transfer.to.problem].problem.label()),
                                    transfer.is_first_solve ? colours().good : colours().muted,
                                    [this, place = transfer.to] { session_.selection.go_to(place); });
            if (joined.emplace(from, to).second) edges.push_back({from, to, !transfer.is_first_solve});
        }
        draw(std::move(nodes), std::move(edges),
             transfers.empty()
                 ? "No task has yet been solved or sped up with what was learned on another."
                 : "What was learned on the left led, on the right, to a first solve (solid) or a "
                   "new best (dashed).");
    }

    void open_task(const std::string& task) {
        const auto& problems = session_.problems();
        const auto found = std::ranges::find(
            problems, task, [](const ProblemRecord& record) { return record.problem.task.name; });
        if (found != problems.end())
            session_.selection.go_to(session_.best_of(static_cast<int>(found - problems.begin())));
    }

    Session& session_;
    std::map<std::string, std::vector<std::string>> used_;  ///< by commit
    Act stale_ = refresh_lazily(*this, [this] { refresh(); });
};

}  // namespace

QWidget* make_transfer_panel(Session& session) { return new TransferPanel(session); }

}  // namespace evokernel::ui
