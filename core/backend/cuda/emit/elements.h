#pragma once

#include <map>

#include "core/backend/cuda/emit/kernel.h"

namespace evokernel::compiler::cuda {

/// The neighbouring indices along `axis` that a thread takes at once.
struct Lanes {
    std::size_t axis = 0;
    std::int64_t width = 1;
};

/// The most lanes along `axis`, up to 16 bytes, with which every contiguous one of `accesses` is aligned.
/// Nothing if none is contiguous.
std::optional<std::int64_t> aligned_width(const Plan& plan, const std::vector<Access>& accesses,
                                          std::size_t axis, const Size& extent);

/// Writes what one thread loads, computes and stores at one index of a step. With one lane a variable is a
/// float; with more it is a `Lanes`.
class Elements {
public:
    Elements(Unit& unit, const Nest& nest, Kernel& kernel) : unit_(unit), nest_(nest), kernel_(kernel) {}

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

    void define(const std::string& variable, const Expr& value);

    /// Stores `variable` if `condition`, which may be empty, holds.
    void store(const Access& access, const std::string& variable, std::string_view condition = "");

    /// Computes a step that has no axes of its own, holds it for later steps, and stores it if need be.
    void write_row_value(const Step& step, std::string_view condition = "");

    /// Holds and stores `variable` likewise.
    void keep_row_value(const Step& step, const std::string& variable, std::string_view condition = "");

private:
    bool is_contiguous(const Access& access) const;
    Access in_own_lane(Access access) const;
    std::string scalar(const Access& access);

    Unit& unit_;
    const Nest& nest_;
    Kernel& kernel_;
    Code& body_ = kernel_.body;
    Arithmetic arithmetic_{false};
    Lanes lanes_;
    std::map<BufferId, std::string> held_buffers_;
    std::vector<std::pair<Access, std::string>> held_once_;
    std::map<std::string, int> uses_of_name_;
};

}  // namespace evokernel::compiler::cuda
