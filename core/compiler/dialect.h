#pragma once

#include "core/compiler/loops/loops.h"
#include "core/compiler/print/code.h"
#include "core/compiler/print/helpers.h"
#include "core/compiler/traits.h"

namespace evokernel::compiler {

/// A nest that is ready to be printed.
struct NestJob : Site {
    const Tiling& tiling;
    const Loops& loops;
    std::string name;                ///< for its function
    std::optional<BufferId> packed;  ///< where it `prepacks`
    bool shares_launch = false;
};

/// In a part's function, each buffer is a pointer of its own name, and each symbol a number.
struct NestCode {
    Code definition;
    Code call;
    std::set<BufferId> arguments;

    Code preparation;  ///< a call for `prepare` to make
    std::set<BufferId> prepared_from;
};

/// What a backend tells the compiler.
struct Dialect {
    Traits traits;

    /// Whole tilings that do as much of what is `asked` as can be done, best first. There is always one, and
    /// one is enough unless `all` are wanted.
    std::vector<Tiling> (*tilings)(const Site& site, const Tiling& asked, bool all) = nullptr;

    NestCode (*print)(const NestJob& job, Helpers& helpers) = nullptr;

    /// Needs what every part and `run` are written with.
    void (*need_basics)(const Plan& plan, bool has_products, Helpers& helpers) = nullptr;

    /// The type that a pointer to `buffer` points to, on the host.
    std::string (*pointee)(const Buffer& buffer, bool is_read_only) = nullptr;

    // The rest may be null.

    /// Changes the types of temporaries for a nest, before any is restructured.
    void (*retype)(Plan& plan, const Nest& nest, const Tiling& asked) = nullptr;

    /// The nests that must take the place of one, for it to be done as `asked`; none if it can stay.
    std::vector<Nest> (*restructure)(Plan& plan, const Nest& nest, const Tiling& asked) = nullptr;

    /// Steps without which a kernel would be too slow even to check. It is asked before and after
    /// restructuring, and the second time is told what each nest is asked.
    std::string_view (*needed_steps)(const Plan& plan, const std::vector<Tiling>& asked) = nullptr;

    /// As `print`, for neighbours that are to share a launch. Needed if it `joins_launches`.
    std::vector<NestCode> (*print_joined)(std::span<const NestJob> jobs, Helpers& helpers) = nullptr;

    /// Has at most so many `threads` share the loop that comes next, and returns the number of one.
    std::string (*share_slices)(Code& code, std::int64_t threads, Helpers& helpers) = nullptr;
};

}  // namespace evokernel::compiler
