#pragma once

#include <tl/expected.hpp>

#include <mutex>
#include <set>

#include "core/backend/tools.h"
#include "core/domain/hardware.h"
#include "core/domain/verdict.h"
#include "core/execute/programs.h"

namespace evokernel {

/// What a machine needs and does not have.
struct Lack {
    std::string what;
    std::string remedy;

    std::string text() const { return what + ". " + remedy; }
};

template <class T>
using Found = tl::expected<T, Lack>;

/// A candidate cannot be built or run on this machine, through no fault of its own, so it gets no verdict.
class Unavailable : public Error {
public:
    using Error::Error;
};

/// A vendor's compiler and libraries.
struct Toolkit {
    fs::path root;
    fs::path compiler;
    std::string runtime;  ///< as evokernel-device-call takes it
    Grant grant;

    /// One of its programs, or else the one on PATH.
    std::optional<fs::path> program(std::string_view name) const;
};

/// The one GPU or NPU that this process uses: the first that the vendor's own variable makes visible.
struct Card {
    std::string id;
    Hardware hardware;
    Grant grant;  ///< the toolkit and this device, and no other
    std::int64_t flush_bytes = 0;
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

    /// What makes a shared library for `architecture`, besides the target's flags and the files.
    virtual Words link_flags(const std::string& architecture) const = 0;

    /// Runs `program` under the vendor's profiler; or says why that could not be done. `job` may write its
    /// own folder, and has all that the program needs.
    virtual tl::expected<Profile, std::string> profile(const Tools& tools, Job job, const Card& card,
                                                       double bytes) const = 0;

protected:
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

/// The first entry of a list of visible devices; "0" if the variable is unset, and nothing if it is empty.
std::optional<std::string> first_visible(const char* variable);

const Accelerator& cuda_accelerator();
const Accelerator& ascend_accelerator();

}  // namespace evokernel
