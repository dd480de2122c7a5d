#include "ui/models/attempts_model.h"

#include "core/domain/verdict_text.h"
#include "ui/models/gates.h"
#include "ui/widgets/text.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {
namespace {

QString short_form(const Latency& latency) {
    if (latency.is_disturbed) return "not timed";
    return qt(format_duration(latency.microseconds)) + (latency.kind == LatencyKind::Modelled ? " mod." : "");
}

QString headline(const ProblemRecord& record, const Attempt* best) {
    if (best == nullptr) return record.attempts.empty() ? "" : "unsolved";
    const bool is_compared = record.baseline && record.baseline->commit == best->commit &&
                             record.baseline->is_complete && record.baseline->speedup() &&
                             !record.problem.degenerate;
    if (!is_compared) return short_form(*best->verdict.latency);
    return qformat("{:.2f}× {}", *record.baseline->speedup(),
                   record.baseline->others.empty() ? "PyTorch" : record.baseline->fastest().first);
}

QVariant problem_data(const ProblemRecord& record, const Attempt* best, int column, int role) {
    const auto& problem = record.problem;
    if (column == AttemptsModel::Latency && role == Qt::DisplayRole) return headline(record, best);
    if (column != AttemptsModel::Name) return {};
    if (role == Qt::FontRole) return bold_font();
    if (role == Qt::ToolTipRole)
        return tool_tip(qformat("{}\n{}\n", problem.label(), problem.describe_sizes()) +
                        headline(record, best));
    if (role != Qt::DisplayRole) return {};
    return (problem.warnings.empty() ? "" : "⚠ ") + qt(problem.label());
}

QVariant gate_data(const GateCell& cell, int role) {
    switch (role) {
        case Qt::DisplayRole: return symbol_of(cell.gate.status);
        case Qt::ForegroundRole: return colour_of(cell.gate.status);
        case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignCenter);
        case Qt::AccessibleTextRole:
        case Qt::ToolTipRole: return cell.name + ": " + cell.standing();
        default: return {};
    }
}

QVariant attempt_data(const Attempt& attempt, bool is_best, int column, int role) {
    const auto& verdict = attempt.verdict;
    const bool is_timed = column == AttemptsModel::Latency && verdict.latency;
    if (column != AttemptsModel::Name && !is_timed) return gate_data(gates_of(verdict).at(column - 1), role);
    if (role == Qt::FontRole && is_best && !is_timed) return bold_font();
    if (role == Qt::TextAlignmentRole && is_timed) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::ToolTipRole)
        return tool_tip(qformat("#{} by {}: {}\n{}\n{}", attempt.number, attempt.author.name,
                                attempt.candidate.summary, describe_result(verdict),
                                describe_standing(verdict))
                            .trimmed());
    if (role != Qt::DisplayRole) return {};
    if (is_timed) return short_form(*verdict.latency);
    return qformat("{} {}{}{}", attempt.number, is_best ? "★ " : "",
                   attempt.by_hand()    ? "✎ "
                   : attempt.redoes > 0 ? "↺ "
                                        : "",
                   attempt.candidate.summary);
}

}  // namespace

AttemptsModel::AttemptsModel(const Session& session, QObject* parent)
    : QAbstractItemModel(parent), session_(session) {
    session.on<events::Opened, events::ProblemAdded, events::AttemptRecorded>(this, [this] { catch_up(); });
    session.on<events::BaselineMeasured>(
        this, [this](const auto& timed) { refresh(session_.row_of(timed.baseline.problem)); });
}

void AttemptsModel::catch_up() {
    const auto attempts_of = [this](int row) {
        return static_cast<int>(session_.problems()[row].attempts.size());
    };
    for (int row = 0; row < rowCount(); ++row) {
        if (listed_[row] == attempts_of(row)) continue;
        beginInsertRows(index_of({row}), listed_[row], attempts_of(row) - 1);
        listed_[row] = attempts_of(row);
        endInsertRows();
        refresh(row);
    }
    const int problems = static_cast<int>(session_.problems().size());
    if (rowCount() == problems) return;
    beginInsertRows({}, rowCount(), problems - 1);
    while (rowCount() < problems) listed_.push_back(attempts_of(rowCount()));
    endInsertRows();
}

void AttemptsModel::refresh(int problem) {
    emit dataChanged(index_of({problem}), index_of({problem}, Latency));
    // The star may have moved.
    if (const int attempts = rowCount(index_of({problem})); attempts > 0)
        emit dataChanged(index_of({problem, 0}), index_of({problem, attempts - 1}, Latency));
}

// An index's internal id is 0 for a problem, and its problem's row plus one for an attempt.
Place AttemptsModel::place_of(const QModelIndex& index) {
    return index.internalId() == 0 ? Place{index.row()}
                                   : Place{static_cast<int>(index.internalId()) - 1, index.row()};
}

QModelIndex AttemptsModel::index_of(Place place, int column) const {
    if (place.problem < 0) return {};
    return place.attempt < 0 ? createIndex(place.problem, column)
                             : createIndex(place.attempt, column, static_cast<quintptr>(place.problem) + 1);
}

QModelIndex AttemptsModel::index(int row, int column, const QModelIndex& parent) const {
    if (!hasIndex(row, column, parent)) return {};
    return index_of(parent.isValid() ? Place{parent.row(), row} : Place{row}, column);
}

QModelIndex AttemptsModel::parent(const QModelIndex& child) const {
    return child.internalId() == 0 ? QModelIndex() : index_of({place_of(child).problem});
}

int AttemptsModel::rowCount(const QModelIndex& parent) const {
    if (!parent.isValid()) return static_cast<int>(listed_.size());
    return parent.internalId() == 0 && parent.column() == Name ? listed_[parent.row()] : 0;
}

QVariant AttemptsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto place = place_of(index);
    const auto best = session_.best_of(place.problem);
    if (place.attempt >= 0) return attempt_data(session_.outline(place), place == best, index.column(), role);
    return problem_data(session_.problems()[place.problem],
                        best.attempt < 0 ? nullptr : &session_.outline(best), index.column(), role);
}

QVariant AttemptsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    static const QStringList short_names{"Attempt", "H", "B", "C", "Latency"};
    static const QStringList names{"★ is the best, ✎ a hand edit and ↺ a redo", "Anti-hack gate",
                                   "Build gate: does it compile?", "Correctness gate",
                                   "Measured, unless it is marked as modelled (mod.)"};
    if (orientation != Qt::Horizontal || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) return {};
    return (role == Qt::DisplayRole ? short_names : names).value(section);
}

}  // namespace evokernel::ui
