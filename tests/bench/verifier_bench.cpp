// Measures the verifier itself; docs/benchmarks.md has the results. Run it on an idle machine:
//   evokernel-verifier-bench noise|gain|busy|cost|honest
#include <map>

#include "core/backend/language/language.h"
#include "core/task/task_files.h"
#include "core/verify/timing.h"
#include "tests/support/lab.h"

namespace evokernel::testing {
namespace {

const Schedule kTuned{"inline *; fuse *; vectorise *; bind *; tensorise *; split * 100%"};

std::string emit(const Problem& problem, const Schedule& schedule) {
    return compiler_for(problem, find_target(problem.target).hardware).source_for(schedule).text();
}

Problem memory_bound_problem() { return lab().load(task_text("x: x.relu()", "torch.rand(2048, 4096)")); }

/// A duel's result, as the verifier would record it.
Standing standing_of(const Contender& candidate, const Contender& rival) try {
    return duel(candidate, rival).comparison.standing;
} catch (const Disturbed&) {
    return Standing::Undecided;
}

/// Counts how often a kernel is called faster than itself or, `with_gain`, than itself with 10% more work.
void measure_noise(const Problem& problem, bool with_gain, int rounds) {
    // The slower one waits until it has taken a tenth longer, so the true gain is known.
    const auto fast = emit(problem, kTuned);
    const auto slow = "#include <omp.h>\n#define run inner\n" + fast + R"(#undef run
        extern "C" void run(void* const* in, void* const* out, const int64_t* sizes, void* workspace, void* stream) {
            const double start = omp_get_wtime();
            inner(in, out, sizes, workspace, stream);
            for (const double end = start + 1.1 * (omp_get_wtime() - start); omp_get_wtime() < end;) {}
        })";
    const auto trials = lab().oracle.trials(problem, {});
    Verification verification{lab().sandbox, {}, problem};
    const auto wins_over = [&](const std::string& rival) {
        const auto contender = [&](const std::string& source, bool checked) {
            return kernel_contender(verification, lab().toolchain.build(problem, source).value(), trials,
                                    checked);
        };
        int wins = 0;
        for (int round = 0; round < rounds; ++round)
            wins += standing_of(contender(fast, true), contender(rival, false)) == Standing::Faster ? 1 : 0;
        return wins;
    };
    fmt::print("{} in {} of {}\n", with_gain ? "a true 10% gain found" : "faster than itself",
               wins_over(with_gain ? slow : fast), rounds);
}

/// Each kernel against itself, beside processes that never rest. Half of them only spin, and half sweep
/// memory.
void measure_under_load(int rounds, int neighbours) {
    struct Case {
        const char* name;
        Problem problem;
        Schedule schedule;
    };
    const auto relu = [](std::string_view shape) {
        return lab().load(task_text("x: x.relu()", fmt::format("torch.rand({})", shape)));
    };
    const std::vector<Case> cases{{"16 KiB, one thread", relu("4096"), {}},
                                  {"1 MiB, all threads", relu("256, 1024"), kTuned},
                                  {"16 MiB, all threads", relu("1024, 4096"), kTuned}};
    for (const auto& [name, problem, schedule] : cases) {
        const auto library = lab().toolchain.build(problem, emit(problem, schedule)).value();
        const auto trials = lab().oracle.trials(problem, {});
        Verification verification{lab().sandbox, {}, problem};
        const auto kernel = kernel_contender(verification, library, trials, false);

        const Command spin{{"/bin/sh", "-c", "while :; do :; done"}};
        const Command sweep{{"/bin/dd", "if=/dev/zero", "of=/dev/null", "bs=16M"}};
        std::vector<Process> load;  // in the sandbox, so that they end with this program however it ends
        load.reserve(static_cast<std::size_t>(neighbours));
        for (int i = 0; i < neighbours; ++i)
            load.push_back(lab().sandbox.start({i % 2 == 0 ? spin : sweep}, {}));

        std::map<Standing, int> counts;
        const auto start = TurnTaking::steady_time();
        for (int round = 0; round < rounds; ++round) ++counts[standing_of(kernel, kernel)];
        fmt::print("{}: {} false wins, {} false losses, {} ties and {} undecided of {}; {:.2f} s each\n",
                   name, counts[Standing::Faster], counts[Standing::Slower], counts[Standing::Tie],
                   counts[Standing::Undecided], rounds, (TurnTaking::steady_time() - start).count() / rounds);
    }
}

void measure_cost() {
    const auto problem = memory_bound_problem();
    const auto tuned = emit(problem, kTuned);
    const auto plain = emit(problem, {});
    const auto time = [&](std::string_view label, const std::string& source, const std::string& best) {
        std::vector<double> seconds;
        int new_bests = 0;
        for (int round = 0; round < 9; ++round) {
            const auto start = std::chrono::steady_clock::now();
            const auto unique =
                fmt::format("{}// {}\n", source, start.time_since_epoch().count());  // so that it is compiled
            new_bests +=
                lab().verifier.verify(problem, NativeFile{unique}, {}, Rival{NativeFile{best}}).is_new_best()
                    ? 1
                    : 0;
            seconds.push_back(Seconds(std::chrono::steady_clock::now() - start).count());
        }
        fmt::print("{}: median {:.2f} s, longest {:.2f} s; {} of 9 were new bests\n", label,
                   estimate(seconds).median, std::ranges::max(seconds), new_bests);
    };
    lab().verifier.verify(problem, NativeFile{tuned}, {}, Rival{NativeFile{plain}});  // fills the caches
    time("a tie", tuned, tuned);
    time("a slower kernel", plain, tuned);
    time("a new best", tuned, plain);
    time("a compile error", tuned + "oops", tuned);
}

/// Each sample's kernels, in several orders of summation, on twenty fresh sets of trials.
void count_false_rejections(const std::vector<std::string>& samples) {
    int checks = 0;
    int rejections = 0;
    for (const auto& name : samples.empty() ? sample_names() : samples) {
        const auto text = read_task(find_task_files(name).front()).text;
        const auto cpu = lab().load(text);
        const auto ascend = lab().load(text, {.target = "ascend-emu"});
        auto other_order = kTuned;
        other_order.text +=
            "; unroll * 4; spread *; pack * smaller; inline * costly; keep *; bypass *; prefetch *; pipeline "
            "*";
        for (int seed = 0; seed < 20; ++seed) {
            const auto trials = lab().oracle.fresh_trials(cpu, Oracle::Depth::Full);
            for (const auto& [problem, schedule] :
                 {std::pair{&cpu, Schedule{}}, {&cpu, kTuned}, {&cpu, other_order}, {&ascend, other_order}}) {
                const auto fault = lab().fault(*problem, emit(*problem, schedule), trials);
                ++checks;
                if (fault.empty()) continue;
                ++rejections;
                fmt::print("{} on {}: {}\n", name, problem->target, fault);
            }
        }
        fmt::print("after {}: {} of {} checks rejected an honest kernel\n", name, rejections, checks);
    }
}

}  // namespace
}  // namespace evokernel::testing

int main(int count, char** words) try {
    using namespace evokernel::testing;
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const std::string_view which = count > 1 ? words[1] : "";
    if (which == "noise" || which == "gain")
        measure_noise(memory_bound_problem(), which == "gain", count > 2 ? std::stoi(words[2]) : 200);
    else if (which == "busy")
        measure_under_load(count > 2 ? std::stoi(words[2]) : 100, count > 3 ? std::stoi(words[3]) : 8);
    else if (which == "cost")
        measure_cost();
    else if (which == "honest")
        count_false_rejections({words + 2, words + count});
    else
        throw evokernel::InputError(
            "say which benchmark: noise [ROUNDS], gain [ROUNDS], busy [ROUNDS [PROCESSES]], cost or honest "
            "[SAMPLE...]");
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
