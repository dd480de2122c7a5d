#pragma once

#include "core/compiler/compiler.h"
#include "core/domain/memory_item.h"

namespace evokernel {

/// A body's text with other names for all that it declares, so that it can stand beside the original.
std::string text_for_part(const Body& body, const std::string& part);

/// One problem's schedules, and what each comes to, without writing a kernel. Its functions throw
/// compiler::Unsupported for a schedule that cannot apply.
class ScheduleSpace {
public:
    explicit ScheduleSpace(compiler::Compiler compiler) : compiler_(std::move(compiler)) {}

    const compiler::Compiler& compiler() const { return compiler_; }
    const compiler::Outline& outline(const Schedule& schedule);
    bool are_alike(const Schedule& a, const Schedule& b);

    /// `schedule` with more `steps`, less any of its own that those leave nothing to do for.
    Schedule with(Schedule schedule, const std::string& steps);

    /// `schedule` with a copy of `body` in each part that has its key, and wherever else the task does its
    /// work.
    Schedule with(Schedule schedule, const Body& body);

    /// `schedule`, less the steps that do nothing. Beside a body all stay, for when that part loses it.
    /// If it `is_for_larger_sizes` too, so do those that only the sizes may keep from applying.
    Schedule tidied(Schedule schedule, bool is_for_larger_sizes = false);

    /// The first of the recipe's needs that `schedule` and the task do not meet.
    std::optional<std::string> unmet_need(const Schedule& schedule, const Recipe& recipe);

    /// Why `steps` leave the kernel of `schedule` as it is; nothing if they change it.
    std::optional<std::string> idleness(const Schedule& schedule, const std::string& steps);

private:
    compiler::Compiler compiler_;
    std::map<std::string, compiler::Outline> outlines_;
    std::map<std::string, std::string> adapted_steps_;
};

class ScheduleSpaces {
public:
    /// Throws compiler::Unsupported if the problem cannot be lowered.
    ScheduleSpace& of(const Problem& problem);

    /// Null in that case.
    ScheduleSpace* find(const Problem& problem);

private:
    std::map<std::string, ScheduleSpace> spaces_;
};

}  // namespace evokernel
