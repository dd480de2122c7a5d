#pragma once

#include <tl/expected.hpp>

#include <map>
#include <mutex>
#include <set>

#include "core/backend/failures.h"
#include "core/backend/tools.h"
#include "core/domain/hardware.h"
#include "core/domain/problem.h"
#include "core/domain/verdict.h"
#include "core/execute/programs.h"

namespace evokernel {

class Toolchain;

/// What a machine needs and does not have.
struct Lack {
    std::string what;
    std::string remedy;

    std::string text() const { return what + ". " + remedy; }
};

template <class T>
using Found = tl::expected<T, Lack>;

/// A vendor's compiler and libraries.
struct Toolkit {
    fs::path root;
    fs::path compiler;
    std::string runtime;  ///< as evokernel-device-call takes it
    Grant grant;
    std::vector<fs::path> program_folders{"bin"};  ///< under the root
    std::map<std::string, Lack> lacks;             ///< that stop only some candidates, by what is missing

    /// One of its programs, or else the one on PATH.
    std::optional<fs::path> program(std::string_view name) const;
};

/// The one GPU or NPU that this process uses: the first that the vendor's own variable makes visible.
struct Card {
    std::string id;
    Hardware hardware;
    Grant grant;  ///< the toolkit and this device, and no other
    std::int64_t flush_bytes = 0;
    std::string chip;               ///< as its emulator would be told
    bool times_whole_call = false;  ///< its run time can tell the host's share
    bool is_shared = false;         ///< several sandboxes can have it open at once
};

/// What a device is doing, by the vendor's monitor.
struct Load {
    double percent = 0;
    std::set<std::string> processes;
};

/// A kind of real device, with its vendor's tools as this machine has them.
class Accelerator {
public:
    virtual ~Accelerator() = default;

    Found<Toolkit> toolkit() const;

    /// It is opened once, in the sandbox, to see that it works there.
    Found<Card> card(const Sandbox& sandbox) const;

    /// Throws EnvironmentError if the monitor fails.
    virtual Load load(const Card& card, const std::stop_token& stop) const = 0;

    /// Whether this code has been seen to work on a real device.
    virtual bool has_run_on_hardware() const { return false; }

    /// The environment variable that chooses among a machine's devices.
    virtual std::string visibility_variable() const = 0;

    /// Lets `job` reach what was built beside `library`.
    virtual void show_beside(const fs::path& /*library*/, Job& /*job*/) const {}

    virtual Grant grant_for_pytorch(const Card& card) const { return card.grant; }

    /// What a native file leaves for the rules to read, once it is preprocessed.
    virtual tl::expected<std::string, std::string> preprocess(const Toolchain& toolchain,
                                                              const Problem& problem,
                                                              const std::string& source) const = 0;

    /// The one file of a build that is wanted besides its library, if its compiler leaves many.
    virtual std::string kept_file() const { return ""; }

    /// What an export is built with, if it was verified on `architecture`, besides its destination's flags.
    virtual Words export_flags(const std::string& /*architecture*/) const { return {}; }

    /// What makes a shared library for `architecture`, besides the target's flags and the files.
    virtual Words link_flags(const std::string& architecture) const = 0;

    /// Runs `program` under the vendor's profiler; or says why that could not be done. `job` may write its
    /// own folder, and has all that the program needs.
    virtual tl::expected<Profile, std::string> profile(const Tools& tools, Job job, const Card& card,
                                                       double bytes) const = 0;

protected:
    /// The first that the variable lists; "0" if it is unset, and nothing if it is empty.
    std::optional<std::string> first_visible() const;

    virtual Found<Toolkit> find_toolkit() const = 0;
    virtual Found<Card> find_card(const Toolkit& toolkit, const Sandbox& sandbox) const = 0;

    /// What evokernel-device-call prints, with `grant`.
    static Printed open_device(const Toolkit& toolkit, const Grant& grant, const Sandbox& sandbox);

    /// Runs the job's command after `profiler`, which is a program of the toolkit's and its options.
    Printed run_profiler(const Tools& tools, Job job, Words profiler) const;

private:
    // Only success is kept, so that what is installed meanwhile is found.
    mutable std::recursive_mutex mutex_;
    mutable std::optional<Toolkit> toolkit_;
    mutable std::optional<Card> card_;
};

}  // namespace evokernel
