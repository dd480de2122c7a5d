#include "core/service/device_proof.h"

#include <future>

#include "core/base/machine.h"
#include "core/base/toml.h"
#include "core/domain/verdict_text.h"
#include "core/export/exporting.h"
#include "core/service/engine.h"
#include "core/task/task_files.h"

namespace evokernel {
namespace {

// The device takes one verification at a time, but most of each is PyTorch's and the compiler's work.
constexpr int kMostProvers = 6;
constexpr auto kExportedSample = "linear_gelu";

class DeviceProof {
public:
    DeviceProof(std::string target, EngineOptions options, Seconds limit,
                const std::function<void(const Checkup&)>& tell, std::stop_token stop)
        : target_(std::move(target)),
          options_(std::move(options)),
          limit_(limit),
          tell_(tell),
          stop_(std::move(stop)) {}

    void run() {
        with_engine(false, [&](Engine& engine) {
            guarded("unsafe", [&] { refuse_unsafe_kernels(engine); });
            guarded("export", [&] { compare_and_export(engine); });
        });
        std::vector<std::future<void>> provers(
            static_cast<std::size_t>(std::clamp(this_machine().cores / 2, 1, kMostProvers)));
        for (auto& prover : provers) {
            prover = std::async(std::launch::async, [&] {
                with_engine(true, [&](Engine& engine) {
                    while (const auto name = next_sample())
                        guarded("sample", [&] { pass_sample(engine, *name); }, *name + ": ");
                });
            });
        }
        for (auto& prover : provers) prover.get();
        if (!waiting_.empty())
            say({"", "sample", Health::Warning, "there was no time for " + join(waiting_, ", ")});
    }

private:
    void say(const Checkup& checkup) {
        const std::scoped_lock lock(mutex_);
        tell_(checkup);
    }

    std::optional<std::string> next_sample() {
        const std::scoped_lock lock(mutex_);
        if (waiting_.empty() || std::chrono::steady_clock::now() - start_ > limit_) return std::nullopt;
        auto name = std::move(waiting_.front());
        waiting_.erase(waiting_.begin());
        return name;
    }

    /// One that `screens` also has the times that an emulator models.
    void with_engine(bool screens, const std::function<void(Engine&)>& use) const {
        const TemporaryFolder folder(paths::scratch());
        auto options = options_;
        options.workspace = folder.path() / "workspace";
        options.screens = screens;
        Engine engine(options, [](const Event&) {}, stop_);
        use(engine);
    }

    void guarded(const char* item, const std::function<void()>& check, const std::string& prefix = "") {
        try {
            check();
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            say({"", item, Health::Failed, prefix + error.what()});
        }
    }

    void refuse_unsafe_kernels(Engine& engine) {
        const auto folder = paths::shared("resources") / "doctor";
        const auto& extension = find_target(target_).extension;
        const auto sound = read_file(folder / ("add" + extension));
        const auto problem = engine.load(folder / "add.py", {.target = target_}).problem.id;
        const auto faults = read_toml(folder / "unsafe.toml");
        for (const auto& node : *faults[extension.substr(1)].as_array()) {
            const toml::node_view entry(node);
            const auto text = [](auto value) { return value.value_or(std::string()); };
            const auto unsafe = replace_all(sound, text(entry["change"][0]), text(entry["change"][1]));
            const auto verdict = engine.try_out(problem, {NativeFile{unsafe}}, "", kHandEdit).attempt.verdict;
            const bool is_caught = contains(verdict.feedback(), text(entry["words"]));
            say({"", "unsafe", is_caught ? Health::Good : Health::Failed,
                 is_caught ? text(entry["fault"]) + " is refused"
                           : fmt::format("{} was not seen for what it is: {}. {}", text(entry["fault"]),
                                         describe_result(verdict), verdict.feedback())});
        }
    }

    /// The built-in generator's first kernel that has a schedule.
    const Attempt& scheduled_attempt(Engine& engine, const std::string& sample) const {
        const auto problem = engine.load(find_task_files(sample).front(), {.target = target_}).problem.id;
        for (;;) {
            auto plan = engine.search().plan({problem, engine.records().memory().now()});
            if (!plan) throw EnvironmentError("{}", plan.error());
            const auto& attempt = engine.carry_out(problem, *std::move(plan));
            if (!attempt.verdict.feasible() || !attempt.candidate.schedule->text.empty()) return attempt;
        }
    }

    void pass_sample(Engine& engine, const std::string& name) {
        const auto& verdict = scheduled_attempt(engine, name).verdict;
        auto detail = fmt::format("{}: {}", name, describe_result(verdict));
        if (verdict.modelled)
            detail += fmt::format(", {} modelled", format_duration(verdict.modelled->microseconds));
        if (!verdict.feasible()) detail += ". " + verdict.feedback();
        say({"", "sample", verdict.feasible() ? Health::Good : Health::Failed, detail});
    }

    void compare_and_export(Engine& engine) {
        const auto attempt = scheduled_attempt(engine, kExportedSample);
        if (!attempt.verdict.feasible())
            throw EnvironmentError("{} does not pass: {}", kExportedSample, attempt.verdict.feedback());
        const auto& record = engine.records().problem(attempt.problem);
        engine.compare_with_pytorch(record, true);
        if (record.baseline)
            say({"", "baseline", record.baseline->compiled_us ? Health::Good : Health::Warning,
                 fmt::format("{}: {}", kExportedSample, describe_baseline(*record.baseline))});
        const TemporaryFolder folder(paths::scratch());
        const auto exported = export_attempt(
            record, attempt,
            {.folder = folder.path() / "exported", .allow_no_sandbox = options_.allow_no_sandbox},
            [](auto) {}, stop_);
        const auto& notes = exported.kernel.notes;
        say({"", "export", notes.empty() ? Health::Good : Health::Warning,
             fmt::format("{}: {}", kExportedSample,
                         notes.empty() ? "its package matches the original" : join(notes, "; "))});
    }

    std::string target_;
    EngineOptions options_;
    Seconds limit_;
    const std::function<void(const Checkup&)>& tell_;
    std::stop_token stop_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::mutex mutex_;
    std::vector<std::string> waiting_ = sample_names();
};

}  // namespace

void prove_device(const std::string& target, const EngineOptions& options, Seconds limit,
                  const std::function<void(const Checkup&)>& tell, const std::stop_token& stop) {
    DeviceProof(target, options, limit, tell, stop).run();
}

}  // namespace evokernel
