#include "core/compiler/compiler.h"

#include <set>

#include "core/base/mapped.h"
#include "core/compiler/ir/check.h"
#include "core/compiler/ir/text.h"
#include "core/compiler/print/file.h"
#include "core/compiler/schedule/body_sites.h"
#include "core/compiler/schedule/makeup.h"
#include "core/domain/stamp.h"

namespace evokernel::compiler {
namespace {

std::vector<std::string> traits_of(const Program& program, const Hardware& hardware) {
    std::vector<std::string> traits;
    const auto note = [&](const char* trait, const std::function<bool(const Stage&)>& has) {
        if (std::ranges::any_of(program.stages, has)) traits.emplace_back(trait);
    };
    note("pointwise", &Stage::is_map);
    note("reduction", [](const Stage& stage) { return stage.reduces() && !as_contraction(stage); });
    note("matmul", [](const Stage& stage) { return as_contraction(stage).has_value(); });
    note("scan", [](const Stage& stage) { return stage.kind == StageKind::Scan; });
    note("lookup", [](const Stage& stage) {
        return std::ranges::any_of(stage.accesses(),
                                   [](const Access& access) { return !access.lookups.empty(); });
    });
    note("transcendental", [](const Stage& stage) {
        return std::ranges::any_of(linearise(stage.value),
                                   [](const Instruction& i) { return i.op >= Op::Exponential; });
    });

    std::int64_t bytes = 0;
    for (const auto& buffer : program.buffers)
        bytes += buffer.storage == Storage::Temporary ? 0 : buffer.most_bytes();
    if (bytes > hardware.shared_cache_bytes / 2) traits.emplace_back("large");
    if (std::ranges::any_of(program.buffers, &Buffer::is_weight)) traits.emplace_back("weights");
    return traits;
}

void expect_sound(const std::optional<std::string>& fault) {
    if (fault) throw std::logic_error("the compiler is at fault: " + *fault);
}

std::vector<Part> parts_of(const Scheduled& result) { return {result.parts.begin(), result.parts.end()}; }

/// Takes a little from the step that was refused. False if that is none of them.
bool relax(std::vector<Step>& steps, const Refusal& refusal) {
    const auto step = std::ranges::find(steps, refusal.line, &Step::line);
    if (step == steps.end()) return false;
    const auto& forms = word_named(step->word).forms;
    const bool has_bare_form = forms.front().empty() && !step->has("into");
    if (has_bare_form && !step->arguments.empty())
        step->arguments.clear();
    else if (step->targets.size() == 1 || std::erase(step->targets, refusal.target) == 0)
        steps.erase(step);
    return true;
}

}  // namespace

struct Compiler::State {
    Setting setting;
    Program plain;  ///< as most schedules have it lowered
    std::vector<std::string> traits;

    Program lowered_for(Requests& requests) const {
        return requests.has("layout") || requests.has("winograd") || requests.has("narrow")
                   ? lowered(setting, requests)
                   : plain;
    }

