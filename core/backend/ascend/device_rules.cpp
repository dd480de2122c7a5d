#include "core/backend/ascend/device_rules.h"

#include <charconv>

#include "core/backend/ascend/device_rules_arithmetic.h"
#include "core/base/paths.h"
#include "core/execute/machine_faults.h"

namespace evokernel {
namespace {

constexpr Seconds kTimeLimit{120};
constexpr std::size_t kMostFindings = 10;

// The real compiler is a clang that keeps host and device functions apart, as clang does for HIP. So each
// header of the emulator is read as code for both sides, and the candidate's keywords then mean the device.
// `used` makes clang emit a kernel template, which only the host refers to.
constexpr auto kPrelude = R"(#include <type_traits>
#pragma clang force_cuda_host_device begin
#pragma clang force_cuda_host_device end
)";
constexpr auto kWrapper = R"(#pragma clang force_cuda_host_device begin
#include_next "{}"
#pragma clang force_cuda_host_device end
#undef __aicore__
#undef __global__
#undef EMU_ON_DEVICE
#undef EMU_ON_BOTH
#define EMU_ON_DEVICE __attribute__((device))
#define EMU_ON_BOTH __attribute__((host, device))
#define __aicore__ __attribute__((device))
#define __global__ __attribute__((device, used))
)";

std::vector<std::string> clang_arguments(const fs::path& clang, const DeviceCode& code,
                                         const fs::path& work) {
    std::vector<std::string> arguments{clang,      "-I" + work.string(), "-o", work / "device.ll",
                                       "-include", work / "prelude.h"};
    constexpr auto kOptions =
        "-std=c++20 -x hip --cuda-device-only -nogpuinc -nogpulib -Xclang -fno-cuda-host-device-constexpr "
        "-S -emit-llvm -Xclang -disable-llvm-passes -gline-tables-only -fdebug-compilation-dir=. "
        "-fno-exceptions -fno-rtti -fno-caret-diagnostics -fno-color-diagnostics -fno-crash-diagnostics "
        "-Wno-everything -Wno-missing-template-arg-list-after-template-kw "
        "-Wimplicit-int-float-conversion -Werror=c++11-narrowing -I.";
    for (const auto option : split(kOptions, ' ')) arguments.emplace_back(option);
    arguments.insert(arguments.end(), code.flags.begin(), code.flags.end());
    for (const auto& folder : code.include_folders) arguments.push_back("-I" + folder.string());
    arguments.push_back(code.file);
    return arguments;
}

/// The rule behind one of clang's errors, which comes with its notes. Other errors are clang's own business.
std::optional<Finding> finding_of(std::string_view error) {
    constexpr std::string_view kMarker = ": error: ";
    const auto headline = error.substr(0, error.find('\n'));
    const auto place = split(headline.substr(0, headline.find(kMarker)), ':');
    if (place.size() != 3) return std::nullopt;
    Finding finding{.file = std::string(place[0])};
    std::from_chars(place[1].begin(), place[1].end(), finding.line);
    const auto text = headline.substr(headline.find(kMarker) + kMarker.size());
    const auto quoted = split(text, '\'');
    const auto callee = quoted.size() > 2 ? fmt::format("`{}`", quoted[1]) : "this function";

    if (callee == "`operator bool`" && contains(error, "/type_traits:")) return std::nullopt;  // a constant
    if (contains(error, "call to __host__ function from __device__") ||
        text.starts_with("reference to __host__ function")) {
        finding.rule = "host-call";
        finding.message = fmt::format(
            "device code cannot call {}, which is a host function. If it is your own, mark it `__aicore__ "
            "inline`. There is no libm or standard library on the device: use sqrt, plain comparisons, or "
            "vector calls such as Exp and Ln",
            callee);
    } else if (contains(error, "call to __device__ function from __host__")) {
        finding.rule = "launch";
        finding.message = fmt::format(
            "host code cannot call {}, which is device code. Launch a kernel with <<<blocks, nullptr, "
            "stream>>>, and mark a function that a kernel calls `__aicore__ inline`",
            callee);
    } else if (contains(text, "cannot be narrowed")) {
        finding.rule = "narrowing";
        finding.message = fmt::format("{}. Add a static_cast", text.substr(0, text.find(" [-W")));
    } else {
        return std::nullopt;
    }
    return finding;
}

