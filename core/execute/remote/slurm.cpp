#include "core/execute/remote/slurm.h"

#include <algorithm>

#include "core/base/random.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr std::string_view kGranted = "evokernel-job=";
constexpr std::chrono::weeks kLongestQueue{4};

Shell::Arguments request(const SlurmSettings& settings, const std::string& name) {
    Shell::Arguments arguments{"salloc", "--job-name=" + name, "--nodes=1", "--ntasks=1"};
    std::ranges::copy(settings.options, std::back_inserter(arguments));
    arguments.insert(arguments.end(), {"sh", "-c", fmt::format("echo {}$SLURM_JOB_ID; exec cat", kGranted)});
    return arguments;
}

}  // namespace

Allocation::Allocation(Shell& shell)
    : shell_(shell),
      name_(fmt::format("evokernel-{:x}", secret_seed())),
      holder_(shell.start(request(*shell.host().slurm, name_))) {}

Allocation::~Allocation() {
    try {
        shell_.run({"scancel", "--name=" + name_});
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its time limit remains
    }
}

void Allocation::wait_until_granted() {
    job_ = trim(next_marked_line(holder_, kGranted, kLongestQueue).substr(kGranted.size()));
}

bool Allocation::is_running() const {
    return !job_.empty() &&
           contains(shell_.run({"squeue", "--noheader", "--format=%T", "--jobs=" + job_}).text, "RUNNING");
}

Shell::Arguments Allocation::step() const {
    // With --overlap, it need not wait for what is left of a step that has died.
    Shell::Arguments arguments{"srun",       "--jobid=" + job_, "--nodes=1",
                               "--ntasks=1", "--overlap",       "--export=ALL"};
    std::ranges::copy(shell_.host().slurm->step_options, std::back_inserter(arguments));
    return arguments;
}

}  // namespace evokernel
