#include "core/service/engine.h"

#include "core/backend/language/language.h"
#include "core/base/machine.h"
#include "core/domain/attempt.h"
#include "core/domain/latencies.h"
#include "core/domain/shrinking.h"
#include "core/domain/verdict_text.h"
#include "core/service/retiming.h"
#include "core/service/roles.h"
#include "core/service/saved_wishes.h"
#include "core/task/task_files.h"

namespace evokernel {
namespace {

std::vector<TaskSource> read_baselines(const TaskOptions& options) {
    std::vector<TaskSource> baselines;
    for (const auto& file : options.baselines) {
        auto text = read_text_file(file);
        if (!contains(text, "ModelNew"))
            throw InputError("{}: a baseline must define the class `ModelNew`", file);
        baselines.push_back({fs::canonical(file), std::move(text)});
    }
    return baselines;
}

/// Whether `timed` has each of `baselines`, as their files now are.
bool covers(const Baseline& timed, const std::vector<TaskSource>& baselines) {
    return std::ranges::all_of(baselines, [&](const TaskSource& baseline) {
        return std::ranges::count(timed.others, baseline_hash(baseline), &OtherBaseline::hash) > 0;
    });
}

}  // namespace

SearchOptions search_options_from(const EngineOptions& options, Method method) {
    method.budget = options.budget.value_or(method.budget);
    method.tool_calls = options.tool_calls.value_or(method.tool_calls);
    method.strategy = options.strategy.value_or(method.strategy);
    return {method, options.check, options.seed};
}

std::string chip_as_recorded(const Records& records, const std::string& task, const TaskOptions& options) {
    std::optional<std::string> recorded;
    for (const auto& record : records.outlines()) {
        const auto& problem = record.problem;
        if (problem.task.name != task || problem.target != options.target) continue;
        if (problem.chip == options.chip) return options.chip;
        if (!recorded && is_same_chip(problem, options.chip)) recorded = problem.chip;
    }
    return recorded.value_or(options.chip);
}

Engine::Engine(const EngineOptions& options, EventSink sink, const std::stop_token& stop,
               const Wakeup& wakeup)
    : sink_(std::move(sink)),
      stop_(stop),
      times_pytorch_(options.times_pytorch),
      verifiers_({.allow_no_sandbox = options.allow_no_sandbox,
                  .uses_pool = true,
                  .hosts = options.hosts,
                  .screens = options.screens,
                  .verdict_cache = options.verdict_cache,
                  .shares_timings = options.shares_timings,
                  .effort = {.paper_trials = options.paper_trials.value_or(Oracle::Effort().paper_trials)},
                  .on_news = [wakeup] { wakeup.notify(); }},
                 stop,
                 [this](const Pool::Message& message) {
                     sink_(message.is_lasting ? Event(events::Note{message.text})
                                              : Event(events::Activity{message.text}));
                 }),
      first_roles_(roles_from(options)),
      records_(options.workspace, Workspace::Access::Write,
               {stop, [this](auto text) { sink_(events::Note{std::string(text)}); },
                [this](auto text) { sink_(events::Activity{std::string(text)}); }}),
      announced_items_(records_.memory().items().size()),
      search_(records_, std::move(first_roles_), search_options_from(options, settings_.method)),
      spending_(options.max_cost, options.max_tokens),
      runner_(
          search_,
          {records_,
           steering_,
           spending_,
           sink_,
           verifier(),
           [this](const Problem& problem, const Source& source, const auto& rival) {
               return verifiers_.send_ahead(problem, source, search_options().check, rival);
           },
           wakeup,
           {[this](const Problem& problem, const Source& source, const auto& rival) {
                return verifiers_.try_out(problem, source, search_options().check, rival);
            },
            [this](const Problem& problem, const Source& source) { return compile(problem.id, source); }}},
          hooks(), stop) {
    verifiers_.here();  // so that a machine with no sandbox is refused at once
    sweep_scratch();
    settings_.method = search_options().method;
    for (auto& [problem, wishes] : load_wishes(records_.workspace().folder(), sink_)) {
        if (options.budget) wishes.budget.reset();
        search_.set_wishes(problem, std::move(wishes));
    }
}

const ProblemRecord& Engine::load(const fs::path& file, TaskOptions options) {
    if (options.target.empty()) options.target = settings_.target;
    hardware_for({.target = options.target, .chip = options.chip});  // refuses an unknown chip
    options.chip = chip_as_recorded(records_, file.stem(), options);
    const auto start =
        options.start.empty() ? std::nullopt : std::optional(read_submission(options.start, options.target));
    auto baselines = read_baselines(options);
    const auto& record = add_problem(read_task(file, options.passed), options);
    if (!baselines.empty() && find_target(record.problem.target).latency_kind == LatencyKind::Modelled) {
        sink_(events::Note{
            record.problem.label() +
            ": no baseline is timed, since a modelled latency is never compared with a measured one"});
    }
    baselines_[record.problem.id] = std::move(baselines);
    if (start) import_start(record, *start, fs::canonical(options.start));
    return record;
}

const ProblemRecord& Engine::revise(const std::string& problem, const std::string& name,
                                    const std::string& text, TaskOptions options) {
    auto task = records_.outline(problem).problem.task;
    if (task.text != text) task.needs.reset();
    task.name = name;
    task.text = text;
    hardware_for({.target = options.target, .chip = options.chip});  // refuses an unknown chip
    options.chip = chip_as_recorded(records_, task.name, options);
    return add_problem(task, options);
}

const Attempt& Engine::carry_over(const Attempt& attempt, const Problem& problem, std::string summary) {
    auto candidate = attempt.candidate;
    try {
        candidate = candidate_at(problem, candidate);
    } catch (const compiler::Unsupported& cause) {
        throw InputError("the best kernel of {} on {} cannot be written for {} at {}: {}", attempt.task,
                         attempt.target, problem.label(), problem.describe_sizes(), cause.what());
    }
    candidate.summary = std::move(summary);
    return carry_out(problem.id, {{.author = kHandEdit, .candidate = std::move(candidate)}});
}

/// On the hardware of its earlier latencies, if it has any.
const ProblemRecord& Engine::add_problem(const TaskSource& task, const TaskOptions& options) {
    auto problem = verifiers_.load(task, options);
    if (!problem.hardware && find_target(problem.target).accelerator != nullptr) {
        sink_(
            events::Note{fmt::format("{}: there is no device here, so no candidate can pass. `evokernel "
                                     "doctor -t {}` says what is missing",
                                     problem.label(), problem.target)});
    }
    const auto* best = records_.add(problem).best(search_options().check);
    if (best != nullptr && problem.hardware && best->verdict.latency->device != problem.hardware->name)
        problem = verifiers_.load(task, options, best->verdict.latency->device);
    const auto& record = records_.add(problem);
    sink_(events::ProblemAdded{record});
    return record;
}

Plan Engine::plan_by_hand(const ProblemRecord& record, const Submission& submission,
                          const std::string& parent, std::string summary) {
    auto [candidate, notes] =
        receive(record.problem, submission, {record.find(parent), record.under(search_options().check)});
    for (const auto& note : notes) sink_(events::Note{fmt::format("{}: {}", record.problem.label(), note)});
    candidate.summary = std::move(summary);
    return {.attempt = {.parent = parent, .author = kHandEdit, .candidate = std::move(candidate)},
            .notes = std::move(notes)};
}

void Engine::import_start(const ProblemRecord& record, const Submission& start, const fs::path& path) {
    auto plan = plan_by_hand(record, start, "", "From " + path.filename().string());
    plan.attempt.imported_from = path;
    const auto* imported = latest_import(record.under(search_options().check));
    if (imported == nullptr || imported->imported_from != plan.attempt.imported_from ||
        imported->candidate.source != plan.attempt.candidate.source ||
        imported->verdict.outcome() == Outcome::Undecided)
        imported = &carry_out(record.problem.id, std::move(plan));
    const bool passed = imported->verdict.feasible();
    if (!passed) sink_(events::Note{"The imported kernel does not pass: " + imported->verdict.feedback()});
    if (!imported->candidate.schedule && search_.roles().writer(passed)->model() == nullptr) {
        sink_(
            events::Note{"The built-in generator cannot change your code, other than its `// tune:` "
                         "constants, and competes with kernels of its own. "
                         "A language model can: see --refiner"});
    }
}

BatchRunner::Hooks Engine::hooks() {
    const auto recorded = [this](const Attempt& attempt) {
        announce(attempt);
        // An early figure for PyTorch gives the run something to be measured against.
        const auto& record = records_.problem(attempt.problem);
        if (!record.baseline && !attempt.verdict.awaits_timing()) compare_with_pytorch(record, false);
    };
    const auto before_stop = [this](const ProblemRecord& record) {
        time_all_again(record);
        distil(record, verifier());
        check_final_best(record);
        compare_with_pytorch(record, true);
    };
    return {std::bind_front(&Engine::time_again_if_free, this), recorded, before_stop};
}

void Engine::time_all_again(const ProblemRecord& record) {
    const auto& problem = record.problem;
    // A host is refused unless it has the hardware of the earlier times.
    const auto is_stale = [&](const Latency& latency) {
        if (latency.kind == LatencyKind::Modelled) return latency.machine != hardware_for(problem).cost_model;
        return !verifiers_.is_pooled(problem.target) &&
               !is_same_hardware(latency,
                                 {.device = hardware_for(problem).name, .machine = this_machine().identity});
    };
    timed_again_.insert(problem.id);
    for (const int number : due_for_timing(record, search_options().check, is_stale)) {
        report(problem, fmt::format("timing #{} again", number));
        const auto attempt = time_again(records_, search_, verifier(), problem.id, number);
        if (!attempt) {
            sink_(events::Note{
                fmt::format("{}: #{} is still not timed: {}", problem.label(), number, attempt.error())});
            return;
        }
        announce(**attempt);
    }
}

/// At the start of a run, and whenever the last timing has shown that the machine is free.
void Engine::time_again_if_free(const ProblemRecord& record) {
    const auto is_free = [&] {
        const auto& last = record.attempts.back();
        return last.verdict.latency && !last.verdict.awaits_timing() && last.repeats == 0;
    };
    if (!timed_again_.contains(record.problem.id) || (!record.attempts.empty() && is_free()))
        time_all_again(record);
}

void Engine::compare_with_pytorch(const ProblemRecord& record, bool compile) try {
    const auto* best = record.best(search_options().check);
    if (!times_pytorch_ || best == nullptr || best->verdict.latency->kind != LatencyKind::Measured) return;
    const auto& last = record.baseline;
    const auto& others = baselines_[record.problem.id];
    if (last && last->commit == best->commit && last->is_complete &&
        (last->module_us || !last->module_note.empty()) && covers(*last, others) &&
        last->device == hardware_for(record.problem).name)
        return;
    const auto baseline = time_pytorch(record.problem, *best, compile, others);
    if (!baseline) return;
    records_.add(*baseline);
    sink_(events::BaselineMeasured{*baseline});
} catch (const Disturbed& cause) {
    sink_(events::Note{fmt::format("{}: PyTorch was not timed, since {}.{}", record.problem.label(),
                                   cause.what(), compile ? " The same command tries again" : "")});
}

/// A device that PyTorch cannot use can still be searched on.
std::optional<Baseline> Engine::time_pytorch(const Problem& problem, const Attempt& best, bool compile,
                                             const std::vector<TaskSource>& others) {
    if (!compile && without_baseline_.contains(problem.id)) return std::nullopt;
    try {
        return verifiers_.compare_with_pytorch(problem, best, compile, others);
    } catch (const Cancelled&) {
        throw;
    } catch (const Error& error) {
        if (!verifiers_.is_pooled(problem.target) && find_target(problem.target).runs_on_processors()) throw;
        without_baseline_.insert(problem.id);
        sink_(events::Note{fmt::format("{}: PyTorch was not timed. {}", problem.label(), error.what())});
        return std::nullopt;
    }
}

const Attempt& Engine::verify_edit(const std::string& problem, const Submission& submission,
                                   const std::string& parent, std::string summary) {
    return carry_out(problem,
                     plan_by_hand(records_.problem(problem), submission, parent, std::move(summary)));
}

TriedAttempt Engine::try_out(const std::string& problem, const Submission& submission,
                             const std::string& parent, const Author& author) {
    const auto& record = records_.problem(problem);
    const auto* auditor = search_.roles().auditor.get();
    if (const auto cap = spending_.cap_reached(); cap && auditor != nullptr)
        throw InputError("a model would review this kernel, and {}", *cap);
    return try_submission({verifiers_, search_options().check, auditor, spending_.watching({}), stop_},
                          record, submission, record.find(parent), author);
}

const Attempt& Engine::carry_out(const std::string& problem, Plan plan) {
    const auto& record = records_.problem(problem);
    if (const auto cap = spending_.cap_reached(); cap && search_.roles().has_reviewer())
        throw InputError("a model would review this kernel, and {}", *cap);
    const auto note = [&](std::string_view status) {
        sink_(events::Note{fmt::format("{}: {}", record.problem.label(), status)});
    };
    Turn turn({problem}, verifier(), std::move(plan), spending_.watching({.status = note}), stop_);
    const auto& attempt = *search_.attempt(turn).get().value();
    announce(attempt);
    // Someone is waiting for this verdict, so nothing more is timed. An imported kernel's run has yet to end.
    if (attempt.verdict.is_new_best() && attempt.imported_from.empty()) distil(record, {});
    return attempt;
}

void Engine::distil(const ProblemRecord& record, const Verify& verify) {
    const auto change = search_.distil(record, verify);
    for (const auto& item : change.added)
        sink_(events::Note{
            fmt::format("{}: a new recipe, {}: {}", record.problem.label(), item.id, item.title)});
    for (const auto& line : change.updates) announce(*records_.memory().find(line.update.item));
}

const Attempt& Engine::promote(const std::string& problem) {
    const auto emulated = records_.problem(problem).problem;
    const auto* device = find_target(emulated.target).real();
    if (device == nullptr)
        throw InputError("only an emulator's kernel can be promoted, and this is {}", emulated.label());
    const auto* best = records_.problem(problem).best();
    if (best == nullptr)
        throw InputError("{} has no kernel that passed the strict check; run it first", emulated.label());
    const auto kernel = *best;
    const auto summary = fmt::format("Promoted from {} on the emulator", best->short_commit());

    auto options = emulated.options_with(emulated.overrides);
    options.target = device->name;
    options.chip.clear();
    const auto& record = add_problem(emulated.task, options);
    verifiers_.model_next(record.problem);
    return carry_over(kernel, record.problem, summary);
}

Verify Engine::verifier() {
    return [this](const Problem& problem, const Source& source, const std::optional<Rival>& rival) {
        return verifiers_.verify_at_both_sizes(problem, source, search_options().check, rival);
    };
}

void Engine::check_final_best(const ProblemRecord& record) {
    const auto& check = search_options().check;
    const auto* best = record.best(check);
    if (best == nullptr || check.check != Check::Strict || !was_shrunk(record.problem)) return;
    auto gate = best->verdict.at_written_sizes;
    if (gate.message.empty())
        gate = verifiers_.check_as_written(record.problem, best->candidate, *best->verdict.latency);
    sink_(events::Note{
        fmt::format("{}: the best kernel {}", record.problem.label(), describe_written_check(gate))});
    final_checks_[record.problem.id] = std::move(gate);
}

std::optional<Gate> Engine::final_check(const std::string& problem) const {
    const auto found = final_checks_.find(problem);
    return found == final_checks_.end() ? std::nullopt : std::optional(found->second);
}

Verdict Engine::compile(const std::string& problem, const Source& source) {
    const auto& compiled = records_.problem(problem).problem;
    report(compiled, "compiling");
    return verifiers_.here().verifier().build(compiled, source);
}

void Engine::announce(const Attempt& attempt) {
    sink_(events::AttemptRecorded{attempt});
    for (auto& news : records_.workspace().take_news()) sink_(events::Note{std::move(news), true});
    const auto& memory = records_.memory();
    events::MemoryChanged changed;
    for (; announced_items_ < memory.items().size(); ++announced_items_)
        changed.rows.push_back(records_.memory_row(memory.items()[announced_items_], attempt.target));
    for (const auto& update : attempt.updates) {
        if (const auto* item = memory.find(update.item))
            changed.rows.push_back(records_.memory_row(*item, attempt.target));
    }
    sink_(changed);
}

void Engine::announce(const MemoryItem& item) {
    announced_items_ = records_.memory().items().size();
    events::MemoryChanged changed;
    for (const auto& target : item.targets) changed.rows.push_back(records_.memory_row(item, target));
    sink_(changed);
}

void Engine::report(const Problem& problem, std::string_view activity) const {
    sink_(events::Activity{fmt::format("{}: {}", problem.label(), activity)});
}

}  // namespace evokernel
