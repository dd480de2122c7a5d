#include "core/worker/checkup.h"

#include "core/backend/accelerator.h"
#include "core/backend/tools.h"
#include "core/base/machine.h"
#include "core/base/paths.h"
#include "core/domain/verdict_text.h"
#include "core/task/python_environment.h"
#include "core/worker/worker.h"

namespace evokernel {
namespace {

constexpr Seconds kToolLimit{60};

class Examination {
public:
    Examination(bool allow_no_sandbox, std::stop_token stop)
        : allow_no_sandbox_(allow_no_sandbox), stop_(std::move(stop)) {}

    void check_machine() {
        const auto& machine = this_machine();
        add("processor", Health::Good,
            fmt::format("{}, {} cores, {}", machine.processor, machine.cores,
                        format_bytes(machine.memory_bytes)));
        attempt("sandbox", [&] {
            const auto isolation = Sandbox::detect(allow_no_sandbox_).isolation();
            const bool is_open = isolation == Isolation::None;
            add("sandbox", is_open ? Health::Warning : Health::Good, std::string(name_of(isolation)),
                is_open ? Sandbox::why_none_works() : "");
        });
        attempt("compiler", [&] { add("compiler", Health::Good, version_of(host_compiler())); });
        attempt("PyTorch", [&] {
            const auto python = PythonEnvironment::find(stop_);
            add("PyTorch", Health::Good, python.torch_version + " in " + python.interpreter.string());
        });
    }

    void check_target(const Target& target) {
        attempt("Add", [&] {
            Worker worker({.allow_no_sandbox = allow_no_sandbox_, .is_pooled = true}, stop_);
            if (target.accelerator == nullptr || check_device(target, worker.sandbox()))
                run_add(target, worker);
        });
    }

    std::vector<Checkup> checkups;

private:
    void add(std::string item, Health health, std::string detail, std::string remedy = "") {
        checkups.push_back({"", std::move(item), health, std::move(detail), std::move(remedy)});
    }

    /// Our errors say their own remedy.
    void attempt(const char* item, const std::function<void()>& check, Health otherwise = Health::Failed) {
        try {
            check();
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            add(item, otherwise, error.what());
        }
    }

    std::string version_of(const fs::path& program) const {
        const auto printed = run_to_end(trusted_command({program, "--version"}), kToolLimit, stop_).text;
        const auto lines = split(printed, '\n');
        const auto line = std::ranges::find_if(lines, [](auto text) { return contains(text, "."); });
        return fmt::format("{} ({})", program.string(),
                           line == lines.end() ? "of unknown version" : trim(*line));
    }

    bool check_device(const Target& target, const Sandbox& sandbox) {
        if (!target.accelerator->has_run_on_hardware())
            add("record", Health::Warning,
                fmt::format("`{}` has never run on real hardware; it is tested against stand-ins only",
                            target.name),
                "If anything differs on yours, report it with the transcript");
        const auto toolkit = target.accelerator->toolkit();
        if (!toolkit) {
            add("toolkit", Health::Missing, toolkit.error().what, toolkit.error().remedy);
            return false;
        }
        add("toolkit", Health::Good, toolkit->compiler);
        for (const auto& [item, lack] : toolkit->lacks) add(item, Health::Warning, lack.what, lack.remedy);
        const auto card = target.accelerator->card(sandbox);
        if (card)
            add("device", Health::Good,
                fmt::format("{} ({}), device {}", card->hardware.name, card->hardware.architecture,
                            card->id));
        else
            add("device", Health::Missing, card.error().what + ", so candidates are compiled and not run",
                card.error().remedy);
        return card.has_value();
    }

    void run_add(const Target& target, Worker& worker) {
        const auto folder = paths::shared("resources") / "doctor";
        const auto quietly = [](auto) {};
        Order order{.problem = worker.load(Order::to_load({"add", read_file(folder / "add.py")},
                                                          {.target = target.name, .fit = Fit::None}),
                                           quietly)};
        // A build that is found in the cache would leave no command in the transcript.
        order.source = NativeFile{fmt::format("{}// {}\n", read_file(folder / ("add" + target.extension)),
                                              std::chrono::system_clock::now().time_since_epoch().count())};
        const auto verdict = worker.verify(order, quietly);
        for (const auto& warning : verdict.warnings) add("Add", Health::Warning, warning);
        if (!verdict.feasible()) {
            add("Add", Health::Failed,
                verdict.compile.message + verdict.anti_hack.message + verdict.correctness.message,
                "This kernel is known to be right, so report this with the transcript");
            return;
        }
        add("Add", Health::Good, "built, checked and timed: " + describe_result(verdict));
        if (target.accelerator == nullptr) return;
        const auto& profile = verdict.latency->profile;
        const bool is_profiled = !profile.figures.empty();
        add("profile", is_profiled ? Health::Good : Health::Warning, profile.diagnosis,
            is_profiled ? ""
                        : "Kernels are still timed. For a diagnosis, install the vendor's profiler and allow "
                          "it the counters");
        attempt(
            "baseline",
            [&] { add("baseline", Health::Good, describe_baseline(worker.compare(order, quietly))); },
            Health::Warning);
    }

    bool allow_no_sandbox_;
    std::stop_token stop_;
};

}  // namespace

ProcessWitness transcribe(std::string& transcript) {
    return ProcessWitness([&transcript](const auto& arguments, const std::string& output) {
        transcript +=
            fmt::format("$ {}\n{}\n", shell_line(arguments), printable(replace_all(output, {"\0", 1}, "\n")));
    });
}

std::vector<Checkup> check_here(const std::string& target, bool allow_no_sandbox,
                                const std::stop_token& stop) {
    Examination examination(allow_no_sandbox, stop);
    if (target.empty())
        examination.check_machine();
    else
        examination.check_target(find_target(target));
    return examination.checkups;
}

}  // namespace evokernel
