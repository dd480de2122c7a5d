#include "ui/session/memory_edits.h"

#include "ui/session/session.h"

namespace evokernel::ui {
namespace {

struct Reversible : QUndoCommand {
    void redo() override { forth(); }
    void undo() override { back(); }

    std::function<void()> forth;
    std::function<void()> back;
};

}  // namespace

void MemoryEdits::make(const QString& text, std::function<void()> forth, std::function<void()> back) {
    if (const auto obstacle = session_.obstacle_to_writing()) return session_.fail(*obstacle);
    auto* change = new Reversible;
    change->setText(caption(text.left(60)));
    change->forth = std::move(forth);
    change->back = std::move(back);
    push(change);
}

void MemoryEdits::toggle(const std::string& item, Steering steering, const Reach& reach) {
    const auto* row = session_.memory().find(item);
    if (row == nullptr) return;
    auto before = row->item.exceptions;
    before.insert(before.begin(), SteeringRule{row->item.steering});
    const auto after = row->item.steering_for(reach) == steering ? Steering::Free : steering;
    constexpr std::array kVerbs{"freeing", "pinning", "banning", "retiring"};
    make(
        qformat("{} “{}”", kVerbs.at(static_cast<std::size_t>(after)), row->item.title),
        [=, this] { session_.post(commands::Steer{item, after, reach}); },
        [=, this] {
            for (const auto& rule : before) session_.post(commands::Steer{item, rule.state, rule.reach});
        });
}

/// An attempt may have used a new item meanwhile, so undoing retires it and never removes it.
void MemoryEdits::put(const MemoryItem& item, const MemoryItem& before) {
    const bool is_new = before.id.empty();
    make(
        qformat("{} “{}”", is_new ? "adding" : "editing", item.title),
        [=, this] {
            const bool is_retired = is_new && session_.memory().find(item.id) != nullptr;
            session_.post(is_retired ? EngineCommand(commands::Steer{item.id}) : commands::PutItem{item});
        },
        [=, this] {
            session_.post(is_new ? EngineCommand(commands::Steer{item.id, Steering::Retired})
                                 : commands::PutItem{before});
        });
}

}  // namespace evokernel::ui
