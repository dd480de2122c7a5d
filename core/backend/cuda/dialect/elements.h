#pragma once

#include <map>

#include "core/backend/cuda/dialect/kernel.h"
#include "core/backend/cuda/dialect/tilings.h"

namespace evokernel::compiler::cuda {

/// The neighbouring indices along `axis` that a thread takes at once. If they are several, kWidth counts
/// them.
struct Lanes {
    std::size_t axis = 0;
    std::int64_t width = 1;
};

/// Writes what one thread loads, computes and stores at one index of a stage. With one lane a variable is a
/// float; with more it is a `Lanes`.
class Elements {
public:
    Elements(const NestJob& job, Helpers& helpers, NestBody& kernel);

    void set_lanes(Lanes lanes);
    std::string type() const;
    std::string filled(std::string_view value) const;
    std::string in_lane(const std::string& variable) const;

    /// `stem`, with a number if it has been used before.
    std::string fresh_name(const std::string& stem);

    /// Declares the indices of `axes` from one that counts through them all.
    void unflatten(std::string_view flat_index, const Axes& axes, const Extents& extents);

    /// From now on, any load from `buffer` is spelled `text`.
    void hold(BufferId buffer, std::string text) { held_buffers_[buffer] = std::move(text); }

    /// For the next value only, `access` is read from `variable`.
    void hold_once(const Access& access, const std::string& variable);

    /// The first lane's element in memory.
    std::string place(const Access& access);

    /// All the lanes of an access that is contiguous and aligned.
    std::string load(const Access& access);

    /// Writes the statement that `use` makes of the value, for each lane.
    void for_each_lane(const Expr& value, const std::function<std::string(const std::string&)>& use);

    void define(const std::string& variable, const Expr& value, bool may_change = false);

    /// The value of an expression, where there is one lane.
    std::string value_of(const Expr& value);

    /// Assigns one value of the row to another.
    void carry(BufferId to, BufferId from);

    /// Stores `variable` if `condition`, which may be empty, holds.
    void store(const Access& access, const std::string& variable, std::string_view condition = "");

    /// Computes a stage that has no axes of its own, holds it for later stages, and stores it if need be.
    void write_row_value(const Stage& stage, std::string_view condition = "");

    /// Holds and stores `variable` likewise.
    void keep_row_value(const Stage& stage, const std::string& variable, std::string_view condition = "");

private:
    bool is_contiguous(const Access& access) const;
    Access in_own_lane(const Access& access) const;
    std::string scalar(const Access& access);

    const Plan& plan_;
    const Nest& nest_;
    NestBody& kernel_;
    Code& body_ = kernel_.code;
    Arithmetic arithmetic_;
    std::map<BufferId, std::string> row_variables_;
    Lanes lanes_;
    std::map<BufferId, std::string> held_buffers_;
    std::vector<std::pair<Access, std::string>> held_once_;
    std::map<std::string, int> uses_of_name_;
};

}  // namespace evokernel::compiler::cuda
