#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "core/base/files.h"
#include "core/base/process.h"
#include "core/domain/names.h"

namespace evokernel {

/// A program that we do not trust, and all that it may touch besides the system's own folders.
struct Job {
    Command command;
    std::vector<fs::path> readable;
    std::vector<fs::path> writable;
    std::int64_t memory_bytes = std::int64_t{4} << 30;
    std::int64_t file_bytes = 256 << 20;
    bool may_fork = false;
    std::vector<fs::path>
        devices;  ///< with any, it also gets what their driver needs: /sys and local sockets
};

/// What a job needs in order to use a vendor's tools or a device.
struct Grant {
    std::vector<std::string> environment;
    std::vector<fs::path> readable;
    std::vector<fs::path> devices;

    /// The job's own variables come first, and so prevail.
    Job given_to(Job job) const;
};

/// Those of `paths` that exist and that the sandbox does not show anyway, with what their links lead to.
std::vector<fs::path> to_be_shown(const std::vector<fs::path>& paths);

enum class Isolation { Bubblewrap, Landlock, None };
constexpr auto enum_names(Isolation) { return std::array{"bubblewrap", "landlock", "none"}; }

/// Runs jobs on this machine with no network, none of the user's files or environment, and limits.
class Sandbox {
public:
    explicit Sandbox(Isolation isolation) : isolation_(isolation) {}

    /// The strongest isolation that works here. Throws if there is none, unless `allow_none`.
    static Sandbox detect(bool allow_none);

    /// What each kind of isolation says when it is tried, and what would help.
    static std::string why_none_works();

    /// The job ends with the calling thread, at the latest.
    Process start(const Job& asked, const std::stop_token& stop) const;

    bool works() const { return !refusal(); }
    Isolation isolation() const { return isolation_; }

private:
    std::optional<std::string> refusal() const;

    Isolation isolation_;
};

/// A file that a sandboxed job has written. It reads as empty if it is missing, huge, or anything but a plain
/// file, such as a link to one of the user's.
inline std::string read_job_file(const fs::path& file) {
    constexpr std::uintmax_t kLimit = 256 << 20;
    return fs::is_regular_file(fs::symlink_status(file)) && fs::file_size(file) <= kLimit ? read_file(file)
                                                                                          : "";
}

}  // namespace evokernel
