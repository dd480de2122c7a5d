#include "core/backend/toolchain.h"

#include "core/backend/device_build.h"
#include "core/backend/emulator.h"
#include "core/backend/task_header.h"
#include "core/base/hash.h"

namespace evokernel {
namespace {

constexpr auto kLibrary = "kernel.so";
constexpr std::uintmax_t kCacheBytes = 32 << 20;

}  // namespace

Toolchain::Toolchain(const Sandbox& sandbox, std::stop_token stop)
    : tools_(sandbox, std::move(stop)), builds_("builds", kCacheBytes) {}

tl::expected<TemporaryFolder, std::string> Toolchain::compile(const Problem& problem, const std::string& cpp,
                                                              const Words& last_flags) const {
    const auto& target = find_target(problem.target);
    auto folder = candidate_folder(problem, cpp);
    const auto options = Words{"-fno-exceptions", "-fno-rtti", "-I."} + target.compile_flags +
                         Words{"-x", "c++", target.candidate_file(), "-x", "none"} + last_flags;
    return tools_.compile(folder.path(), options, target.include_folders).map([&] {
        return std::move(folder);
    });
}

tl::expected<fs::path, std::string> Toolchain::build(const Problem& problem,
                                                     const std::string& source) const {
    const auto& target = find_target(problem.target);
    if (target.accelerator != nullptr) return build_for_device(tools_, problem, source);
    const auto cpp = target.emulator != nullptr ? target.emulator->to_cpp(source) : source;
    const std::string emulator = target.emulator != nullptr ? target.emulator->library() : "";
    const auto key = content_hash(
        {cpp, task_header(problem), emulator, build_identity(target.compile_flags, target.include_folders)});
    if (const auto folder = builds_.find(key)) {
        // A crash of the machine can leave a cached file empty.
        if (std::error_code missing; fs::file_size(*folder / kLibrary, missing) > 0 && !missing)
            return *folder / kLibrary;
        fs::remove_all(*folder);
    }

    Words flags{"-fPIC", "-shared", "-Wl,--as-needed", "-Wl,-Bsymbolic", "-o", kLibrary};
    if (!emulator.empty()) flags.push_back(emulator);
    return compile(problem, cpp, flags).map([&](const TemporaryFolder& folder) {
        return builds_.adopt(key, folder.path()) / kLibrary;
    });
}

tl::expected<std::vector<Finding>, std::string> Toolchain::refused_on_device(
    const Problem& problem, const std::string& source) const {
    const auto& target = find_target(problem.target);
    if (target.emulator == nullptr) return {};
    const auto folder = candidate_folder(problem, target.emulator->to_cpp(source));
    return target.emulator->refused_on_device(tools_, folder.path() / target.candidate_file());
}

tl::expected<std::string, std::string> Toolchain::preprocess(const Problem& problem,
                                                             const std::string& source) const {
    if (const auto* accelerator = find_target(problem.target).accelerator)
        return accelerator->preprocess(tools_, problem, source);
    return compile(problem, source, {"-E", "-ftrack-macro-expansion=0", "-o", "expanded"})
        .map([](const TemporaryFolder& folder) { return read_file(folder.path() / "expanded"); });
}

}  // namespace evokernel
