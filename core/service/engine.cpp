#include "core/service/engine.h"

#include "core/backend/language/language.h"
#include "core/domain/imported.h"
#include "core/service/own_work.h"
#include "core/task/task_files.h"

namespace evokernel {
namespace {

SearchOptions combined(const EngineOptions& options, Method method) {
    method.budget = options.budget.value_or(method.budget);
    method.strategy = options.strategy.value_or(method.strategy);
    return {method, options.check, options.seed};
}

/// A problem's id has its chip as it was first typed, so another spelling would start a second problem.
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

}  // namespace

Engine::Engine(const EngineOptions& options, EventSink sink, const std::stop_token& stop)
    : options_(options),
      sink_(std::move(sink)),
      stop_(stop),
      verifiers_({.allow_no_sandbox = options.allow_no_sandbox,
                  .uses_pool = true,
                  .hosts = options.hosts,
                  .screens = options.screens,
                  .verdict_cache = options.verdict_cache},
                 stop,
                 [this](const Pool::Message& message) {
                     sink_(message.is_lasting ? Event(events::Note{message.text})
                                              : Event(events::Activity{message.text}));
                 }),
      crew_(Crew::from(options)),
      records_(options.workspace, Workspace::Access::Write,
               {stop, [this](auto text) { sink_(events::Note{std::string(text)}); },
                [this](auto text) { sink_(events::Activity{std::string(text)}); }}),
      announced_items_(records_.memory().items().size()),
      search_(
          records_, crew_,
          [this](const Problem& problem, const Source& source, const auto& rival) {
              return verdict_on(problem, source, rival);
          },
          combined(options, records_.workspace().settings().method)),
      spending_(options.max_cost, options.max_tokens),
      rounds_(records_, search_, spending_, hooks(), stop) {
    verifiers_.here();  // so that a machine with no sandbox is refused at once
    sweep_scratch();
    settings_.method = search_options().method;
}

const ProblemRecord& Engine::load(const fs::path& file, TaskOptions options) {
    if (options.target.empty()) options.target = settings_.target;
    hardware_for({.target = options.target, .chip = options.chip});  // refuses an unknown chip
    options.chip = chip_as_recorded(records_, file.stem(), options);
    OwnWork own(options);
    const auto& record = records_.add(load_on_host(read_task(file, options.passed), options));
    sink_(events::ProblemAdded{record});
    if (!own.baselines.empty() && find_target(record.problem.target).latency_kind == LatencyKind::Modelled) {
        sink_(events::Note{
            record.problem.label() +
            ": no baseline is timed, since a modelled latency is never compared with a measured one"});
    }
    baselines_[record.problem.id] = std::move(own.baselines);
    if (own.start) import_start(record, *std::move(own.start));
    return record;
}

void Engine::import_start(const ProblemRecord& record, Attempt start) {
    const auto* imported = latest_import(record.under(search_options().check));
    if (imported == nullptr || imported->imported_from != start.imported_from ||
        imported->candidate.source != start.candidate.source ||
        imported->verdict.outcome() == Outcome::Undecided)
        imported = &carry_out(record.problem.id, {std::move(start)});
    const bool passed = imported->verdict.feasible();
    if (!passed) sink_(events::Note{"The imported kernel does not pass: " + imported->verdict.feedback()});
    if (const auto& crew = search_.crew(); (passed ? crew.refiner : crew.drafter)->model() == nullptr) {
        sink_(
            events::Note{"The built-in generator cannot change your code, other than its `// tune:` "
                         "constants, and competes with kernels of its own. "
                         "A language model can: see --generator"});
    }
}

Rounds::Hooks Engine::hooks() {
    return {.tell = sink_,
            .recorded =
                [this](const Attempt& attempt) {
                    announce(attempt);
                    // An early figure for PyTorch gives the run something to be measured against.
                    const auto& record = records_.problem(attempt.problem);
                    if (!record.baseline && !attempt.verdict.awaits_timing())
                        compare_with_pytorch(record, false);
                },
            .finished =
                [this](const ProblemRecord& record, std::string reason) {
                    time_again(record);
                    check_final_best(record);
                    compare_with_pytorch(record, true);
                    sink_(events::ProblemStopped{record.problem.id, std::move(reason)});
                },
            .send_away = [this](const ProblemRecord& record,
                                const Plan& plan) { return send_away(record, plan); },
            .before_turn = [this](const ProblemRecord& record) { time_again_if_free(record); }};
}

void Engine::compare_with_pytorch(const ProblemRecord& record, bool compile) try {
    const auto* best = record.best(search_options().check);
    if (best == nullptr || best->verdict.latency->kind != LatencyKind::Measured) return;
    const auto& last = record.baseline;
    if (last && last->commit == best->commit && last->is_complete &&
        (last->module_us || !last->module_note.empty()) && covers(*last, baselines_[record.problem.id]) &&
        last->device == hardware_for(record.problem).name)
        return;
    const auto& others = baselines_[record.problem.id];
    const auto baseline = compare_on_host(record.problem, *best, compile, others);
    if (!baseline) return;
    records_.add(*baseline);
    sink_(events::BaselineMeasured{*baseline});
} catch (const Disturbed& cause) {
    sink_(events::Note{fmt::format("{}: PyTorch was not timed, since {}.{}", record.problem.label(),
                                   cause.what(), compile ? " The same command tries again" : "")});
}

const Attempt& Engine::verify_edit(const std::string& problem, const Source& source,
                                   const std::string& parent, std::string summary) {
    return carry_out(
        problem,
        {{.parent = parent, .author = std::string(kHandEdit), .candidate = {source, std::move(summary)}}});
}

tl::expected<Plan, std::string> Engine::plan(const std::string& problem) {
    return search_.plan(records_.problem(problem), records_.memory().now());
}

const Attempt& Engine::carry_out(const std::string& problem, Plan plan) {
    const auto& record = records_.problem(problem);
    if (const auto cap = spending_.cap_reached();
        cap && (search_.crew().auditor || search_.crew().summariser))
        throw InputError("a model would review this kernel, and {}", *cap);
    auto judged = search_.verify(record, std::move(plan));
    const auto note = [&](std::string_view status) {
        sink_(events::Note{fmt::format("{}: {}", record.problem.label(), status)});
    };
    search_.review(record.problem, judged, spending_.watching({.status = note}), stop_);
    const auto& attempt = search_.record(record, std::move(judged));
    announce(attempt);
    return attempt;
}

Verdict Engine::compile(const std::string& problem, const Source& source) {
    const auto& compiled = records_.problem(problem).problem;
    report(compiled, "compiling");
    return verifiers_.here().verifier().build(compiled, source);
}

void Engine::announce(const Attempt& attempt) {
    sink_(events::AttemptRecorded{attempt});
    pass_on_news();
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

void Engine::pass_on_news() const {
    for (auto& news : records_.workspace().take_news()) sink_(events::Note{std::move(news), true});
}

void Engine::report(const Problem& problem, std::string_view activity) const {
    sink_(events::Activity{fmt::format("{}: {}", problem.label(), activity)});
}

}  // namespace evokernel
