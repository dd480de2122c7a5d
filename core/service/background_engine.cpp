#include "core/service/background_engine.h"

#include "core/base/overloaded.h"
#include "core/domain/verdict_text.h"
#include "core/export/exporting.h"
#include "core/service/controls.h"
#include "core/service/engine.h"
#include "core/service/filling_in.h"
#include "core/service/foresight.h"
#include "core/service/introduction.h"
#include "core/service/memory_errands.h"
#include "core/service/saved_steering.h"
#include "core/task/task_files.h"
#include "core/workspace/lock_lending.h"

namespace evokernel {
namespace {

using events::RunState;

/// Reports a failure of `work` and carries on, unless it was told to stop.
template <class Work>
void reporting_failure(const EventSink& sink, Work work) {
    try {
        work();
    } catch (const Cancelled&) {
        throw;
    } catch (const std::exception& error) {
        sink(events::Failure{error.what()});
    }
}

template <class... Kinds, class Variant>
bool is_one_of(const Variant& value) {
    return (std::holds_alternative<Kinds>(value) || ...);
}

}  // namespace

BackgroundEngine::BackgroundEngine(EngineOptions options, EventSink sink)
    : sink_(std::move(sink)),
      options_(std::move(options)),
      thread_([this](const std::stop_token& closing) { reporting_failure(sink_, [&] { serve(closing); }); }) {
}

void BackgroundEngine::post(EngineCommand command) {
    using namespace commands;
    std::unique_lock lock(mutex_);
    if (is_one_of<Stop>(command)) {
        queued_.clear();
        auto stop = work_stop_;
        lock.unlock();
        stop.request_stop();
        return;
    }
    (is_one_of<Ask>(command)                                       ? asked_
     : is_one_of<AddTask, ReviseTask, Start, Pause, Step>(command) ? queued_
                                                                   : urgent_)
        .push_back(std::move(command));
    wakeup_.notify();
}

void BackgroundEngine::forget(int ticket) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(asked_, [&](const auto& each) { return std::get<commands::Ask>(each).ticket == ticket; });
}

/// A stop ends the engine and every process of it, and another takes over what no workspace holds. So does
/// making way for another writer.
void BackgroundEngine::serve(const std::stop_token& closing) {
    const auto relay = [this](const Event& event) {
        if (std::holds_alternative<events::Halted>(event)) resting_state_ = RunState::Paused;
        if (is_one_of<events::Prompted, events::CallEnded, events::Guided>(event)) {
            has_pending_changed_ = true;
            wakeup_.notify();  // so that it is saved before the next wait
        }
        sink_(event);
    };
    std::optional<std::tuple<PendingSteering, Spending, Engine::Baselines>> handed_on;
    const bool is_read_only = Workspace::is_read_only(options_.workspace);
    std::optional<Acquaintance> acquaintance;
    for (bool is_first = true; !closing.stop_requested(); is_first = false) {
        std::stop_source stop;
        {
            const std::scoped_lock lock(mutex_);
            work_stop_ = stop;
        }
        const std::stop_callback stop_on_closing(closing, [&] { stop.request_stop(); });
        std::optional<Engine> engine;
        bool makes_way = false;
        try {
            if (is_read_only) browse(is_first, stop.get_token());
            {
                const auto returned = lender_ ? lender_->await_return(stop.get_token()) : Descriptor();
                engine.emplace(options_, relay, stop.get_token(), wakeup_);
            }
            engine->runner().is_resting = [this, &search = engine->search()](const std::string& problem) {
                return alone_.empty() ? search.options().wishes_for(problem).is_resting() : problem != alone_;
            };
            if (handed_on) {
                std::tie(engine->steering(), engine->spending(), engine->baselines()) = *handed_on;
                has_pending_changed_ = true;  // a stop has dropped the prompts
                if (const auto known = std::exchange(acquaintance, std::nullopt)) {
                    known->catch_up(engine->records(), sink_, closing);
                    PendingSteering handed_on_already;
                    reporting_failure(sink_,
                                      [&] { saved_steering_->load(engine->records(), handed_on_already); });
                    hold_pending(*engine);
                    sink_(events::Activity{});
                }
            } else {
                lender_ = std::make_shared<LockLender>(engine->records().workspace().folder(),
                                                       [wakeup = wakeup_] { wakeup.notify(); });
                saved_steering_ = std::make_shared<SavedSteering>(engine->records().workspace().folder());
                reporting_failure(sink_,
                                  [&] { saved_steering_->load(engine->records(), engine->steering()); });
                configured(*engine);
                introduce(engine->records(), false, sink_, closing);
                for (const auto& [problem, guidance] : engine->steering().guidance)
                    sink_(events::Guided{problem, guidance.start, guidance.note});
                hold_pending(*engine);
            }
            work(*engine, stop.get_token());
            makes_way = true;
            acquaintance.emplace(engine->records());
            make_way(*engine);
        } catch (const Cancelled&) {
            has_work_ = resumes_ = makes_way = false;
        }
        if (engine && closing.stop_requested()) keep_last_wishes(*engine);
        if (engine) handed_on.emplace(engine->steering(), engine->spending(), engine->baselines());
        engine.reset();
        if (!closing.stop_requested() && !makes_way) set_state(RunState::Idle);
    }
    lender_.reset();
}

