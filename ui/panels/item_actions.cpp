#include "ui/panels/item_actions.h"

namespace evokernel::ui {
namespace {

enum class ReachChoice { Everywhere, Target, Task };

}  // namespace

ItemActions::ItemActions(QWidget& view, Session& session, std::function<std::string()> current)
    : pin(make_steering(view, "Pin", Steering::Pinned,
                        "Use this item wherever it applies, from the next attempt on")),
      ban(make_steering(view, "Ban", Steering::Banned,
                        "Never retrieve this item, and take its steps out, from the next attempt on")),
      reach(make_choice(view.objectName() + "_reach", {"everywhere", "on this target", "for this task"})),
      session_(session),
      current_(std::move(current)) {
    session.on<events::MemoryChanged, events::Configured, Selected>(&view, [this] { refresh(); });
    reach->setToolTip("Where a pin or a ban holds");
    reach->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    QObject::connect(reach, &QComboBox::currentIndexChanged, &view, [this] { refresh(); });
    pin->setEnabled(false);
    ban->setEnabled(false);
}

QAction* ItemActions::make_steering(QWidget& view, const QString& text, Steering steering,
                                    const QString& meaning) {
    auto* action =
        make_action(view, view.objectName() + "_" + text.toLower(), text, text.front(), meaning,
                    [this, steering] { session_.memory_edits.toggle(current_(), steering, chosen_reach()); });
    action->setCheckable(true);
    return action;
}

Reach ItemActions::chosen_reach() const {
    const auto* record = session_.selection.problem();
    switch (static_cast<ReachChoice>(reach->currentIndex())) {
        case ReachChoice::Target: return {.target = session_.target()};
        case ReachChoice::Task: return {.task = record == nullptr ? "" : record->problem.task.name};
        default: return {};
    }
}

void ItemActions::refresh() const {
    const auto* row = session_.memory().find(current_());
    const auto steering = row == nullptr ? Steering::Free : row->item.steering_for(chosen_reach());
    pin->setChecked(steering == Steering::Pinned);
    ban->setChecked(steering == Steering::Banned);
    auto obstacle = row == nullptr ? "Select a memory item first."
                                   : because(steering == Steering::Retired, "This item is retired.");
    if (!obstacle)
        obstacle =
            because(reach->currentIndex() > 0 && chosen_reach().is_everywhere(), "Select a task first.");
    if (!obstacle) obstacle = session_.obstacle_to_writing();
    allow_unless(*ban, obstacle);
    const auto& roles = session_.configuration();
    if (!obstacle && !roles.drafts_by_prompt && !roles.refines_by_prompt && steering != Steering::Pinned)
        obstacle =
            because(!row->item.recipe, "The built-in generator reads no prose, and this item has no recipe.");
    allow_unless(*pin, obstacle);
}

}  // namespace evokernel::ui
