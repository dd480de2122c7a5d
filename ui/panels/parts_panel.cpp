#include "core/domain/varying.h"
#include "ui/panels/panels.h"
#include "ui/widgets/bars.h"
#include "ui/widgets/graph_view.h"

namespace evokernel::ui {
namespace {

using ShownPart = KernelParts::Shown;

/// So many times its bound, a part has much to gain.
constexpr double kFarFromBound = 2;

QString distance_of(const ShownPart& part) {
    return part.bound_us > 0 && part.microseconds > 0
               ? qformat("{:.1f}x its bound", part.microseconds / part.bound_us)
               : "";
}

Role colour_of_part(const ShownPart& part) {
    if (part.bound_us <= 0 || part.microseconds <= 0) return &Colours::muted;
    return part.microseconds < kFarFromBound * part.bound_us ? &Colours::good : &Colours::warning;
}

/// The selected kernel as a graph of its parts, and what a person can ask for one of them.
class PartsPanel : public QWidget {
public:
    explicit PartsPanel(Session& session) : session_(session) {
        detail_->setWordWrap(false);
        detail_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        auto* tools = make_row({detail_, make_button(freeze_), make_button(aim_), make_button(hand_)}, 2);
        static_cast<QBoxLayout*>(tools->layout())->setStretch(0, 1);
        stack(*this, {strip_, graph_, tools}, graph_);
        graph_->setContextMenuPolicy(Qt::ActionsContextMenu);
        graph_->addActions({freeze_, aim_, hand_});
        make_action(*graph_, "release_parts", "Thaw all, and aim at none", "", "", [this] {
            if (session_.selection.problem() != nullptr)
                wish([](TaskWishes& wishes) {
                    wishes.frozen.clear();
                    wishes.aim.clear();
                });
        });
        make_action(*graph_, "no_part", "Select no part", "Esc", "", [this] { session_.parts.select(""); });
        session.on<Selected, PartsRead, PartSelected, TaskChanged, events::StateChanged>(
            this, refresh_lazily(*this, [this] { refresh(); }));
    }

private:
    const Problem& problem() const { return session_.selection.problem()->problem; }
    void wish(const std::function<void(TaskWishes&)>& change) { session_.wish(problem().id, change); }

    void refresh() {
        if (!session_.parts.are_read()) return allow_actions();
        const auto& parts = session_.parts.all();
        double total = 0;
        for (const auto& part : parts) total += part.microseconds;
        std::vector<GraphView::Node> nodes;
        std::vector<GraphView::Edge> edges;
        std::vector<Bars::Bar> bars;
        std::map<int, int> rows;
        for (const auto& part : parts) {
            auto node = node_of(part, total);
            for (const auto source : part.sources) {
                node.column = std::max(node.column, nodes.at(source).column + 1);
                edges.push_back({source, nodes.size()});
            }
            node.row = rows[node.column]++;
            if (total > 0 && parts.size() > 1)
                bars.push_back({qt(part.name), part.microseconds, colour_of_part(part), node.tip,
                                node.is_selected, node.open});
            nodes.push_back(std::move(node));
        }
        strip_->draw(std::move(bars));
        graph_->draw(std::move(nodes), std::move(edges),
                     !session_.parts.failure().empty() ? sentence(session_.parts.failure())
                     : parts.empty()                   ? "Only a kernel that the compiler wrote has parts."
                     : problem().varying.empty()
                         ? ""
                         : qformat("At {}. The profile has the parts at the size that you choose.",
                                   format_sizes(call_sizes(problem()))));
        allow_actions();
    }