/// Ends only by throwing Cancelled.
void BackgroundEngine::browse(bool is_first, const std::stop_token& stop) {
    using namespace commands;
    const Records records(options_.workspace, Workspace::Access::Read);
    const auto tell_configuration = [&] {
        sink_(events::Configured{records.workspace().settings(), "builtin", "builtin", options_});
    };
    if (is_first) {
        tell_configuration();
        introduce(records, true, sink_, stop);
    }
    while (const auto command = next_command(stop)) {
        if (const auto* order = std::get_if<Export>(&*command))
            reporting_failure(sink_, [&] { deliver(records, *order, stop); });
        else if (const auto* several = std::get_if<ExportSeveral>(&*command))
            deliver(records, *several, stop);
        else if (const auto* pack = std::get_if<ExportPack>(&*command))
            reporting_failure(sink_, [&] { run_errand(*pack, records, sink_); });
        else if (const auto* ask = std::get_if<Ask>(&*command))
            answer(*ask, records, nullptr);
        else if (const auto* choice = std::get_if<ChooseGenerators>(&*command))
            options_ = choice->options;
        else
            sink_(events::Failure{records.workspace().folder().string() + " is read-only"});
        if (is_one_of<ChooseGenerators, Configure, HoldPrompts>(*command)) tell_configuration();
        sink_(events::Activity{});
    }
    throw Cancelled();
}

void BackgroundEngine::configured(Engine& engine) const {
    const auto& [drafter, refiner, auditor, summariser] = engine.search().roles();
    sink_(events::Configured{engine.settings(), drafter->name(), refiner->name(), options_,
                             drafter->model() != nullptr, refiner->model() != nullptr,
                             engine.steering().holds_prompts});
}

/// The run is paused, so nothing is sent until the user says so.
void BackgroundEngine::hold_pending(Engine& engine) {
    if (!saved_steering_->hold_prompts(engine.runner()) || std::exchange(has_work_, true)) return;
    resting_state_ = RunState::Paused;
    set_state(RunState::Pausing);
}

void BackgroundEngine::save_pending(Engine& engine) {
    if (std::exchange(has_pending_changed_, false))
        reporting_failure(sink_, [&] { saved_steering_->save(engine.steering(), engine.runner()); });
}

/// What the user wrote or chose just before closing, while the engine was too busy to take it.
void BackgroundEngine::keep_last_wishes(Engine& engine) {
    using namespace commands;
    std::unique_lock lock(mutex_);
    const auto wishes = std::exchange(urgent_, {});
    lock.unlock();
    for (const auto& wish : wishes) {
        if (is_one_of<Steer, PutItem, ChooseStart, LeaveNote, SetWishes, Configure, HoldPrompts>(wish))
            reporting_failure(sink_, [&] { carry_out(engine, wish, {}); });
    }
    save_pending(engine);
}

void BackgroundEngine::answer(commands::Ask ask, const Records& records, Engine* engine) const {
    const Overloaded fill{[&](requests::NextAttempt& request) {
                              if (engine == nullptr) throw InputError("this workspace is read-only");
                              fill_in(request, *engine);
                          },
                          [&](requests::MemorySearch& request) { fill_in(request, records); },
                          [&](requests::ItemStanding& request) { fill_in(request, records, engine); }};
    fill_in_by(fill, ask.request, sink_);
    sink_(events::Answered{ask.ticket, std::move(ask.request)});
}

