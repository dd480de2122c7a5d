#include "core/backend/tools.h"

#include <array>
#include <set>

#include "core/backend/accelerator.h"
#include "core/base/environment.h"
#include "core/base/hash.h"
#include "core/base/machine.h"
#include "core/base/paths.h"
#include "core/execute/machine_faults.h"

namespace evokernel {
namespace {

constexpr Seconds kTimeLimit{120};
constexpr Seconds kVendorTimeLimit{900};
constexpr std::size_t kMessageBytes = 6000;
constexpr std::uintmax_t kHeaderCacheBytes = 768 << 20;

constexpr auto kControl = R"(#include <omp.h>
#include <cmath>
#include <cstdint>
double control() { return std::exp(omp_get_max_threads()); }
)";

/// Whether the compiler's first error is an ordinary one, at a line that is not the system's.
bool points_at_a_mistake(std::string_view message) {
    const auto error = message.find(": error: ");
    if (error == std::string_view::npos || error == 0 || contains(message, "fatal error: ")) return false;
    return std::isdigit(static_cast<unsigned char>(message[error - 1])) != 0 &&
           !message.substr(message.rfind('\n', error) + 1).starts_with('/');
}

}  // namespace

std::string host_compiler() {
    if (const auto named = environment_variable("EVOKERNEL_CXX"); !named.empty())
        return trusted_command({named}).arguments.front();
    static const std::string kFound = [] {
        constexpr int kLeastVersion = 12;
        const std::string on_path = paths::find_on_path("g++").value_or("");
        for (auto file : std::array<std::string, 3>{"/usr/bin/g++", "/usr/bin/g++-12", on_path}) {
            if (!fs::exists(file)) continue;
            const auto version = run_to_end(trusted_command({file, "-dumpversion"}), Seconds(60), {}).text;
            if (std::strtol(version.c_str(), nullptr, 10) >= kLeastVersion) return file;
        }
        throw EnvironmentError("there is no GCC {} or later. Install one, or name it in EVOKERNEL_CXX",
                               kLeastVersion);
    }();
    return kFound;
}

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::string stamp_of(const fs::path& file) {
    return fmt::format("{} {}", file.string(), fs::last_write_time(file).time_since_epoch().count());
}

std::string build_identity(const Words& options, const std::vector<fs::path>& includes) {
    std::error_code missing;
    const auto compiler = fs::canonical(host_compiler(), missing);
    if (missing) throw EnvironmentError("{} is missing; install g++", host_compiler());
    auto identity = fmt::format("{} {} {} {}", compiler.string(), fs::file_size(compiler),
                                this_machine().features, join(options, " "));
    for (const auto& folder : includes) {
        identity += folder.string();
        const fs::recursive_directory_iterator entries(folder);
        for (const auto& file : std::set<fs::path>(begin(entries), end(entries))) {
            if (fs::is_regular_file(file)) identity += read_file(file);
        }
    }
    return content_hash({identity});
}

Tools::Tools(const Sandbox& sandbox, std::stop_token stop)
    : sandbox_(sandbox), stop_(std::move(stop)), headers_("headers", kHeaderCacheBytes) {}

tl::expected<void, std::string> Tools::compile(const fs::path& folder, const Words& options,
                                               const std::vector<fs::path>& includes) const {
    Words arguments{host_compiler(), "-pipe", "-fmax-errors=5", "-fdiagnostics-color=never"};
    for (const auto& include : includes) arguments.push_back("-I" + include.string());
    const auto prefix = fs::weakly_canonical(arguments.front()).parent_path().parent_path();
    const Grant grant{.readable = to_be_shown({prefix, arguments.front()})};
    auto result = run(folder, arguments + options, includes, grant);
    if (result || points_at_a_mistake(result.error())) return result;

    // The failure is the source's only if this compiler can build something that is known to be right.
    const TemporaryFolder control(paths::scratch());
    write_file(control.path() / "control.cpp", kControl);
    const Words plain{"-std=c++20", "-fopenmp", "-fPIC", "-shared", "control.cpp"};
    if (const auto built = run(control.path(), arguments + plain, includes, grant); !built)
        throw EnvironmentError("{} does not work here:\n{}", arguments.front(), built.error());
    return result;
}

tl::expected<void, std::string> Tools::run(const fs::path& folder, const Words& arguments,
                                           const std::vector<fs::path>& readable, const Grant& grant) const {
    auto tool = sandbox_.start(grant.given_to({.command = {arguments, {"TMPDIR=" + folder.string()}, folder},
                                               .readable = readable,
                                               .writable = {folder},
                                               .may_fork = true}),
                               stop_);
    const auto limit = grant.environment.empty() ? kTimeLimit : kVendorTimeLimit;
    const auto status = tool.wait(limit);
    if (status == 0) return {};
    const auto name = fs::path(arguments.front()).filename().string();
    if (!status)
        return tl::unexpected<std::string>(
            fmt::format("time-out: {} took over {:.0f} s", name, limit.count()));
    auto message = tool.output();
    const bool compiler_broke = status != 1 && arguments.front() == host_compiler();
    if (compiler_broke || was_ended_by_machine(*status) || tells_of_machine_fault(message)) {
        throw EnvironmentError("{} could not run (status {}): {}", name, *status,
                               abridge(trim(message), kMessageBytes));
    }
    for (const auto& include : readable) message = replace_all(message, include.string() + "/", "");
    if (status != 1) message += fmt::format("\n{} ended with status {}", name, *status);
    return tl::unexpected<std::string>(abridge(trim(message), kMessageBytes));
}

fs::path Tools::precompiled(const std::string& name, const std::string& text, const Words& options,
                            const std::vector<fs::path>& includes) const {
    const auto key = content_hash({name, text, build_identity(options, includes)});
    if (auto folder = headers_.find(key)) return *folder;
    const TemporaryFolder folder(paths::scratch());
    write_file(folder.path() / name, text);
    const auto done =
        compile(folder.path(), options + Words{"-x", "c++-header", name, "-o", name + ".gch"}, includes);
    if (!done) throw EnvironmentError("our own {} does not compile:\n{}", name, done.error());
    return headers_.adopt(key, folder.path());
}

}  // namespace evokernel