    GraphView::Node node_of(const ShownPart& part, double total) const {
        const auto& wishes = session_.wishes(problem().id);
        const auto* state = wishes.is_frozen(part.name) ? ", frozen"
                            : wishes.aim == part.name   ? ", aimed at"
                                                        : "";
        const auto time = total > 0 ? qformat("{:.0f}% · {}", 100 * part.microseconds / total,
                                              format_duration(part.microseconds))
                                    : "not timed";
        QStringList details{time, distance_of(part),
                            part.author.empty() ? "by the compiler" : "by " + qt(part.author)};
        details.removeAll("");
        return {.label = qt(part.name) + state,
                .tip = qformat("{}: {}\n", part.name, join(part.operators, ", ")) + details.join(", ") +
                       "\n" + qt(join(part.steps, "\n")),
                .colour = *state != 0 ? colours().violet : colours().*colour_of_part(part),
                .is_selected = part.name == session_.parts.selected_name(),
                .open = [this, name = part.name] { session_.parts.select(name); },
                .details = details,
                .share = total > 0 ? std::optional(part.microseconds / total) : std::nullopt};
    }

    QString describe(const ShownPart& part) const {
        const auto task = qt(problem().task.text).split('\n');
        QStringList lines;
        for (const int line : part.lines)
            lines.append(qformat("line {}: ", line) + task.value(line - 1).trimmed());
        return lines.isEmpty() ? qt(join(part.operators, ", ")) : "From " + lines.join("; ");
    }

    void allow_actions() {
        const auto* part = session_.parts.selected();
        const auto obstacle =
            first_of({because(part == nullptr, "Select a part first."), session_.obstacle_to_writing()});
        const auto wishes = part == nullptr ? TaskWishes() : session_.wishes(problem().id);
        const bool is_frozen = part != nullptr && wishes.is_frozen(part->name);
        const auto frozen = because(is_frozen, "This part is frozen.");
        freeze_->setChecked(is_frozen);
        aim_->setChecked(part != nullptr && wishes.aim == part->name);
        const auto infeasible = because(!obstacle && !session_.selection.attempt()->verdict.feasible(),
                                        "This kernel did not pass.");
        allow_unless(*freeze_, first_of({obstacle, is_frozen ? std::nullopt : infeasible}));
        allow_unless(*aim_, first_of({obstacle, frozen}));
        allow_unless(*hand_, first_of({obstacle, frozen, infeasible}));
        const auto text = part == nullptr ? "Select a part to mark it everywhere." : describe(*part);
        detail_->setText(" " + text);
        detail_->setToolTip(tool_tip(text));
        set_colour(*detail_, part == nullptr ? &Colours::muted : &Colours::text);
    }

    void freeze(bool freezes) {
        wish([&, &part = *session_.parts.selected()](TaskWishes& wishes) {
            std::erase_if(wishes.frozen, [&](const FrozenPart& each) { return each.name == part.name; });
            if (freezes) wishes.frozen.push_back(part.frozen);
            if (freezes && wishes.aim == part.name) wishes.aim.clear();
        });
    }

    Session& session_;
    Bars* strip_ = new Bars("part_shares", Bars::Form::Shares);
    GraphView* graph_ = new GraphView("parts");
    QLabel* detail_ = make_label("part_detail");
    QAction* freeze_ =
        make_toggle(*this, "freeze_part", "Freeze", "Later attempts keep this part as it is here",
                    [this](bool freezes) { freeze(freezes); });
    QAction* aim_ = make_toggle(
        *this, "aim_at_part", "Aim here", "Later attempts change only this part", [this](bool aims) {
            wish([&](TaskWishes& wishes) { wishes.aim = aims ? session_.parts.selected_name() : ""; });
        });
    QAction* hand_ = make_action(
        *this, "hand_to_model", "Hand to a model", "",
        "Have a language model write this part now. With none chosen, you get the prompt to paste", [this] {
            session_.selection.await_attempt();
            session_.post(
                commands::HandToModel{session_.selection.attempt()->commit, session_.parts.selected_name()});
        });
};

}  // namespace

QWidget* make_parts_panel(Session& session) { return new PartsPanel(session); }

}  // namespace evokernel::ui