bool BackgroundEngine::must_make_way() const {
    return !errands_.empty() || (lender_ && lender_->is_wanted());
}

void BackgroundEngine::make_way(Engine& engine) {
    has_work_ = false;
    if (!resumes_ && engine.runner().held_prompts().empty() && state_ == RunState::Pausing)
        set_state(resting_state_);
    sink_(events::Activity{"changing the memory"});
    for (const auto& errand : std::exchange(errands_, {}))
        reporting_failure(sink_, [&] { errand(engine.records()); });
}

/// Returns when it is to make way, and can. Otherwise it ends by throwing Cancelled.
void BackgroundEngine::work(Engine& engine, const std::stop_token& stop) {
    engine.runner().pause();
    for (bool has_told = false; !stop.stop_requested();) {
        save_pending(engine);
        if (must_make_way()) {
            resumes_ = resumes_ || state_ == RunState::Running;
            if (engine.runner().wind_down() || !has_work_) return;
            if (!std::exchange(has_told, true))
                sink_(events::Note{
                    "A change of memory waits for the attempts in hand. Answer any prompt, or press Stop.",
                    true});
        } else if (std::exchange(resumes_, false)) {
            carry_out(engine, commands::Start{alone_}, stop);
        }
        if (const auto command = next_command(stop)) {
            reporting_failure(sink_, [&] { carry_out(engine, *command, stop); });
            if (!has_work_) sink_(events::Activity{});
        } else if (std::exchange(has_work_, false)) {
            reporting_failure(sink_, [&] { has_work_ = engine.step(); });
            if (has_work_) continue;
            engine.runner().pause();
            if (!resumes_) set_state(resting_state_);
        }
    }
    throw Cancelled();
}

std::optional<EngineCommand> BackgroundEngine::next_command(const std::stop_token& stop) {
    for (; !stop.stop_requested(); wakeup_.wait(stop)) {
        const std::scoped_lock lock(mutex_);
        if (auto& commands = !urgent_.empty()   ? urgent_
                             : !queued_.empty() ? queued_
                                                : asked_;
            !commands.empty()) {
            auto command = std::move(commands.front());
            commands.pop_front();
            return command;
        }
        if (has_work_ || must_make_way()) break;
    }
    return std::nullopt;
}

void BackgroundEngine::carry_out(Engine& engine, const EngineCommand& command, const std::stop_token& stop) {
    using namespace commands;
    auto& runner = engine.runner();
    const Controls controls{engine, sink_};
    const auto go = [&](RunState state, RunState resting_state) {
        has_work_ = true;
        resting_state_ = resting_state;
        set_state(state);
    };
    const Overloaded handle{
        [&](const AddTask& add) { add_task(engine, add); },
        [&](const Start& start) {
            alone_ = start.problem;
            for (const auto& record : engine.records().outlines()) engine.enlist(record.problem.id);
            runner.resume();
            go(RunState::Running, RunState::Idle);
        },
        [&](Pause) {
            runner.pause();
            resumes_ = false;
            if (state_ == RunState::Running) go(RunState::Pausing, RunState::Paused);
        },
        [&](const Step& step) {
            if (has_work_) throw InputError("an attempt is in hand already");
            runner.allow_one(step.problem);
            go(RunState::Pausing, RunState::Paused);
        },
        [](Stop) {},
        [&](const Configure& change) {
            reporting_failure(sink_, [&] {
                controls.apply(change);
                options_.budget.reset();
                options_.strategy.reset();
            });
            configured(engine);
        },
        [&](const ChooseGenerators& choice) { choose_generators(engine, choice); },
        [&](HoldPrompts hold) {
            engine.steering().holds_prompts = hold.holds;
            has_pending_changed_ = true;
            configured(engine);
        },
        [&](const RedoWithout& redo) {
            controls.apply(redo);
            if (!has_work_) go(RunState::Pausing, state_);
        },
        [&](const HandToModel& hand) {
            controls.apply(hand, options_);
            if (!has_work_) go(RunState::Pausing, state_);
        },
        [&](const VerifyEdit& edit) {
            controls.apply(edit);
            // PyTorch may have a new kernel to face.
            const auto& record = engine.records().problem(edit.problem);
            if (!has_work_ && record.attempts.back().verdict.feasible())
                engine.compare_with_pytorch(record, false);
        },
        [&](const AddDocuments& add) {
            errands_.emplace_back([add, this](Records& records) { run_errand(add, records, sink_); });
        },
        [&](const ImportPack& pack) {
            errands_.emplace_back([pack, this](Records& records) { run_errand(pack, records, sink_); });
        },
        [&](const ExportPack& pack) { run_errand(pack, engine.records(), sink_); },
        [&](const Ask& ask) { answer(ask, engine.records(), &engine); },
        [&](const Export& order) { deliver(engine.records(), order, stop); },
        [&](const ExportSeveral& several) { deliver(engine.records(), several, stop); },
        [&](const Promote& promote) {
            const auto& attempt = engine.promote(promote.problem);
            sink_(events::Note{fmt::format("{} on {} #{}: {}", attempt.task, attempt.target, attempt.number,
                                           describe_result(attempt.verdict)),
                               true});
        },
        [&](const Compile& compile) {
            sink_(events::Compiled{compile.problem, compile.source,
                                   engine.compile(compile.problem, compile.source)});
        },
        [&](const auto& steering) {
            controls.apply(steering);
            has_pending_changed_ = true;
        },
    };
    std::visit(handle, command);
}

