#include "core/verify/kernel_process.h"

#include "core/backend/emulator.h"
#include "core/backend/target.h"
#include "core/base/machine.h"
#include "core/base/mapped.h"
#include "core/base/paths.h"
#include "core/domain/varying.h"
#include "core/execute/machine_faults.h"
#include "core/verify/device_report.h"
#include "core/verify/on_device.h"
#include "core/verify/preparer.h"

namespace evokernel {
namespace {

/// A fault, after its line if it has one. It is then a finding too.
std::string with_place(std::string_view fault, SourceLines& lines, std::vector<Finding>& findings) {
    const auto at = fault.rfind(runner::kAtOffset);
    if (at == std::string_view::npos) return std::string(fault);
    const auto site = read_site(fault.substr(at + std::strlen(runner::kAtOffset)));
    lines.resolve({site.begin(), site.end()});
    const auto stack = lines.stack_at(site);
    const auto own = lines.own_line(stack);
    std::string message(fault.substr(0, at));
    if (stack.empty()) return message;
    findings.push_back(
        {.file = own.file, .line = own.line, .rule = "crash", .message = message, .stack = stack});
    return fmt::format("{}: {}", own.place(), message);
}

constexpr double kLeastSeconds = 10;
constexpr double kLeastSecondsOnDevice = 60;  // a driver is slow to start
constexpr double kSlowestBytesPerSecond = 2e7;
constexpr std::size_t kMostDeviceLines = 1 << 19;
constexpr std::size_t kMostPrintedBytes = 1 << 14;
/// A limit that took this many times as long to run out was stretched by waiting for a core.
constexpr double kStretchedLimit = 1.25;

std::string sizes_argument(const Problem& call) {
    const auto values =
        mapped(call.varying, [&](const auto& size) { return std::to_string(call.sizes.at(size.name)); });
    return values.empty() ? "0" : join(values, " ");
}

/// What a runner has to do with prepared weights, if anything.
struct PreparedUse {
    bool makes_them = false;
    std::optional<std::size_t> given_bytes;
};

std::string inputs_argument(const Problem& problem, const PreparedUse& prepared) {
    auto text = std::to_string(problem.inputs.size() + (prepared.given_bytes ? 1 : 0));
    for (const auto& output : problem.outputs) {
        const auto input = problem.input_under(output);
        text += input ? fmt::format(" {}", *input) : " -1";
    }
    if (!prepared.makes_them) return text;
    text += " prepare";
    for (std::size_t i = 0; i < problem.inputs.size(); ++i) {
        if (problem.inputs[i].role != TensorRole::Weight) text += fmt::format(" {}", i);
    }
    return text;
}

Seconds time_limit(const Problem& problem) {
    const bool opens_device = find_target(problem.target).accelerator != nullptr;
    return Seconds((opens_device ? kLeastSecondsOnDevice : kLeastSeconds) +
                   problem.flops / find_target(problem.target).slowest_flops +
                   static_cast<double>(problem.bytes()) / kSlowestBytesPerSecond);
}

Job runner_job(const Sandbox& sandbox, const Problem& problem, const fs::path& library,
               std::vector<int> descriptors, const PreparedUse& prepared) {
    const auto& target = find_target(problem.target);
    std::string device = "-";
    std::string settings;
    if (target.emulator != nullptr) {
        device = target.emulator->library();
        settings = target.emulator->model_of(problem.chip).settings;
    } else if (const auto card = card_for(sandbox, problem)) {
        device = paths::helper("libevokernel_device.so");
        settings = fmt::format("{}:{}", card->flush_bytes, target.accelerator->toolkit()->runtime);
    }
    std::vector<std::string> arguments{
        paths::helper("evokernel-runner"), library, device, settings, sizes_argument(problem),
        inputs_argument(problem, prepared)};
    const auto add = [&](std::string_view side, const std::vector<TensorSpec>& tensors) {
        for (const auto& tensor : tensors) {
            arguments.insert(arguments.end(), {fmt::format("{} `{}`", side, identifier_from(tensor.name)),
                                               std::to_string(tensor.bytes())});
        }
    };
    add("input", problem.inputs);
    if (prepared.given_bytes)
        arguments.insert(arguments.end(), {"the prepared weights", std::to_string(*prepared.given_bytes)});
    add("output", problem.outputs);
    return on_device(
        sandbox, problem, library,
        {.command = {.arguments = arguments,
                     .environment = {fmt::format("OMP_NUM_THREADS={}", this_machine().cores),
                                     fmt::format("OMP_THREAD_LIMIT={}", this_machine().cores),
                                     "OMP_PROC_BIND=true", "OMP_PLACES=cores",
                                     fmt::format("CALL_SECONDS={:.0f}", time_limit(problem).count())},
                     .descriptors = std::move(descriptors)},
         .readable = {library},
         .memory_bytes = this_machine().memory_bytes / 4});
}

/// On a busy machine, a thread that spins at a barrier burns time while the thread that it waits for has no
/// core. So where nothing is timed, threads sleep almost at once.
Job for_purpose(KernelProcess::Purpose purpose, Job job) {
    if (purpose != KernelProcess::Purpose::Timing) job.command.environment.emplace_back("GOMP_SPINCOUNT=300");
    return job;
}

/// The runner's side of the talk.
struct Listener {
    Process& process;
    SourceLines& lines;
    std::vector<Finding>& findings;
    Seconds limit;
    bool spins = false;  ///< its threads do, at barriers
    Profile profile;
    double second_number = 0;
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

