#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/domain/names.h"
#include "core/domain/source.h"

namespace evokernel {

/// A tensor that a part's functions take.
struct Port {
    enum class Use { Read, Written, Prepared };

    std::string buffer;
    std::string layout;  ///< its type, sizes and strides, which a body relies on
    Use use = Use::Read;
    int place = 0;  ///< among the names in its part's key, from 1; it is the same in a part with that key
    int lowered_place = 0;  ///< likewise, in its body's `lowered_key`

    bool operator==(const Port&) const = default;
};
constexpr auto enum_names(Port::Use) { return std::array{"read", "written", "prepared"}; }

/// A part's source, from a person or a model, in place of the compiler's.
struct Body {
    std::string part;
    std::vector<std::string> operators;
    std::string key;
    std::vector<Port> ports;
    std::string text;
    std::vector<std::string> helpers;  ///< the names of those that it may use
    bool has_products = false;         ///< the part had, so the file is set up for a matrix unit
    std::string author;
    std::string recipe;  ///< the memory item that gave it, if one did

    /// Stands for its stages as they are lowered, so it is the same however a schedule fuses them. May be
    /// empty.
    std::string lowered_key;
    std::size_t lowered_stages = 0;

    bool operator==(const Body&) const = default;
};

/// All that the compiler needs to write a kernel for a task.
struct Schedule {
    std::string text;  ///< steps, as docs/schedules.md describes them
    std::vector<Body> bodies;

    bool empty() const { return text.empty() && bodies.empty(); }
    bool operator==(const Schedule&) const = default;
};

/// A region of a kernel, between tensors that PyTorch also has.
struct Part {
    std::string name;
    std::vector<std::string> operators;
    std::vector<std::string> steps;  ///< its own, with every choice spelled out
    std::string key;                 ///< the same for the same work, in another layer or task
    std::string author;              ///< of its body, unless that is the compiler

    bool operator==(const Part&) const = default;
};

struct Candidate {
    Source source;
    std::string summary;               ///< what this attempt changed, in a few words
    std::optional<Schedule> schedule;  ///< if the compiler wrote it, or all but some bodies
    std::vector<Part> parts;           ///< likewise
};

/// How the built-in generator's kernels start. The comment goes on to state the schedule.
constexpr std::string_view kGeneratedBanner = "// Written by the built-in generator.";

inline bool is_generated(const Source& source) { return source.text().starts_with(kGeneratedBanner); }

inline std::string_view without_banner(const Source& source) {
    std::string_view text = source.text();
    if (!is_generated(source)) return text;
    const auto drop_line = [&] { text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1); };
    // A backslash would make the next line part of the comment.
    while (text.starts_with("//") && text.substr(0, text.find('\n')).find('\\') == std::string_view::npos)
        drop_line();
    return text;
}

}  // namespace evokernel