/// A folder becomes one command for each file, so that urgent ones get in between.
void BackgroundEngine::add_task(Engine& engine, const commands::AddTask& add) {
    const auto files = find_task_files(add.name);
    if (files.size() != 1) {
        if (!add.options.start.empty())
            throw InputError("a kernel belongs to one task, and {} has {}", add.name, files.size());
        const std::scoped_lock lock(mutex_);
        for (auto file = files.rbegin(); file != files.rend() && !work_stop_.stop_requested(); ++file) {
            auto one = add;
            one.name = file->string();
            queued_.emplace_front(std::move(one));
        }
        return;
    }
    engine.enlist(engine.load(files.front(), add.options).problem.id);
}

void BackgroundEngine::choose_generators(Engine& engine, const commands::ChooseGenerators& choice) {
    try {
        Controls{engine, sink_}.apply(choice);
        const auto former = std::exchange(options_, choice.options);
        options_.budget = former.budget;
        options_.strategy = former.strategy;
    } catch (const InputError& error) {
        sink_(events::Failure{error.what()});
        // A run that was to follow must not go ahead with a generator that nobody asked for.
        const std::scoped_lock lock(mutex_);
        std::erase_if(queued_,
                      [](const auto& each) { return is_one_of<commands::Start, commands::Step>(each); });
    }
    configured(engine);
    hold_pending(engine);
}

/// On this thread, since an export may verify again, and that must not disturb a timing.
void BackgroundEngine::deliver(const Records& records, const commands::Export& order,
                               const std::stop_token& stop) const {
    const auto& attempt = records.attempt(order.commit);
    const ExportOptions options{.form = parse_name<ExportForm>(order.form),
                                .folder = order.folder,
                                .as_found = order.as_found,
                                .falls_back = order.falls_back,
                                .allow_no_sandbox = options_.allow_no_sandbox};
    const auto progress = [&](std::string_view text) {
        sink_(events::Activity{fmt::format("exporting {}: {}", attempt.task, text)});
    };
    const auto exported = export_attempt(records.problem(attempt.problem), attempt, options, progress, stop);
    sink_(events::Note{exported.summary(), true});
}

void BackgroundEngine::deliver(const Records& records, const commands::ExportSeveral& several,
                               const std::stop_token& stop) const {
    std::vector<std::string> folders;
    std::string failures;
    for (const auto& order : several.orders) {
        const auto name = order.folder.filename().string();
        const auto note = [&](const Event& event) {
            failures += fmt::format("\n{}: {}", name, std::get<events::Failure>(event).message);
        };
        reporting_failure(note, [&] {
            deliver(records, order, stop);
            folders.push_back(name);
        });
    }
    const auto done = fmt::format("{} of {} tasks were exported", folders.size(), several.orders.size());
    if (!failures.empty()) return sink_(events::Failure{done + ". These were not:" + failures});
    if (folders.empty()) return;
    sink_(events::Note{fmt::format("{} into {}: {}", done,
                                   several.orders.front().folder.parent_path().string(), join(folders, ", ")),
                       true});
}

void BackgroundEngine::set_state(RunState state) {
    state_ = state;
    sink_(events::Activity{});
    sink_(events::StateChanged{state});
}

}  // namespace evokernel
