#include "core/backend/toolchain.h"

#include "core/backend/emulator.h"
#include "core/backend/piecewise_build.h"
#include "core/backend/self_inclusion.h"
#include "core/backend/task_header.h"
#include "core/base/hash.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

constexpr auto kLibrary = "kernel.so";
constexpr std::uintmax_t kCacheBytes = 32 << 20;
constexpr std::uintmax_t kDeviceCacheBytes = 256 << 20;

Words host_options(const Target& target) {
    return Words{"-fno-exceptions", "-fno-rtti", "-I."} + target.compile_flags;
}

}  // namespace

TemporaryFolder candidate_folder(const Problem& problem, const std::string& source) {
    TemporaryFolder folder(paths::scratch());
    const auto& target = find_target(problem.target);
    write_file(folder.path() / target.candidate_file(), helpers_first(source, target.candidate_file()));
    write_file(folder.path() / "task.h", task_header(problem));
    return folder;
}

Hardware device_for(const Tools& tools, const Problem& problem) {
    const auto card = find_target(problem.target).accelerator->card(tools.sandbox());
    return card ? card->hardware : hardware_for(problem);
}

Toolkit toolkit_for(const Target& target) {
    auto toolkit = target.accelerator->toolkit();
    if (!toolkit) throw Unavailable("not compiled: {}", toolkit.error().text());
    return *std::move(toolkit);
}

tl::expected<TemporaryFolder, std::string> Toolchain::compile(const Problem& problem,
                                                              const std::string& source,
                                                              const Words& last_flags) const {
    const auto& target = find_target(problem.target);
    auto folder = candidate_folder(problem, source);
    auto file = target.candidate_file();
    const auto give_folder = [&] { return std::move(folder); };
    if (target.accelerator != nullptr) {
        const auto toolkit = toolkit_for(target);
        const auto arguments = Words{toolkit.compiler, file, "-I."} + target.compile_flags + last_flags;
        return tools_.run(folder.path(), arguments, {}, toolkit.grant).map(give_folder);
    }
    if (in_compiled_order(source).size() > 1) {
        // GCC quotes a line from the file that `#line` names.
        file = "helpers_first" + target.extension;
        fs::rename(folder.path() / target.candidate_file(), folder.path() / file);
        write_file(folder.path() / target.candidate_file(), source);
    }
    const auto options = host_options(target) + Words{"-x", "c++", file, "-x", "none"};
    const bool is_linked = std::ranges::count(last_flags, "-shared") > 0;
    const auto other_half = target.emulator != nullptr && is_linked
                                ? target.emulator->build_other_half(tools_, folder.path() / file, options)
                                : Words{};
    return other_half.and_then([&](const Words& more) {
        return tools_.compile(folder.path(), options + more + last_flags, target.include_folders)
            .map(give_folder);
    });
}

tl::expected<fs::path, std::string> Toolchain::build(const Problem& problem,
                                                     const std::string& source) const {
    const auto& target = find_target(problem.target);
    const bool is_for_device = target.accelerator != nullptr;
    const auto compiler = is_for_device ? fs::canonical(toolkit_for(target).compiler) : "";
    auto flags = is_for_device ? target.accelerator->link_flags(device_for(tools_, problem).architecture)
                               : Words{"-fPIC", "-shared", "-Wl,--as-needed", "-Wl,-Bsymbolic"};
    flags.insert(flags.end(), {"-o", kLibrary});
    if (target.emulator != nullptr) flags.push_back(target.emulator->library());
    // A call that ends a function would not return to its line, and what it prints would have none.
    const bool prints =
        target.runs_on_processors() && (contains(source, "printf") || contains(source, "puts("));
    if (prints) flags.emplace_back("-fno-optimize-sibling-calls");
    const auto text = target.emulator != nullptr ? target.emulator->to_cpp(source) : source;
    const auto identity = is_for_device ? stamp_of(compiler) : build_identity({}, target.include_folders);
    const auto key =
        content_hash({text, task_header(problem), identity, join(target.compile_flags + flags, " ")});

    const auto builds =
        is_for_device ? FolderCache("device-builds", kDeviceCacheBytes) : FolderCache("builds", kCacheBytes);
    if (const auto folder = builds.find(key)) {
        // A crash of the machine can leave a cached file empty.
        if (std::error_code missing; fs::file_size(*folder / kLibrary, missing) > 0 && !missing)
            return *folder / kLibrary;
        fs::remove_all(*folder);
    }
    // A vendor's compiler takes seconds to start, which a first build would pay for each part.
    if (!is_for_device && !prints && (target.emulator == nullptr || !target.emulator->has_halves(text))) {
        const auto folder = candidate_folder(problem, text);
        if (build_in_pieces(tools_, target, text, folder.path(), host_options(target), flags))
            return builds.adopt(key, folder.path()) / kLibrary;
    }
    const auto folder = compile(problem, text, flags);
    if (folder) {
        if (const auto kept = is_for_device ? target.accelerator->kept_file() : ""; !kept.empty()) {
            for (const auto& file : std::vector<fs::path>(fs::directory_iterator(folder->path()), {})) {
                if (file.filename() != kLibrary && file.filename() != kept) fs::remove_all(file);
            }
        }
        return builds.adopt(key, folder->path()) / kLibrary;
    }
    // A message that names no line of the candidate may be about a broken installation.
    if (is_for_device && !contains(folder.error(), target.candidate_file())) {
        if (const auto blank = compile(problem, "", flags); !blank)
            throw EnvironmentError("{} fails even on an empty file:\n{}", compiler.string(), blank.error());
    }
    return tl::unexpected<std::string>(folder.error());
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
        return accelerator->preprocess(*this, problem, source);
    return compile(problem, source, {"-E", "-ftrack-macro-expansion=0", "-o", "expanded"})
        .map([](const TemporaryFolder& folder) { return read_file(folder.path() / "expanded"); });
}

}  // namespace evokernel
