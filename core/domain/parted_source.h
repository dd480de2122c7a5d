#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/domain/tensor.h"

// The layout of a kernel that is made of parts. It is one file, which compiles as it stands:
//
//   a comment that states the schedule, and ends in the stamp
//   //// PART name: its operators       for each part, in order of execution
//   //// RUN                            the entry points
//   //// HELPER name, for some parts    for each helper. The file includes itself to read these first.
//
// A part defines `void part_NAME(...)` and `size_t scratch_of_NAME()`. If it prepares weights, it also
// defines `void prepare_NAME(...)` and `size_t prepared_of_NAME()`. Nothing else in it is used from outside.
// Where there are several parts, `run_part(int part, ...)` takes `run`'s arguments and runs one, and `run`
// calls it for each.
namespace evokernel {

/// A tensor that is complete once a part has run, and that PyTorch also has.
struct GivenTensor {
    std::string part;
    std::string value;                  ///< its name in the task's graph
    std::optional<std::size_t> output;  ///< its place in `out`. The rest is for one in the workspace.
    DType dtype = DType::Float32;       ///< as it is stored, which may be wider than PyTorch's
    std::vector<std::string> shape;     ///< formulas, as a tensor's are
    std::vector<std::string> strides;   ///< likewise, in elements
    std::int64_t offset = 0;            ///< in bytes. Later parts may write over it.

    bool operator==(const GivenTensor&) const = default;
};

struct PartedSource {
    struct Part {
        std::string name;
        std::vector<std::string> operators;
        std::string text;

        bool operator==(const Part&) const = default;
    };

    struct Helper {
        std::string name;
        std::vector<std::string> users;  ///< the parts that need it. If there is none, all do, and `run` too.
        std::string text;

        bool operator==(const Helper&) const = default;
    };

    std::string schedule;
    std::vector<Part> parts;
    std::vector<GivenTensor> given;
    std::string run;
    std::vector<Helper> helpers;
    std::string stamp;  ///< the lines of a `Stamp`

    /// Nothing unless `text` has just this layout, so that `read(text)->text()` differs from it only in blank
    /// lines and in the spaces that end a line.
    static std::optional<PartedSource> read(std::string_view text);

    std::string text() const;

    bool operator==(const PartedSource&) const = default;
};

/// The lines under one marker, as they stand in the file.
struct SourceSection {
    enum class Kind { Part, Run, Helper };
    Kind kind = Kind::Part;
    int first_line = 0;
    std::string_view text;
};

/// Of a text that `PartedSource::read` takes: the parts, `run` and the helpers, in their order.
std::vector<SourceSection> sections_of(std::string_view text);

/// The place among the parts of the one that has this line of that text.
std::optional<std::size_t> part_at(const std::vector<SourceSection>& sections, int line);

/// The line by which such a file includes itself. An export has its own name there instead.
constexpr std::string_view kSelfInclusion = "#include __FILE_NAME__";

inline bool is_self_inclusion(std::string_view line) {
    return line.starts_with(kSelfInclusion) || line.starts_with("#include \"kernel.");
}

}  // namespace evokernel
