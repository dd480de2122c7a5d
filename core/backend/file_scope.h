#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace evokernel {

/// How a section of a source bears on the rest, as far as its tokens tell. It errs towards too much.
struct FileScope {
    using Names = std::set<std::string>;

    struct Declared {
        Names functions;
        Names others;  ///< types and variables
    };

    Declared outer;
    Declared inner;  ///< in its named namespaces
    Names namespaces;
    Names macros;
    Names given;   ///< the functions that a part gives to `run`, which are not among `outer`
    Names words;   ///< all that it mentions
    Names called;  ///< those of `words` that stand where a function would

    std::string imports;     ///< its `#include` and `using namespace` lines
    std::string prototypes;  ///< of `given`

    bool has_state = false;      ///< a variable that lasts from call to call
    bool reaches_far = false;    ///< it may change code that names nothing of its own, as a pragma does
    bool is_unreadable = false;  ///< it leaves something open, or depends on its place in the file

    static FileScope of(std::string_view section);

    /// Outside any named namespace.
    bool declares(const std::string& name) const;

    /// Whether `user` could mean, or clash with, one of `declared` or of the macros.
    bool concerns(const FileScope& user, const Declared& declared) const;
};

/// Whether it starts as the names of a part's functions do.
bool is_part_function(std::string_view name);

}  // namespace evokernel