    std::vector<PrintedLine> printed;

    KernelProcess::Answer listen() const {
        KernelProcess::Answer heard{.last = process.read_line(limit).value_or("")};
        for (; DeviceLine::is_one(heard.last) && heard.said.size() < kMostDeviceLines;
             heard.last = process.read_line(limit).value_or(""))
            heard.said.emplace_back(heard.last);
        return heard;
    }

    /// The number on the runner's next line, which must start with `word`.
    double expect(std::string_view word) {
        const auto [said, line, failure] = listen();
        auto report = DeviceReport::read(said, lines);
        profile = std::move(report.profile);
        printed = std::move(report.printed);
        findings.insert(findings.end(), report.findings.begin(), report.findings.end());
        if (!line.starts_with(word)) reject(line, report);
        char* rest = nullptr;
        const double number = std::strtod(line.c_str() + word.size(), &rest);
        second_number = std::strtod(rest, nullptr);
        return number;
    }

    [[noreturn]] void time_out() const {
        if (spins && std::chrono::steady_clock::now() - start > kStretchedLimit * limit)
            throw Disturbed("other work on this machine kept a timed call from ending");
        throw TimeOut("time-out: one call took over {:.0f} s. Look for an endless loop.", limit.count());
    }

    [[noreturn]] void reject(const std::string& line, const DeviceReport& report) const {
        const auto rest = line.substr(std::min(line.find(' '), line.size() - 1) + 1);
        if (process.timed_out()) time_out();
        if (line.starts_with("broken")) throw EnvironmentError("the machine or its device failed: {}", rest);
        if (line.starts_with("cheat")) throw Cheating("{}.", rest);
        if (report.lacking)
            throw NotEmulated("not emulated: the device has {}, but the emulator does not", *report.lacking);

        const auto status = process.wait(Seconds(1));
        const auto output = abridge(trim(process.output()), 1000);
        const bool broke_rule = !report.findings.empty() && !report.findings.back().is_warning;
        // A kernel makes no system calls, so it can crash, but it cannot signal itself or be refused
        // anything.
        if (line.empty() && !broke_rule &&
            (was_ended_by_machine(status.value_or(0)) || tells_of_machine_fault(process.output()))) {
            throw EnvironmentError("this machine could not run a kernel, or ended it (status {}){}{}",
                                   status.value_or(-1), output.empty() ? "" : ": ", output);
        }
        const auto cause = broke_rule ? describe(report.findings.back())
                           : line.starts_with("fault")
                               ? with_place(rest, lines, findings)
                               : fmt::format("its process ended with status {}", status.value_or(-1));
        throw Rejection("run-time failure: {}.{}{}", cause, output.empty() ? "" : " It printed:\n", output);
    }
};

}  // namespace

KernelProcess::KernelProcess(Verification& verification, const fs::path& library,
                             const std::function<Job(Job)>& amend, Purpose purpose)
    : verification_(verification),
      purpose_(purpose),
      lines_(verification.sandbox, verification.stop, library, verification.first_helper_line),
      preparer_(purpose != Purpose::Preparing && prepares_weights(verification.problem, library)
                    ? std::make_unique<Preparer>(verification, library, amend)
                    : nullptr),
      job_(amend(for_purpose(
          purpose,
          runner_job(verification.sandbox, verification.problem, library, verification.arena.descriptors(),
                     {purpose == Purpose::Preparing,
                      preparer_ ? std::optional(preparer_->bytes()) : std::nullopt})))) {
    start();
    if (purpose == Purpose::Timing && find_target(verification.problem.target).accelerator == nullptr)
        watch_.emplace(process_->session());
}

void KernelProcess::start() {
    if (preparer_ && takes_one_process(verification_)) preparer_->rest();
    process_.emplace(verification_.sandbox.start(job_, verification_.stop));
    sizes_ = call_sizes(verification_.problem);
    await_ready();
}

KernelProcess::~KernelProcess() = default;

void KernelProcess::resize(const Problem& call) {
    auto order = "resize " + sizes_argument(call);
    for (const auto* tensors : {&call.inputs, &call.outputs}) {
        for (const auto& tensor : *tensors) order += fmt::format(" {}", tensor.bytes());
        if (preparer_ && tensors == &call.inputs) order += fmt::format(" {}", preparer_->bytes());
    }
    sizes_ = call_sizes(call);
    process_->send_line(order);
    await_ready();
}

void KernelProcess::await_ready() {
    verification_.sizes = sizes_;
    const double bytes =
        Listener{*process_, lines_, verification_.findings, time_limit(verification_.problem)}.expect(
            "ready");
    const auto most = this_machine().memory_bytes / 4;
    if (const bool fits = bytes >= 0 && bytes <= static_cast<double>(most); !fits) {
        throw Rejection("run-time failure: {} asks for {:.0f} bytes, and the limit is {}.",
                        purpose_ == Purpose::Preparing ? "prepared_bytes" : "workspace_bytes", bytes,
                        format_bytes(most));
    }
    workspace_bytes_ = static_cast<std::size_t>(bytes);
    verification_.arena.reserve_workspace(workspace_bytes_);
}

void KernelProcess::set_up(const Trial& trial) {
    const auto make_way = [&] {
        if (takes_one_process(verification_)) process_.reset();
    };
    const auto prepared = preparer_ ? preparer_->prepared_for(trial, make_way) : Bytes();
    if (!process_) start();
    if (call_sizes(*trial.call) != sizes_) resize(*trial.call);
    verification_.arena.reserve_workspace(workspace_bytes_);  // a rival may have asked for another
    verification_.arena.prepare(trial);
    if (preparer_) verification_.arena.add_prepared(prepared);
}

KernelProcess::Call KernelProcess::order(std::string_view word, const Trial& trial) {
    set_up(trial);
    return send(word);
}

KernelProcess::Answer KernelProcess::converse(std::string_view order) {
    // Following every call is far slower than making it.
    constexpr double kSlowdown = 10;
    Listener runner{*process_, lines_, verification_.findings, kSlowdown * time_limit(verification_.problem)};
    process_->send_line(order);
    auto answer = runner.listen();
    resolve_sites(answer.said, lines_);
    try {
        if (!answer.last.starts_with("done") && answer.last != "paused")
            runner.reject(answer.last, DeviceReport::read(answer.said, lines_));
    } catch (const Rejection& rejection) {
        answer.failure = rejection.what();
    }
    return answer;
}

void KernelProcess::keep_output(const std::vector<PrintedLine>& printed) {
    if (verification_.output == nullptr) return;
    auto& kept = verification_.printed;
    kept.insert(kept.end(), printed.begin(), printed.end());
    // A real device's driver prints for it, and names no line.
    if (const auto text = abridge(trim(process_->output()), kMostPrintedBytes);
        printed.empty() && !text.empty()) {
        for (const auto line : split(text, '\n')) kept.push_back({.text = printable(line)});
    }
    *verification_.output += process_->output();
    if (purpose_ != Purpose::Preparing) verification_.output = nullptr;
}

KernelProcess::Call KernelProcess::send(std::string_view word) {
    Listener runner{*process_, lines_, verification_.findings, time_limit(verification_.problem),
                    watch_.has_value()};
    auto queued_before = watch_ ? watch_->queued() : std::map<fs::path, Seconds>();
    const auto start = std::chrono::steady_clock::now();
    process_->send_line(word);
    double nanoseconds = 0;
    try {
        nanoseconds = runner.expect("done");
    } catch (const Rejection&) {
        keep_output(runner.printed);
        throw;
    }
    const Seconds round_trip = std::chrono::steady_clock::now() - start;
    keep_output(runner.printed);
    Call call{.microseconds = std::max(nanoseconds, 1.0) / 1e3,
              .round_trip_us = round_trip.count() * 1e6,
              .profile = std::move(runner.profile),
              .lost_us = runner.second_number / 1e3};
    if (!watch_) return call;
    for (const auto& [thread, queued] : watch_->queued()) {
        const double wait_us = std::max(0.0, (queued - queued_before[thread]).count() * 1e6);
        call.queued_us += wait_us;
        call.longest_wait_us = std::max(call.longest_wait_us, wait_us);
    }
    return call;
}

Latency estimate_latency(const Sandbox& sandbox, const std::stop_token& stop, const Problem& problem,
                         const fs::path& library, Seconds limit) {
    const auto* emulator = find_target(problem.target).emulator;
    if (emulator == nullptr)
        throw InputError("only an emulated target can estimate a latency, and {} is not one", problem.target);
    SourceLines lines(sandbox, stop, library);
    const auto sample = [&](const Problem& call, const PreparedUse& prepared) {
        auto job = runner_job(sandbox, call, library, {}, prepared);
        // The limit counts the tensors' addresses, though next to none of their pages are ever written.
        job.memory_bytes += problem.bytes() + emulator->model_of(problem.chip).memory_bytes;
        auto process = sandbox.start(job, stop);
        std::vector<Finding> findings;
        Listener runner{process, lines, findings, limit};
        const double bytes = runner.expect("ready");
        const auto most = emulator->model_of(problem.chip).memory_bytes;
        const bool fits = bytes >= 0 && bytes <= static_cast<double>(most);
        if (prepared.makes_them && !fits)
            throw Rejection("run-time failure: prepared_bytes asks for more than the device's {}.",
                            format_bytes(most));
        process.send_line("estimate");
        const double microseconds = runner.expect("done") / 1e3;
        return std::tuple(microseconds, bytes, std::move(runner.profile));
    };
    std::optional<Preparation> preparation;
    PreparedUse prepared;
    if (prepares_weights(problem, library)) {
        const auto [time, bytes, unused] = sample(for_preparing(problem), {.makes_them = true});
        preparation = {time, static_cast<std::int64_t>(bytes)};
        prepared.given_bytes = preparation->bytes;
    }
    auto [microseconds, workspace_bytes, profile] = sample(problem, prepared);
    profile.bytes = static_cast<double>(problem.bytes());
    profile.flops = problem.flops;
    return {.microseconds = microseconds,
            .low = microseconds,
            .high = microseconds,
            .kind = LatencyKind::Modelled,
            .device = hardware_for(problem).name,
            .samples = 1,
            .profile = std::move(profile),
            .preparation = preparation};
}

}  // namespace evokernel
