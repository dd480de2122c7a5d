#include "ui/panels/item_actions.h"

namespace evokernel::ui {

ItemActions::ItemActions(QWidget& view, Session& session, std::function<std::string()> current)
    : pin(make_toggle(view, "Pin", Steering::Pinned,
                      "Use this item wherever it applies, from the next attempt on")),
      ban(make_toggle(view, "Ban", Steering::Banned, "Never retrieve this item, from the next attempt on")),
      session_(session),
      current_(std::move(current)) {
    session.on<events::MemoryChanged, events::Configured>(&view, [this] { refresh(); });
    pin->setEnabled(false);
    ban->setEnabled(false);
}

QAction* ItemActions::make_toggle(QWidget& view, const QString& text, Steering steering,
                                  const QString& meaning) {
    auto* action = make_action(view, view.objectName() + "_" + text.toLower(), text, text.front(), meaning,
                               [this, steering] { session_.memory_edits.toggle(current_(), steering); });
    action->setCheckable(true);
    return action;
}

void ItemActions::refresh() const {
    const auto* row = session_.memory().find(current_());
    const auto steering = row == nullptr ? Steering::Free : row->item.steering;
    pin->setChecked(steering == Steering::Pinned);
    ban->setChecked(steering == Steering::Banned);
    auto obstacle = row == nullptr ? "Select a memory item first."
                                   : because(steering == Steering::Retired, "This item is retired.");
    if (!obstacle) obstacle = session_.obstacle_to_writing();
    allow_unless(*ban, obstacle);
    const auto& roles = session_.configuration();
    if (!obstacle && !roles.drafts_by_prompt && !roles.refines_by_prompt && steering != Steering::Pinned)
        obstacle =
            because(!row->item.recipe, "The built-in generator reads no prose, and this item has no recipe.");
    allow_unless(*pin, obstacle);
}

}  // namespace evokernel::ui
