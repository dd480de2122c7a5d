#include "core/domain/varying.h"
#include "core/service/explanation.h"
#include "ui/models/gates.h"
#include "ui/panels/panels.h"
#include "ui/widgets/page.h"

namespace evokernel::ui {
namespace {

class VerdictPanel : public QWidget {
public:
    explicit VerdictPanel(Session& session) : session_(session) {
        for (auto& cell : cells_) {
            cell = make_label("gate");
            cell->setAlignment(Qt::AlignCenter);
            cell->setAutoFillBackground(true);
            cell->setMargin(2);
            cell->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
            cell->setWordWrap(false);
        }
        gates_ = make_row({cells_.begin(), cells_.end()});
        stack(*this, {gates_, &page_}, &page_);
        const auto stale = refresh_lazily(*this, [this] { refresh(); });
        session.on<VerdictShown, SizeChosen, TaskChanged>(this, stale);
        session.on<events::BaselineMeasured>(this, [this, stale](const auto& timed) {
            if (session_.row_of(timed.baseline.problem) == session_.selection.place().problem) stale();
        });
    }

private:
    void refresh() {
        const auto* record = session_.selection.problem();
        const auto* attempt = session_.work.shown();
        gates_->setVisible(attempt != nullptr);
        page_.begin();
        if (attempt != nullptr) {
            show_gates(attempt->verdict);
            describe_attempt(*attempt, *record);
        } else if (record != nullptr) {
            describe_problem(record->problem);
        }
        if (record != nullptr) {
            const auto* shown = attempt != nullptr ? attempt : record->best();
            if (record->baseline && shown != nullptr && record->baseline->commit == shown->commit)
                page_.add("Baseline", qt(describe_baseline(*record->baseline)));
            for (const auto& warning : record->problem.warnings)
                page_.add("⚠", sentence(warning), colours().warning);
        }
        page_.finish();
    }

    void show_gates(const Verdict& verdict) {
        for (std::size_t i = 0; const auto& cell : gates_of(verdict)) {
            const auto colour = colour_of(cell.gate.status);
            const bool is_timed = cell.name == "Latency" && verdict.latency && !verdict.awaits_timing();
            const bool is_mean =
                is_timed && !verdict.latency->by_size.empty() && session_.selection.sizes().empty();
            QPalette palette;
            palette.setColor(QPalette::Window, colours().tint(colour, 0.14));
            palette.setColor(QPalette::WindowText, colour);
            cells_[i]->setPalette(palette);
            cells_[i++]->setText(
                symbol_of(cell.gate.status) + " " +
                (is_timed ? qt(format_duration(session_.selection.microseconds_of(*verdict.latency)))
                          : cell.name) +
                "\n" +
                (is_timed ? qt(name_of(verdict.latency->kind)) + (is_mean ? " mean" : "") : cell.standing()));
        }
    }

    void describe_problem(const Problem& problem) {
        page_.add(qt(problem.label()), "Sizes: " + qt(problem.describe_sizes()));
        if (const auto remark = session_.remark_on(session_.selection.place().problem); !remark.empty())
            page_.add("", sentence(remark.starts_with("cannot") ? "it " + remark : remark));
        for (const auto& [side, tensors] :
             {std::pair{"in", &problem.inputs}, std::pair{"out", &problem.outputs}}) {
            for (int position = 0; const auto& tensor : *tensors)
                page_.add(qformat("{}[{}]", side, position++),
                          qformat("{}: {} {}", tensor.name, name_of(tensor.dtype), format_extents(tensor)));
        }
        if (problem.graph) page_.add("Operators", qt(join(problem.graph->operators(), ", ")));
        if (!problem.paper_shortcuts.empty())
            page_.add("The paper's check would pass", qt(join(problem.paper_shortcuts, "; ")));
    }

