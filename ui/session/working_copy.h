#pragma once

#include <QObject>

#include "core/service/commands.h"
#include "core/service/events.h"

namespace evokernel::ui {

class Session;

// What a WorkingCopy publishes.

/// Some edit was begun, changed or dropped.
struct EditChanged {};

/// `source` was replaced by something other than typing in it or a change of selection.
struct SourceReplaced {};

/// `shown` has changed.
struct VerdictShown {};

struct SchedulePreviewed {
    std::vector<Finding> remarks;
    std::string failure;
};

/// The edit went to be verified, tried or compiled.
struct EditSent {
    QString doing;
};

struct EditVerified {
    int number = 0;
    bool has_typed_on = false;
};

/// The selected kernel as the user has changed it: in its source or in its schedule, but never in both. A
/// change is kept for each attempt until it is verified, so neither a run nor a change of selection loses it.
class WorkingCopy : public QObject {
public:
    explicit WorkingCopy(Session& session);

    /// Tells one kernel's edits from another's. Empty if the selection has no kernel.
    const std::string& name() const { return name_; }
    bool exists() const { return !name_.empty(); }

    /// While the schedule is edited, this is the last kernel that it gave.
    const Source& source() const { return source_; }
    bool has_edited_source() const;
    std::optional<std::string> edited_steps() const;
    bool is_edited() const { return has_edited_source() || edited_steps(); }

    /// Whether an attempt, or else a problem's skeleton, has an edit that is not verified.
    bool has_edit_of(const Attempt& attempt) const;
    bool has_edit_of(const Problem& problem) const;

    void edit_source(Source source);
    void edit_steps(std::optional<std::string> steps);

    /// Has the compiler write `source` from the edited steps.
    void preview();

    void begin_skeleton();
    void discard();

    void verify(const std::string& edit_name);
    void try_out();
    void compile();

    /// The edit as it was last tried, or else the selected attempt.
    const Attempt* shown() const;
    bool shows_try() const { return tried_.has_value(); }

    /// `source` on the inputs that `shown` failed on, or else at the chosen size.
    Specimen specimen(const Source& source) const;

private:
    commands::VerifyEdit as_edit() const;
    void load();
    void follow_record(const Attempt& attempt);

    Session& session_;
    std::string name_;
    Source source_;
    std::optional<Attempt> tried_;
    std::map<std::string, std::string> sent_steps_;  ///< by name
};

}  // namespace evokernel::ui