/// Each error with the notes that follow it.
std::vector<std::string> errors_in(std::string_view diagnostics) {
    std::vector<std::string> errors;
    for (const auto line : split(diagnostics, '\n')) {
        if (contains(line, "error: ")) errors.emplace_back();
        if (!errors.empty() && !contains(line, "warning: ")) errors.back().append(line).push_back('\n');
    }
    return errors;
}

/// Those in the candidate's own files, in the order of their lines, and each only once.
std::vector<Finding> candidates_own(std::vector<Finding> findings, const DeviceCode& code) {
    for (auto& finding : findings) finding.file = fs::path(finding.file).lexically_normal();
    std::erase_if(findings, [&](const Finding& finding) {
        return finding.file.starts_with("/usr/") ||
               std::ranges::any_of(code.include_folders, [&](const fs::path& folder) {
                   return finding.file.starts_with((folder / "").string());
               });
    });
    const auto key = [](const Finding& finding) {
        return std::tie(finding.file, finding.line, finding.message);
    };
    std::ranges::sort(findings, {}, key);
    findings.erase(std::ranges::unique(findings, {}, key).begin(), findings.end());
    if (findings.size() > kMostFindings) findings.resize(kMostFindings);
    return findings;
}

tl::unexpected<std::string> not_run(std::string_view reason) {
    return tl::unexpected<std::string>(
        fmt::format("the real compiler's rules (no libm, double or unsigned casts in device code) were not "
                    "checked: {}",
                    reason));
}

}  // namespace

std::optional<fs::path> find_clang() {
    for (const auto* name : {"clang++-19", "clang++-18", "clang++-17", "clang++-16", "clang++"}) {
        if (auto program = fs::path("/usr/bin") / name; fs::exists(program)) return program;
    }
    return std::nullopt;
}

tl::expected<std::vector<Finding>, std::string> check_device_rules(const Sandbox& sandbox,
                                                                   const DeviceCode& code,
                                                                   const std::stop_token& stop) {
    const auto clang = find_clang();
    if (!clang) return not_run("install clang-19");
    const TemporaryFolder work(paths::scratch());
    write_file(work.path() / "prelude.h", kPrelude);
    for (const auto* header : {"kernel_operator.h", "lib/matmul_intf.h"})
        write_file(work.path() / header, fmt::format(kWrapper, header));

    auto readable = code.include_folders;
    readable.push_back(code.folder);
    auto compiler = sandbox.start({.command = {clang_arguments(*clang, code, work.path()),
                                               {"TMPDIR=" + work.path().string()},
                                               code.folder},
                                   .readable = readable,
                                   .writable = {work.path()},
                                   .may_fork = true},
                                  stop);
    const auto status = compiler.wait(kTimeLimit);
    if (!status) return not_run(fmt::format("clang took over {:.0f} s", kTimeLimit.count()));
    if (status == 0)
        return candidates_own(refused_arithmetic(read_file(work.path() / "device.ll"), compiler.output()),
                              code);

    if (was_ended_by_machine(*status) || tells_of_machine_fault(compiler.output()))
        throw EnvironmentError("clang could not run (status {}): {}", *status,
                               abridge(trim(compiler.output()), 400));

    std::vector<Finding> findings;
    const auto errors = errors_in(compiler.output());
    for (const auto& error : errors) {
        if (auto finding = finding_of(error)) findings.push_back(*std::move(finding));
    }
    findings = candidates_own(std::move(findings), code);
    if (!findings.empty()) return findings;
    return not_run("clang said: " + abridge(trim(errors.empty() ? compiler.output() : errors.front()), 400));
}

}  // namespace evokernel