    void describe_attempt(const Attempt& attempt, const ProblemRecord& record) {
        const auto& verdict = attempt.verdict;
        page_.add(qformat("{}: {}", session_.work.shows_try() ? "Tried" : fmt::format("#{}", attempt.number),
                          verdict.feasible() ? describe_standing(verdict)
                                             : std::string(name_of(verdict.outcome()))),
                  qt(attempt.candidate.summary));
        if (verdict.is_shrunken) page_.add("Sizes", qt(describe_outcome(verdict)));
        if (attempt.redoes > 0)
            page_.add("Redo", qt(describe_redo(attempt, record.attempts.at(attempt.redoes - 1))),
                      colours().violet);
        if (!attempt.interventions.empty())
            page_.add("Steered", qt(describe_interventions(attempt)), colours().violet);
        if (attempt.repeats != 0)
            page_.add("", qformat("It repeats #{}, and shares its verdict.", attempt.repeats));
        describe_failure(verdict);
        for (const auto& warning : verdict.warnings) page_.add("⚠", qt(warning), colours().warning);
        if (verdict.latency) describe_time(*verdict.latency);
        if (verdict.modelled)
            page_.add("On the emulator",
                      qformat("{} modelled", format_duration(verdict.modelled->microseconds)));
        if (!verdict.audit.model.empty()) page_.add("Audit", qt(describe_audit(verdict.audit)));

        const auto usage = describe_usage(attempt.usage);
        page_.add_aside(
            qformat("By {}{}, under the {} check{}. {}{}. ", attempt.author.name,
                    usage.empty() ? "" : " (" + usage + ")", name_of(verdict.settings.check),
                    verdict.host.empty() ? "" : " on " + verdict.host,
                    verdict.feasible() ? verdict.correctness.message + ". " : "",
                    session_.work.shows_try() ? "It is on no record" : "Commit " + attempt.short_commit()));
        if (const auto parent = session_.find(attempt.parent))
            page_.append_link(qformat("Its parent is #{}.", parent->attempt + 1),
                              [this, parent] { session_.selection.go_to(*parent); });
    }

    /// The rest of its profile has a page of its own.
    void describe_time(const Latency& latency) {
        page_.add("Latency", qt(describe_timing(latency)));
        if (latency.is_disturbed) return;
        const auto& profile = latency.profile;
        page_.add("Bottleneck", sentence(profile.bottleneck) + " " + qt(profile.diagnosis) + " ");
        page_.append_link("See the profile.", [this] { session_.publish(PanelWanted{"profile"}); });
        const auto at = std::ranges::find(latency.by_size, session_.selection.sizes(), &SizeLatency::sizes);
        const double bound = at == latency.by_size.end() ? latency.bound_us : at->bound_us;
        const double distance = session_.selection.microseconds_of(latency) / bound;
        if (bound > 0)
            page_.add("Bound", qformat("Its bytes and arithmetic need about {}{}{}, and it takes {}.",
                                       format_duration(bound), latency.by_size.empty() ? "" : " ",
                                       session_.selection.describe_sizes(latency),
                                       distance < 1.05 ? "no more" : fmt::format("{:.1f}x that", distance)));
        if (const auto& once = latency.preparation)
            page_.add("Once", qformat("Preparing {} of weights takes {}.", format_bytes(once->bytes),
                                      format_duration(once->microseconds)));
    }

    void describe_failure(const Verdict& verdict) {
        for (const auto& cell : gates_of(verdict)) {
            if (cell.gate.status == GateStatus::Passed || cell.gate.message.empty()) continue;
            const bool is_output = cell.name == "Compile";
            page_.add(cell.name, is_output ? "" : qt(abridge(cell.gate.message, 4000)),
                      colour_of(cell.gate.status));
            if (is_output) page_.add_code(cell.gate.message);
        }
        if (!verdict.mismatch) return;
        page_.add("→", "");
        page_.append_link(verdict.wrong_part.empty()
                              ? "See its tensors beside PyTorch's"
                              : qformat("See the tensors of {}, the first wrong part", verdict.wrong_part),
                          [this, part = verdict.wrong_part] {
                              session_.parts.select(part);
                              session_.publish(PanelWanted{"tensors"});
                          });
    }

    Session& session_;
    std::array<QLabel*, 4> cells_{};
    QWidget* gates_;
    Page& page_ = *new Page("verdict", "The selected attempt's gates appear here.");
};

}  // namespace

QWidget* make_verdict_panel(Session& session) { return new VerdictPanel(session); }

}  // namespace evokernel::ui
