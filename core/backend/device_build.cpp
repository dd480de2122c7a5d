#include "core/backend/device_build.h"

#include "core/backend/task_header.h"
#include "core/base/hash.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

constexpr auto kDeviceLibrary = "kernel.so";
constexpr std::uintmax_t kDeviceCacheBytes = 256 << 20;

}  // namespace

TemporaryFolder candidate_folder(const Problem& problem, const std::string& source) {
    TemporaryFolder folder(paths::scratch());
    write_file(folder.path() / find_target(problem.target).candidate_file(), source);
    write_file(folder.path() / "task.h", task_header(problem));
    return folder;
}

Hardware device_for(const Tools& tools, const Problem& problem) {
    const auto card = find_target(problem.target).accelerator->card(tools.sandbox());
    return card ? card->hardware : hardware_for(problem);
}

tl::expected<TemporaryFolder, std::string> compile_for_device(const Tools& tools, const Problem& problem,
                                                              const std::string& source, const Words& flags) {
    const auto& target = find_target(problem.target);
    const auto toolkit = toolkit_for(target);
    auto folder = candidate_folder(problem, source);
    const auto arguments =
        Words{toolkit.compiler, target.candidate_file(), "-I."} + target.compile_flags + flags;
    return tools.run(folder.path(), arguments, {}, toolkit.grant).map([&] { return std::move(folder); });
}

Toolkit toolkit_for(const Target& target) {
    auto toolkit = target.accelerator->toolkit();
    if (!toolkit) throw Unavailable("not compiled: {}", toolkit.error().text());
    return *std::move(toolkit);
}

tl::expected<fs::path, std::string> build_for_device(const Tools& tools, const Problem& problem,
                                                     const std::string& source) {
    const auto& target = find_target(problem.target);
    const auto compiler = fs::canonical(toolkit_for(target).compiler);
    const auto flags =
        target.accelerator->link_flags(device_for(tools, problem).architecture) + Words{"-o", kDeviceLibrary};
    const FolderCache builds("device-builds", kDeviceCacheBytes);
    const auto key = content_hash({source, task_header(problem), compiler.string(),
                                   join(target.compile_flags + flags, " "),
                                   std::to_string(fs::last_write_time(compiler).time_since_epoch().count())});
    if (const auto folder = builds.find(key)) return *folder / kDeviceLibrary;
    const auto folder = compile_for_device(tools, problem, source, flags);
    if (folder) return builds.adopt(key, folder->path()) / kDeviceLibrary;

    // A message that names no line of the candidate may be about a broken installation.
    if (!contains(folder.error(), target.candidate_file())) {
        if (const auto blank = compile_for_device(tools, problem, "", flags); !blank)
            throw EnvironmentError("{} fails even on an empty file:\n{}", compiler.string(), blank.error());
    }
    return tl::unexpected<std::string>(folder.error());
}

}  // namespace evokernel
