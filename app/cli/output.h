#pragma once

#include <nlohmann/json.hpp>

#include "app/cli/arguments.h"
#include "core/base/descriptor.h"
#include "core/domain/json.h"
#include "core/records/records.h"
#include "core/service/events.h"
#include "core/service/trying.h"

// Results go to standard output, and progress to standard error.
namespace evokernel::cli {

void print_line(std::string_view text);

/// A file's text, with no line added.
void print_text(std::string_view text);
void print_json(const Json& object);

/// Ends a command with its result, in the form that was asked for.
ExitStatus print_done(const Arguments& arguments, const Json& object, std::string_view text);

/// Prints aligned columns under the first row.
void print_table(const std::vector<std::vector<std::string>>& rows);

void print_verdict(const Verdict& verdict);

/// What a person did to the run before `attempt`, and what came of it if that was a redo.
void print_steering(const Attempt& attempt, const ProblemRecord& record);

template <class T>
Json or_null(bool is_known, const T& get) {
    return is_known ? Json(get()) : Json();
}

template <class T>
Json or_null(const std::optional<T>& value) {
    return value ? Json(*value) : Json();
}

/// A member of what a pointer or an optional may hold.
template <class Maybe, class Member, class Owner>
Json or_null(const Maybe& maybe, Member Owner::* member) {
    return maybe ? Json(std::invoke(member, *maybe)) : Json();
}

inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
inline Json or_null(int number) { return number == 0 ? Json() : Json(number); }

/// The listed values of each size that varies, by its name.
Json varying_json(const Problem& problem);

/// The fields that `verify`, `log` and `show` all give for an attempt.
Json attempt_json(const Attempt& attempt);

/// The same for one that is on no record, with its `output`.
Json tried_json(const TriedAttempt& tried);

/// The contract's `parts`.
Json parts_json(const Attempt& attempt, const ProblemRecord& record);
Json entry_json(const PoolEntry& entry);

/// Lasting lines, and on a terminal one more that says what is happening now.
class Progress {
public:
    Progress();
    Progress(const Progress&) = delete;
    ~Progress() { set_activity(""); }

    void note(std::string_view text);
    void set_activity(std::string_view text) const;

    /// Shows activity and the warnings of new problems.
    void follow(const Event& event);

private:
    bool is_terminal_;
};

/// While the result lasts, a window that has the workspace open lets this command write to it.
Descriptor borrow_workspace(const Arguments& arguments);

}  // namespace evokernel::cli