    Scheduled under(const Schedule& schedule, bool with_proposals = false) const {
        Requests requests(read_steps(schedule.text));
        auto program = lowered_for(requests);
        rewrite_stages(program, setting, schedule.bodies, requests);
        return scheduled(std::move(program), setting, schedule.bodies, requests, with_proposals);
    }
};

Compiler::Compiler(Problem problem, Hardware hardware, const Dialect& dialect) {
    State state{{std::move(problem), std::move(hardware), dialect}};
    Requests none({});
    state.plain = lowered(state.setting, none);
    state.traits = traits_of(state.plain, state.setting.hardware);
    state_ = std::make_shared<const State>(std::move(state));
}

const std::vector<std::string>& Compiler::traits() const { return state_->traits; }

Situation Compiler::situation_of(const std::vector<std::size_t>& operators) const {
    return compiler::situation_of(state_->plain, operators, state_->setting.hardware);
}

Work Compiler::work_of(const std::vector<std::size_t>& operators) const {
    return compiler::work_of(state_->plain, operators);
}

Outline Compiler::outline_of(const Schedule& schedule, bool proposals) const {
    auto result = state_->under(schedule, proposals);
    for (auto& step : result.steps) {
        if (!proposals) step.proposals.clear();
    }
    return {compiler::text_of(result.steps), parts_of(result),
            mapped(result.parts, [&](const auto& part) { return makeup_of(result, part, state_->setting); }),
            mapped(result.idle, [](const auto& each) { return std::pair(each.first.text(), each.second); })};
}

std::vector<Wiring> Compiler::wiring_of(const Schedule& schedule) const {
    const auto result = state_->under(schedule);
    std::map<BufferId, std::set<std::size_t>> writers;
    std::vector<Wiring> wirings;
    for (const auto& part : result.parts) {
        std::set<std::size_t> sources;
        std::set<int> lines;
        std::vector<std::string> stages;
        for (const auto position : part.nests) {
            for (const auto& stage : result.plan.nests[position].stages) {
                stages.push_back(stage.name);
                for (const auto each : stage.operators) lines.insert(result.plan.operators[each].line);
                for (const auto buffer : stage.buffers_read())
                    sources.insert(writers[buffer].begin(), writers[buffer].end());
                for (const auto buffer : stage.buffers_written()) writers[buffer].insert(wirings.size());
            }
        }
        sources.erase(wirings.size());
        lines.erase(0);
        wirings.push_back(
            {{sources.begin(), sources.end()}, {lines.begin(), lines.end()}, std::move(stages)});
    }
    return wirings;
}

Candidate Compiler::candidate_for(const Schedule& schedule) const {
    const auto result = state_->under(schedule);
    auto file = print_file(result, state_->setting);
    file.source.schedule = compiler::text_of(read_steps(schedule.text));
    const Schedule tidied{file.source.schedule, schedule.bodies};
    const Source unstamped = NativeFile{file.source.text()};
    file.source.stamp = Stamp::of(state_->setting.problem, tidied, without_banner(unstamped)).text();
    return {.source = NativeFile{file.source.text()}, .schedule = tidied, .parts = parts_of(result)};
}

std::string Compiler::text_of(Level level, const Schedule& schedule) const {
    if (level <= Level::Stages) {
        Requests requests(read_steps(schedule.text));
        auto program = state_->lowered_for(requests);
        if (level == Level::Stages) rewrite_stages(program, state_->setting, schedule.bodies, requests);
        expect_sound(fault_in(program));
        return compiler::text_of(program);
    }
    const auto result = state_->under(schedule);
    const auto& plan = result.plan;
    expect_sound(fault_in(plan));
    std::string text;
    for (const auto& part : result.parts) {
        text += fmt::format("{}part {}\n", text.empty() ? "" : "\n", part.name);
        for (const auto* positions : {&part.preparations, &part.nests}) {
            for (const auto position : *positions) {
                const auto& nest = plan.nests[position];
                if (level == Level::Nests || nest.is_body()) {
                    text += compiler::text_of(plan, nest);
                    continue;
                }
                const auto loops = loops_of(plan, nest, result.tilings[position]);
                expect_sound(fault_in(nest, result.tilings[position], loops));
                text += compiler::text_of(nest, result.tilings[position], loops);
            }
        }
    }
    return text;
}

Schedule Compiler::adapted(Schedule schedule) const {
    for (;;) {
        // With a line for each step, a refusal tells which it was.
        schedule.text = compiler::text_of(read_steps(schedule.text));
        try {
            state_->under(schedule);
            return schedule;
        } catch (const Refusal& refusal) {
            auto steps = read_steps(schedule.text);
            if (!relax(steps, refusal)) throw;
            schedule.text = compiler::text_of(steps);
        }
    }
}

Schedule Compiler::with_body(Schedule schedule, Body body) const {
    const auto result = state_->under(schedule);
    const auto part = std::ranges::find(result.parts, body.part, &Part::name);
    if (part == result.parts.end()) throw Unsupported("there is no part `{}`", body.part);
    body.operators = part->operators;
    body.key = part->key;
    body.has_products = part->body != nullptr ? part->body->has_products
                                              : std::ranges::any_of(part->nests, [&](std::size_t nest) {
                                                    return result.tilings[nest].product.has_value();
                                                });
    body.ports = print_file(result, state_->setting).ports.at(body.part);
    for (auto& port : body.ports) {
        if (const auto name = std::ranges::find(part->names, port.buffer); name != part->names.end())
            port.place = static_cast<int>(name - part->names.begin()) + 1;
        const auto& buffer = *std::ranges::find(result.plan.buffers, port.buffer, &Buffer::name);
        if (buffer.overwrites || (buffer.storage == Storage::Temporary && !buffer.value))
            throw Unsupported("the part `{}` cannot have a body of its own, since it {} {}", body.part,
                              buffer.overwrites ? "updates" : "shares the compiler's own", port.buffer);
    }
    set_lowered_key(state_->plain, makeup_of(result, *part, state_->setting).operators, body);
    std::erase_if(schedule.bodies, [&](const Body& old) { return old.part == body.part; });
    schedule.bodies.push_back(std::move(body));
    return adapted(std::move(schedule));
}

std::vector<Body> Compiler::sites_of(const Body& body) const {
    return compiler::sites_of(state_->plain, body);
}

}  // namespace evokernel::compiler
