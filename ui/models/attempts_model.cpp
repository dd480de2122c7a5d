#include "ui/models/attempts_model.h"

#include "core/domain/verdict_text.h"
#include "ui/widgets/text.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {
namespace {

QString short_result(const Verdict& verdict) {
    if (verdict.awaits_timing()) return "not timed";
    if (verdict.latency) return qt(format_duration(verdict.latency->microseconds));
    if (verdict.anti_hack.status == GateStatus::Failed) return "✗ refused";
    if (verdict.compile.status == GateStatus::Failed) return "✗ no build";
    return verdict.correctness.status == GateStatus::Failed ? "✗ wrong" : "– no verdict";
}

QString headline(const ProblemRecord& record, const Attempt* best) {
    if (best == nullptr) return record.attempts.empty() ? "" : "unsolved";
    const bool is_compared = record.baseline && record.baseline->commit == best->commit &&
                             record.baseline->is_complete && record.baseline->speedup() &&
                             !record.problem.degenerate;
    if (!is_compared) return short_result(best->verdict);
    return qformat("{:.2f}× {}", *record.baseline->speedup(),
                   record.baseline->others.empty() ? "PyTorch" : record.baseline->fastest().first);
}

QVariant attempt_data(const Attempt& attempt, bool is_best, bool is_edited, int column, int role) {
    const auto& verdict = attempt.verdict;
    const bool is_result = column == AttemptsModel::Result;
    if (role == Qt::FontRole && is_best) return bold_font();
    if (role == Qt::TextAlignmentRole && is_result)
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::ForegroundRole && is_result && verdict.outcome() == Outcome::Infeasible)
        return colours().bad;
    if (role == Qt::ForegroundRole && !is_result && is_edited) return colours().warning;
    if (role == Qt::ToolTipRole)
        return tool_tip(qformat("{}#{} by {}: {}\n{}\n{}",
                                is_edited ? "● It has an edit that is not verified.\n" : "", attempt.number,
                                attempt.author.name, attempt.candidate.summary, describe_result(verdict),
                                describe_standing(verdict))
                            .trimmed());
    if (role != Qt::DisplayRole) return {};
    if (is_result) return short_result(verdict);
    return qformat("{} {}{}{}{}", attempt.number, is_edited ? "● " : "", is_best ? "★ " : "",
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
    session.on<TaskChanged>(this, [this](const auto& changed) {
        if (changed.problem < rowCount())
            emit dataChanged(index_of({changed.problem}), index_of({changed.problem}, Result));
    });
    session.on<EditChanged>(this, [this] {
        const auto place = session_.selection.place();
        if (place.problem < 0 || place.problem >= rowCount() || place.attempt >= listed_[place.problem])
            return;
        for (const auto each : {place, Place{place.problem}})
            emit dataChanged(index_of(each), index_of(each));
    });
    session.on<events::Configured>(this, [this] {
        if (rowCount() > 0) emit dataChanged(index_of({0}), index_of({rowCount() - 1}, Result));
    });
}

/// What sets a problem apart from others of its name and target.
QString AttemptsModel::distinction_of(const Problem& problem) const {
    QStringList words;
    for (const auto& record : session_.problems()) {
        const auto& other = record.problem;
        if (&other == &problem || other.task.name != problem.task.name || other.target != problem.target)
            continue;
        const auto known = words.size();
        for (const auto& [name, size] : problem.sizes) {
            if (!other.sizes.contains(name) || other.sizes.at(name) != size)
                words.append(qformat("{}={}", name, size));
        }
        if (other.dtype != problem.dtype)
            words.append(problem.dtype ? qt(name_of(*problem.dtype)) : "its own types");
        if (other.chip != problem.chip)
            words.append(problem.chip.empty() ? "the usual chip" : qt(problem.chip));
        if (words.size() == known) words.append(qt(problem.id.substr(0, 6)));
    }
    words.removeDuplicates();
    return words.join(", ");
}

QString AttemptsModel::standing_of(int problem) const {
    const auto& record = session_.problems()[problem];
    const auto& id = record.problem.id;
    const auto& wishes = session_.wishes(id);
    const auto remark = qt(session_.remark_on(problem));
    const bool is_stuck = remark.startsWith("cannot be drafted");
    QStringList words{wishes.is_archived ? "archived"
                      : wishes.is_paused ? "paused"
                                         : "",
                      distinction_of(record.problem),
                      is_stuck ? remark : qformat("{} of {}", record.generated(), session_.budget_of(id))};
    if (const auto best = session_.best_of(problem); best.attempt >= 0) {
        const auto& latency = *session_.outline(best).verdict.latency;
        words.append(qformat("{}{}", name_of(latency.kind), latency.by_size.empty() ? "" : " means"));
    }
    Usage spent;
    for (const auto& attempt : record.attempts) spent += attempt.usage;
    if (spent.tokens() > 0)
        words.append(spent.cost ? qformat("cost {:.4f}", *spent.cost) : qformat("{} tokens", spent.tokens()));
    if (!is_stuck) words.append(remark);
    words.removeAll("");
    return words.join(" · ");
}

QVariant AttemptsModel::problem_data(int problem, int column, int role) const {
    const auto& record = session_.problems()[problem];
    const auto best = session_.best_of(problem);
    if (column == Result)
        return role == Qt::DisplayRole
                   ? headline(record, best.attempt < 0 ? nullptr : &session_.outline(best))
                   : QVariant();
    if (role == kStandingRole) return standing_of(problem);
    if (role == kProgressRole)
        return static_cast<double>(record.generated()) / std::max(session_.budget_of(record.problem.id), 1);
    if (role == Qt::ToolTipRole)
        return tool_tip(qformat("{}\n{}\n", record.problem.label(), record.problem.describe_sizes()) +
                        standing_of(problem));
    if (role != Qt::DisplayRole) return {};
    const auto& work = session_.work;
    const bool is_edited =
        work.has_edit_of(record.problem) || std::ranges::any_of(record.attempts, [&](const Attempt& attempt) {
            return work.has_edit_of(attempt);
        });
    return qformat("{}{}{}", is_edited ? "● " : "", record.problem.warnings.empty() ? "" : "⚠ ",
                   record.problem.label());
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
    emit dataChanged(index_of({problem}), index_of({problem}, Result));
    // The star may have moved.
    if (const int attempts = rowCount(index_of({problem})); attempts > 0)
        emit dataChanged(index_of({problem, 0}), index_of({problem, attempts - 1}, Result));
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
    if (place.attempt < 0) return problem_data(place.problem, index.column(), role);
    const auto& attempt = session_.outline(place);
    return attempt_data(attempt, place == session_.best_of(place.problem), session_.work.has_edit_of(attempt),
                        index.column(), role);
}

QVariant AttemptsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    static const QStringList short_names{"Attempt", "Result"};
    static const QStringList names{
        "★ is the best, ✎ a hand edit, ↺ a redo, and ● has an edit that is not verified",
        "The latency, or the gate that failed. Each task says whether its times are measured or modelled"};
    if (orientation != Qt::Horizontal || (role != Qt::DisplayRole && role != Qt::ToolTipRole)) return {};
    return (role == Qt::DisplayRole ? short_names : names).value(section);
}

}  // namespace evokernel::ui
