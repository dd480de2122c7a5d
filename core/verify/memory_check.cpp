#include "core/verify/memory_check.h"

#include <limits>

#include "core/backend/piecewise_build.h"
#include "core/backend/toolchain.h"
#include "core/verify/device_report.h"

namespace evokernel {
namespace {

constexpr auto kLibrary = "checked.so";
constexpr auto kLinkMap = "link.map";
constexpr auto kReport = "report";
// Where addresses are randomised widely, the checker now and then finds its own taken.
constexpr int kStarts = 6;

/// The kernel's library and the checker's run time, in a folder that its report also goes to.
struct CheckedBuild {
    TemporaryFolder folder;
    fs::path run_time;

    fs::path library() const { return folder.path() / kLibrary; }
};

std::optional<std::string> build(CheckedBuild& checked, const Tools& tools, const Target& target,
                                 const std::string& source) {
    const auto& folder = checked.folder.path();
    const auto options = target.compile_flags + Words{"-O1",
                                                      "-gdwarf-4",
                                                      "-g1",
                                                      "-fsanitize=address",
                                                      "-ftrivial-auto-var-init=pattern",
                                                      "-fno-exceptions",
                                                      "-fno-rtti",
                                                      "-I."};
    const Words link_flags{"-fPIC", "-shared", "-Wl,-Bsymbolic", fmt::format("-Wl,-Map={}", kLinkMap),
                           "-o",    kLibrary};
    if (!build_in_pieces(tools, target, source, folder, options, link_flags)) {
        const auto built = tools.compile(folder, options + Words{target.candidate_file()} + link_flags,
                                         target.include_folders);
        if (!built) return abridge(built.error(), 300);
    }
    const auto map = read_file(folder / kLinkMap);
    for (const auto line : split(map, '\n')) {
        if (line.starts_with("LOAD ") && contains(line, "/libasan.so"))
            checked.run_time = fs::canonical(line.substr(5));
    }
    return checked.run_time.empty() ? std::optional("the compiler has no shared libasan") : std::nullopt;
}

Job under_checker(Job job, const CheckedBuild& checked) {
    job.command.environment.push_back("LD_PRELOAD=" + checked.run_time.string());
    job.command.environment.push_back(fmt::format(
        "ASAN_OPTIONS=log_path=\"{}\":symbolize=0:detect_leaks=0:allocator_may_return_null=1:handle_segv=0:"
        "malloc_fill_byte=255:max_malloc_fill_size=1073741824:alloc_dealloc_mismatch=0:hard_rss_limit_mb={}",
        (checked.folder.path() / kReport).string(), (job.memory_bytes >> 20) * 2));
    job.readable.push_back(checked.run_time);
    job.writable.push_back(checked.folder.path());
    job.memory_bytes = std::numeric_limits<std::int64_t>::max();  // it reserves terabytes of addresses
    return job;
}

std::string report_in(const fs::path& folder) {
    for (const auto& entry : fs::directory_iterator(folder)) {
        if (entry.path().stem() == kReport) return read_file(entry.path());
    }
    return "";
}

std::string_view between(std::string_view text, std::string_view start, std::string_view ends) {
    const auto at = text.find(start);
    if (at == std::string_view::npos) return {};
    text.remove_prefix(at + start.size());
    return text.substr(0, text.find_first_of(ends));
}

/// The innermost line of the kernel in the first stack of `text`.
SourceLine first_line_in(std::string_view text, SourceLines& lines) {
    const auto frame = fmt::format("{}+", kLibrary);
    for (const auto row : split(text.substr(0, text.find("\n\n")), '\n')) {
        const auto offset = std::strtoull(std::string(between(row, frame, ")")).c_str(), nullptr, 16);
        lines.resolve({offset});
        if (lines.at(offset).line > 0) return lines.at(offset);
    }
    return {};
}

Finding finding_in(std::string_view report, SourceLines& lines) {
    const auto kind = between(report, "SUMMARY: AddressSanitizer: ", " \n");
    const auto [file, line] = first_line_in(report, lines);
    std::string message = "a bad use of memory";
    if (const auto bytes = between(report, " of size ", " \n"); !bytes.empty())
        message = fmt::format("a {} of {} bytes", contains(report, "\nWRITE of") ? "write" : "read", bytes);
    if (contains(report, "-byte region")) {
        const auto place = between(report, " is located ", "[");
        message += fmt::format(" is {}", replace_all(std::string(trim(place)), "region", "block"));
    }
    if (const auto at = report.find("allocated by thread"); at != std::string_view::npos) {
        if (const auto origin = first_line_in(report.substr(at), lines); origin.line > 0)
            message += ", allocated at " + origin.place();
    }
    return {file, line, std::string(kind), message + ". Stay inside each array, and inside its lifetime"};
}

}  // namespace

std::optional<std::string> check_memory(Verification& verification, const Tools& tools,
                                        const std::string& source, const std::vector<Trials>& listed) {
    CheckedBuild checked{candidate_folder(verification.problem, source)};
    if (auto failure = build(checked, tools, find_target(verification.problem.target), source))
        return failure;
    std::optional<KernelProcess> process;
    for (int start = 1; !process; ++start) {
        try {
            process.emplace(verification, checked.library(),
                            [&](Job job) { return under_checker(std::move(job), checked); });
        } catch (const Rejection& failure) {
            if (start == kStarts) return abridge(failure.what(), 300);
        }
    }
    for (const auto& trials : listed) {
        const auto& trial = trials.all().back();
        try {
            process->call(trial);
        } catch (const TimeOut&) {
            return "it is too slow there";
        } catch (const Rejection&) {
            const auto report = report_in(checked.folder.path());
            if (!contains(report, "SUMMARY: AddressSanitizer: ")) throw;
            SourceLines lines(verification.sandbox, verification.stop, checked.library());
            throw Rejection("run-time failure: {}",
                            describe(verification.findings.emplace_back(finding_in(report, lines))));
        }
        if (const auto fault = verification.arena.judge(trial)) {
            throw Rejection(
                "numeric failure once its own heap and stack were poisoned: {} Look for a variable or an "
                "array that is read before it is written.",
                *fault);
        }
    }
    return std::nullopt;
}

}  // namespace evokernel
