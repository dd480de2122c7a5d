#include "ui/dialogs/dialogs.h"
#include "ui/dialogs/picker.h"
#include "ui/window/commands.h"

namespace evokernel::ui {
namespace {

constexpr int kMostOfAKind = 20;

void offer_everything(Offers& offers, Session& session, const QWidget& window) {
    auto& selection = session.selection;
    offers.allow(kMostOfAKind);
    for (int row = 0; row < std::ssize(session.problems()) && offers.has_room(); ++row)
        offers.add_if_named("Task: " + qt(session.problems()[row].problem.label()),
                            [&session, row] { session.selection.go_to(session.best_of(row)); });
    offers.allow(kMostOfAKind);
    for (auto* action : commands_of(window)) {
        if (action->isEnabled())
            offers.add_if_named(
                "Command: " + name_of_command(*action) + "   " + action->shortcut().toString(),
                [action] { action->trigger(); });
    }
    offers.allow(kMostOfAKind);
    if (const auto* record = selection.problem()) {
        for (const auto& attempt : record->attempts)
            offers.add_if_named(qformat("Attempt: #{} {} {}", attempt.number, attempt.short_commit(),
                                        attempt.candidate.summary),
                                [&selection, place = Place{selection.place().problem, attempt.number - 1}] {
                                    selection.go_to(place);
                                });
    }
    offers.allow(kMostOfAKind);
    const auto& memory = session.memory();
    for (int position = 0; position < memory.size() && offers.has_room(); ++position) {
        const auto& row = memory.at(position);
        if (memory.stands_for(row, session.target()))
            offers.add_if_named("Item: " + qt(row.item.title),
                                [&selection, &row] { selection.open_item(row.item.id); });
    }
}

}  // namespace

void open_locator(Session& session, QWidget* window) {
    open_picker(window, "Go to", "A task, an attempt, an item or a command",
                [&session, window](Offers& offers) { offer_everything(offers, session, *window); });
}

}  // namespace evokernel::ui
