#include "ui/session/working_copy.h"

#include "core/backend/language/skeleton.h"
#include "ui/session/session.h"

namespace evokernel::ui {
namespace {

std::string skeleton_name(const std::string& problem) { return "new-" + problem; }
std::string schedule_name(const std::string& kernel) { return kernel + "-schedule"; }

}  // namespace

WorkingCopy::WorkingCopy(Session& session) : session_(session) {
    session.on<Selected>(this, [this] { load(); });
    session.on<events::AttemptRecorded>(this, [this](const auto& made) { follow_record(made.attempt); });
    session.on<events::EditTried>(this, [this](const auto& result) {
        const Attempt& tried = result.attempt;
        if (name_ != (tried.parent.empty() ? skeleton_name(tried.problem) : tried.parent)) return;
        tried_ = tried;
        session_.publish(VerdictShown{});
    });
}

void WorkingCopy::load() {
    const auto* record = session_.selection.problem();
    const auto* attempt = session_.selection.attempt();
    name_ = attempt != nullptr                                  ? attempt->commit
            : record != nullptr && has_edit_of(record->problem) ? skeleton_name(record->problem.id)
                                                                : "";
    const auto edit = session_.edit(name_);
    source_ = edit ? Source::from_text(*edit) : attempt != nullptr ? attempt->candidate.source : Source();
    tried_.reset();
    if (edited_steps()) preview();
    session_.publish(VerdictShown{});
}

bool WorkingCopy::has_edited_source() const { return session_.has_edit(name_); }

std::optional<std::string> WorkingCopy::edited_steps() const { return session_.edit(schedule_name(name_)); }

bool WorkingCopy::has_edit_of(const Attempt& attempt) const {
    return session_.has_edit(attempt.commit) || session_.has_edit(schedule_name(attempt.commit));
}

bool WorkingCopy::has_edit_of(const Problem& problem) const {
    return session_.has_edit(skeleton_name(problem.id));
}

void WorkingCopy::edit_source(Source source) {
    const auto* attempt = session_.selection.attempt();
    session_.selection.set_following(false);
    source_ = std::move(source);
    const bool differs = attempt == nullptr || source_ != attempt->candidate.source;
    session_.keep_edit(name_, differs ? std::optional(source_.text()) : std::nullopt);
    session_.publish(EditChanged{});
    if (!differs && std::exchange(tried_, std::nullopt)) session_.publish(VerdictShown{});
}

void WorkingCopy::edit_steps(std::optional<std::string> steps) {
    if (!steps) return discard();
    session_.selection.set_following(false);
    const bool is_first = !edited_steps();
    session_.keep_edit(schedule_name(name_), std::move(steps));
    if (is_first) session_.publish(SourceReplaced{});
    session_.publish(EditChanged{});
}

void WorkingCopy::preview() {
    requests::Preview request{session_.selection.problem()->problem, *session_.selection.attempt(),
                              *edited_steps()};
    session_.ask(std::move(request), this, [this, name = name_](requests::Preview& made) {
        if (name != name_ || made.steps != edited_steps()) return;
        if (made.failure.empty()) source_ = std::move(made.source);
        session_.publish(SourceReplaced{});
        session_.publish(SchedulePreviewed{made.remarks, made.failure});
    });
}

void WorkingCopy::begin_skeleton() try {
    const auto& problem = session_.selection.problem()->problem;
    if (!has_edit_of(problem)) session_.keep_edit(skeleton_name(problem.id), skeleton_for(problem));
    session_.selection.set_following(false);
    session_.selection.go_to({session_.selection.place().problem});
    load();
    session_.publish(SourceReplaced{});
    session_.publish(EditChanged{});
    session_.publish(PanelWanted{"editor"});
} catch (const Error& error) {
    session_.fail(sentence(error.what()));
}

void WorkingCopy::discard() {
    session_.keep_edit(name_, std::nullopt);
    session_.keep_edit(schedule_name(name_), std::nullopt);
    load();
    session_.publish(SourceReplaced{});
    session_.publish(EditChanged{});
}

commands::VerifyEdit WorkingCopy::as_edit() const {
    const auto* attempt = session_.selection.attempt();
    return {session_.selection.problem()->problem.id, attempt == nullptr ? "" : attempt->commit, source_,
            edited_steps()};
}

void WorkingCopy::verify(const std::string& edit_name) {
    auto edit = as_edit();
    edit.name = edit_name;
    if (edit.steps) sent_steps_[name_] = *edit.steps;
    session_.selection.set_following(false);
    session_.post(std::move(edit));
    session_.publish(EditSent{"Verifying"});
}

void WorkingCopy::try_out() {
    session_.selection.set_following(false);
    session_.post(commands::TryEdit{as_edit()});
    session_.publish(EditSent{"Trying"});
}

void WorkingCopy::compile() {
    session_.selection.set_following(false);
    session_.post(commands::Compile{session_.selection.problem()->problem.id, source_});
    session_.publish(EditSent{"Compiling"});
}

void WorkingCopy::follow_record(const Attempt& attempt) {
    if (!attempt.by_hand()) return;
    const auto name = attempt.parent.empty() ? skeleton_name(attempt.problem) : attempt.parent;
    const auto sent = sent_steps_.extract(name);
    const auto steps = session_.edit(schedule_name(name));
    const auto text = session_.edit(name);
    const bool has_typed_on =
        steps ? !sent || sent.mapped() != *steps : text && *text != attempt.candidate.source.text();
    const bool is_showing = name == name_;
    if (!has_typed_on) {
        session_.keep_edit(name, std::nullopt);
        session_.keep_edit(schedule_name(name), std::nullopt);
        if (is_showing) session_.selection.select(attempt);
        session_.publish(EditChanged{});
    }
    if (is_showing) session_.publish(EditVerified{attempt.number, has_typed_on});
}

const Attempt* WorkingCopy::shown() const { return tried_ ? &*tried_ : session_.selection.attempt(); }

Specimen WorkingCopy::specimen(const Source& source) const {
    Specimen specimen{session_.selection.problem()->problem, source, session_.selection.sizes()};
    if (const auto* attempt = shown()) {
        const auto& verdict = attempt->verdict;
        specimen.settings = verdict.settings;
        specimen.trial = verdict.failed_trial;
        if (!verdict.failed_sizes.empty()) specimen.sizes = verdict.failed_sizes;
    }
    return specimen;
}

}  // namespace evokernel::ui
