#include "core/execute/sandbox.h"

#include <dlfcn.h>
#include <sys/sysinfo.h>

#include <set>

#include "core/base/environment.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

using Arguments = std::vector<std::string>;

constexpr int kMostNewTasks = 1024;
constexpr std::array kSystemPaths{"/usr",
                                  "/bin",
                                  "/sbin",
                                  "/lib",
                                  "/lib64",
                                  "/etc/alternatives",
                                  "/etc/ld.so.cache",
                                  "/sys/devices/system/cpu"};

void append(Arguments& arguments, const Arguments& more) {
    arguments.insert(arguments.end(), more.begin(), more.end());
}

/// Drops each variable that an earlier one of its name overrules, since programs differ on which they take.
Arguments first_of_each(const Arguments& environment) {
    Arguments kept;
    for (const auto& variable : environment) {
        const auto name = variable.substr(0, variable.find('=') + 1);
        if (std::ranges::none_of(kept, [&](const auto& other) { return other.starts_with(name); }))
            kept.push_back(variable);
    }
    return kept;
}

Arguments bubblewrap_arguments(const Job& job) {
    Arguments arguments{paths::find_on_path("bwrap").value_or("/usr/bin/bwrap"),
                        "--unshare-all",
                        "--die-with-parent",
                        "--cap-drop",
                        "ALL",
                        "--proc",
                        "/proc",
                        "--dev",
                        "/dev"};
    for (const std::string path : kSystemPaths) {
        if (fs::is_symlink(path))
            append(arguments, {"--symlink", fs::read_symlink(path), path});
        else
            append(arguments, {"--ro-bind-try", path, path});
    }
    if (!job.devices.empty()) append(arguments, {"--ro-bind", "/sys", "/sys", "--tmpfs", "/dev/shm"});
    for (const auto& path : job.devices) append(arguments, {"--dev-bind-try", path, path});
    append(arguments, {"--ro-bind", paths::helper(""), paths::helper("")});
    for (const auto& path : job.readable) append(arguments, {"--ro-bind", path, path});
    for (const auto& path : job.writable) append(arguments, {"--bind", path, path});
    append(arguments, {"--remount-ro", "/", "--remount-ro", "/dev", "--chdir", job.command.directory});
    return arguments;
}

Arguments landlock_arguments(const Job& job) {
    Arguments arguments{"--read", paths::helper(""), "--write", "/dev/null"};
    for (const char* path : kSystemPaths) append(arguments, {"--read", path});
    for (const char* path : {"/dev/urandom", "/dev/zero", "/proc/self", "/proc/cpuinfo", "/proc/meminfo"}) {
        append(arguments, {"--read", path});
    }
    if (!job.devices.empty()) {
        for (const char* path : {"/sys", "/proc/driver", "/proc/devices", "/proc/sys/vm/mmap_min_addr"})
            append(arguments, {"--read", path});
        // A GPU's driver does not start unless it can name its threads.
        append(arguments, {"--write", "/proc/self/task"});
    }
    for (const auto& path : job.devices) append(arguments, {"--write", path});
    for (const auto& path : job.readable) append(arguments, {"--read", path});
    for (const auto& path : job.writable) append(arguments, {"--write", path});
    return arguments;
}

/// The limit on processes counts all of the user's, so it has to start from those that exist.
int task_limit() {
    struct sysinfo system{};
    sysinfo(&system);
    return system.procs + kMostNewTasks;
}

bool is_within(const fs::path& path, const fs::path& folder) {
    return (path / "").string().starts_with((folder / "").string());
}

/// Our helpers need the C++ library that this program runs with, which conda or a cluster's module keeps in a
/// folder of its own.
Grant own_libraries() {
    Dl_info library{};
    dladdr(dlsym(RTLD_DEFAULT, "__cxa_demangle"), &library);
    const auto folder = fs::path(library.dli_fname == nullptr ? "" : library.dli_fname).parent_path();
    Grant grant{.readable = to_be_shown({folder})};
    if (!grant.readable.empty() && contains(environment_variable("LD_LIBRARY_PATH"), folder.string()))
        grant.environment = {"LD_LIBRARY_PATH=" + folder.string()};
    return grant;
}

}  // namespace

std::vector<fs::path> to_be_shown(const std::vector<fs::path>& paths) {
    // The prefix of a tool in ~/bin is the whole home folder, which is never shown.
    std::set<fs::path> all;
    for (const auto& path : paths) {
        if (path.is_absolute() && fs::exists(path))
            all.insert({path.lexically_normal(), fs::canonical(path)});
    }
    std::vector<fs::path> shown{"/usr", "/bin", "/sbin", "/lib", "/lib64"};
    const auto system_paths = std::ssize(shown);
    const auto home = fs::weakly_canonical(environment_variable("HOME"));
    for (const auto& path : all) {
        const auto holds_it = [&](const fs::path& folder) { return is_within(path, folder); };
        if (std::ranges::none_of(shown, holds_it) && !is_within(home, fs::canonical(path)))
            shown.push_back(path);
    }
    return {shown.begin() + system_paths, shown.end()};
}

Job Grant::given_to(Job job) const {
    append(job.command.environment, environment);
    job.readable.insert(job.readable.end(), readable.begin(), readable.end());
    job.devices.insert(job.devices.end(), devices.begin(), devices.end());
    return job;
}

Sandbox Sandbox::detect(bool allow_none) {
    for (const auto isolation : {Isolation::Bubblewrap, Isolation::Landlock}) {
        if (const Sandbox sandbox(isolation); sandbox.works()) return sandbox;
    }
    if (allow_none) return Sandbox(Isolation::None);
    throw EnvironmentError(
        "no sandbox works here. {}. Or pass --no-sandbox, to run tasks and kernels with your own rights",
        why_none_works());
}

std::string Sandbox::why_none_works() {
    return fmt::format(R"(Bubblewrap says "{}", and Landlock, which needs Linux 5.13, says "{}". {})",
                       Sandbox(Isolation::Bubblewrap).refusal().value_or(""),
                       Sandbox(Isolation::Landlock).refusal().value_or(""),
                       paths::find_on_path("bwrap")
                           ? "Bubblewrap needs user namespaces, which most containers deny"
                           : "Install bubblewrap");
}

std::optional<std::string> Sandbox::refusal() const try {
    auto process = start({.command = {.arguments = {"/bin/true"}}}, {});
    if (process.wait(Seconds(10)) == 0) return std::nullopt;
    return printable(trim(process.output()));
} catch (const EnvironmentError& error) {
    return error.what();
}

Process Sandbox::start(const Job& asked, const std::stop_token& stop) const {
    static const Grant kOwnLibraries = own_libraries();
    const auto job = kOwnLibraries.given_to(asked);
    Command command = job.command;
    command.arguments = isolation_ == Isolation::Bubblewrap ? bubblewrap_arguments(job) : Arguments{};
    append(command.arguments,
           {paths::helper("evokernel-confine"), "--memory", std::to_string(job.memory_bytes), "--file-size",
            std::to_string(job.file_bytes), "--tasks", std::to_string(task_limit())});
    if (isolation_ == Isolation::Landlock) append(command.arguments, landlock_arguments(job));
    if (!job.devices.empty()) append(command.arguments, {"--sockets", "local"});
    if (isolation_ != Isolation::None)
        append(command.arguments, {"--filter", job.may_fork ? "may-fork" : "no-fork"});
    command.arguments.emplace_back("--");
    append(command.arguments, job.command.arguments);
    append(command.environment, {"PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8"});
    command.environment = first_of_each(command.environment);
    return Process(command, stop);
}

}  // namespace evokernel
