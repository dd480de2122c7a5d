#include "ui/session.h"

#include "core/memory/values.h"
#include "core/workspace/workspace.h"
#include "ui/parts/text.h"

namespace evokernel::ui {
namespace {

class Reversible : public QUndoCommand {
public:
    Reversible(const QString& text, std::function<void()> forth, std::function<void()> back)
        : QUndoCommand(caption(text.left(60))), forth_(std::move(forth)), back_(std::move(back)) {}

    void redo() override { forth_(); }
    void undo() override { back_(); }

private:
    std::function<void()> forth_;
    std::function<void()> back_;
};

}  // namespace

Session::Session(const EngineOptions& options)
    : workspace_(options.workspace),
      configuration_{.options = options},
      engine_(options, [this](const Event& event) { receive(event); }) {}

// The stack would otherwise tell of being emptied when the members after it have gone.
Session::~Session() { undo_stack_.blockSignals(true); }

void Session::add_task(const commands::AddTask& task) {
    awaits_task_ = true;
    post(task);
}

void Session::step() {
    awaits_step_ = true;
    post(commands::Step{selected_problem()->problem.id});
}

void Session::configure(const Settings& settings) {
    ++unconfirmed_configurations_;
    configuration_.settings = settings;
    post(commands::Configure{settings});
    emit configured();
}

void Session::choose_crew(const EngineOptions& options) {
    ++unconfirmed_configurations_;
    configuration_.options = options;
    post(commands::ChooseGenerators{options});
}

void Session::hold_prompts(bool holds) {
    ++unconfirmed_configurations_;
    configuration_.holds_prompts = holds;
    post(commands::HoldPrompts{holds});
}

std::optional<QString> Session::obstacle_to_writing() const {
    if (!is_open()) return "No workspace is open.";
    if (is_read_only_) return "This workspace is read-only.";
    return std::nullopt;
}

Attempt Session::whole(Place place) try {
    return archive_->attempt(outline(place).commit);
} catch (const std::exception& error) {
    fail(error.what());
    return outline(place);
}

std::optional<Place> Session::find(const std::string& commit) const {
    const auto found = places_.find(commit);
    return found == places_.end() ? std::nullopt : std::optional(found->second);
}

int Session::row_of(const std::string& problem) const { return rows_.at(problem); }

events::Guided Session::guidance() const {
    const auto found =
        selected_problem() == nullptr ? guidance_.end() : guidance_.find(selected_problem()->problem.id);
    return found == guidance_.end() ? events::Guided{} : found->second;
}

const ProblemRecord* Session::selected_problem() const {
    return selection_.problem < 0 ? nullptr : &problems_[selection_.problem];
}

const std::string& Session::target() const {
    return selected_problem() != nullptr ? selected_problem()->problem.target
                                         : configuration_.settings.target;
}

void Session::select(Place place) {
    if (std::exchange(selection_, place) == place) return;
    selected_ = place.attempt < 0 ? std::nullopt : std::optional(whole(place));
    emit selection_changed();
}

void Session::go_to(Place place) {
    if (place.attempt >= 0) set_following(false);
    select(place);
}

void Session::set_following(bool following) {
    awaits_step_ = awaits_task_ = false;
    if (std::exchange(is_following_, following) == following) return;
    emit following_changed(following);
    if (following && selected_problem() != nullptr)
        select({selection_.problem, static_cast<int>(selected_problem()->attempts.size()) - 1});
}

void Session::select_item(const std::string& item) {
    if (std::exchange(selected_item_, item) != item) emit item_selected();
}

MemoryItem Session::whole(const MemoryItem& item) try {
    auto copy = item;
    if (copy.code.empty()) copy.code = archive_->code_of(item.id);
    return copy;
} catch (const std::exception& error) {
    fail(error.what());
    return item;
}

std::vector<ValueStep> Session::history_of(const MemoryRow& row) try {
    std::vector<ValueStep> steps;
    Values values;
    for (const auto& [commit, update] : archive_->value_log(row.item.id)) {
        values.apply(update);
        if (update.target == row.target)
            steps.push_back({commit, update, values.of(update.item, update.stage, update.target).q});
    }
    return steps;
} catch (const std::exception& error) {
    fail(error.what());
    return {};
}

void Session::steer(const std::string& item, Steering steering) {
    const auto* row = memory_.find(item);
    if (row == nullptr || row->item.steering == steering) return;
    if (const auto obstacle = obstacle_to_writing()) return fail(obstacle->toStdString());
    const auto to = [this, item](Steering state) {
        return [=, this] {
            post(commands::Steer{item, state});
            // Shown at once, since the engine may be busy for seconds, and will hear of it before it plans
            // again.
            events::MemoryChanged changed{{*memory_.find(item)}};
            changed.rows.front().item.steering = state;
            handle(changed);
        };
    };
    constexpr std::array kVerbs{"freeing", "pinning", "banning", "retiring"};
    undo_stack_.push(
        new Reversible(qformat("{} “{}”", kVerbs.at(static_cast<std::size_t>(steering)), row->item.title),
                       to(steering), to(row->item.steering)));
}

void Session::put_item(const MemoryItem& item) {
    if (const auto obstacle = obstacle_to_writing()) return fail(obstacle->toStdString());
    const auto put = [this](const MemoryItem& version) {
        return [this, version] { post(commands::PutItem{version}); };
    };
    if (const auto* row = memory_.find(item.id)) {
        undo_stack_.push(
            new Reversible(qformat("editing “{}”", item.title), put(item), put(whole(row->item))));
        return;
    }
    // An attempt may have used it meanwhile, so it is retired and never removed.
    const auto add = [this, item] {
        post(memory_.find(item.id) == nullptr ? EngineCommand(commands::PutItem{item})
                                              : commands::Steer{item.id, Steering::Free});
    };
    undo_stack_.push(new Reversible(qformat("adding “{}”", item.title), add,
                                    [this, id = item.id] { post(commands::Steer{id, Steering::Retired}); }));
}

}  // namespace evokernel::ui
