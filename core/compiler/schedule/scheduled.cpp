#include "core/compiler/schedule/scheduled.h"

#include "core/base/mapped.h"
#include "core/base/spelling.h"
#include "core/compiler/lower/lower.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

/// How many cores the steps with a `*` should keep busy.
int cores_in_use(const Setting& setting, const Requests& requests) {
    return requests.has("bind") ? setting.hardware.cores : 1;
}

std::vector<std::string> stage_names(const Plan& plan) {
    std::vector<std::string> names;
    for (const auto& nest : plan.nests)
        std::ranges::move(mapped(nest.stages, &Stage::name), std::back_inserter(names));
    return names;
}

void refuse_unknown_parts(const Requests& requests, const std::vector<PlannedPart>& parts) {
    const auto names = mapped(parts, [](const PlannedPart& part) { return part.name; });
    const std::set<std::string> known(names.begin(), names.end());
    for (const auto& step : requests.steps()) {
        // A step that names its stages needs no part to find them in.
        if (!step.part.empty() && !known.contains(step.part) && std::ranges::any_of(step.targets, is_pattern))
            throw Refusal(step, fmt::format("there is no part `{}`. The nearest is `{}`", step.part,
                                            nearest_name(step.part, names)));
    }
}

void restructure(Scheduled& result, const Dialect& dialect, Requests& requests) {
    auto& plan = result.plan;
    const auto asked_of = [&](const Nest& nest) {
        return tiling_asked(requests, nest, result.parts[nest.part].name);
    };
    if (dialect.needed_steps != nullptr) requests.imply(dialect.needed_steps(plan, {}));
    for (const auto& nest : plan.nests) {
        if (dialect.retype != nullptr && !nest.is_body()) dialect.retype(plan, nest, asked_of(nest));
    }
    if (dialect.restructure != nullptr) {
        std::vector<Nest> nests;
        for (const auto& nest : plan.nests) {
            const auto part = nest.part;
            auto others =
                nest.is_body() ? std::vector<Nest>{} : dialect.restructure(plan, nest, asked_of(nest));
            if (others.empty()) others.push_back(nest);
            const bool is_in_joined = nest.joins || (&nest != &plan.nests.back() && (&nest)[1].joins);
            for (auto& each : others) {
                each.joins = &each == others.data() ? nest.joins : is_in_joined;
                nests.emplace_back(std::move(each)).part = part;
            }
        }
        plan.nests = std::move(nests);
        plan.count_readers();
    }
    prepare_weights(plan, requests);
    list_nests(plan, result.parts);
    if (dialect.needed_steps != nullptr)
        requests.imply(dialect.needed_steps(plan, mapped(plan.nests, asked_of)));
}

/// Puts the stages of neighbouring steps that differ in nothing else on one line.
std::vector<Step> condensed(const std::vector<Step>& steps) {
    constexpr std::size_t kMostTargets = 8;
    std::vector<Step> lines;
    for (const auto& step : steps) {
        const bool is_list = step.word == "inline" || step.word == "prepare" || step.word == "join";
        if (is_list && !lines.empty() && lines.back().word == step.word &&
            lines.back().arguments == step.arguments && lines.back().targets.size() < kMostTargets)
            lines.back().targets.push_back(step.targets.front());
        else
            lines.push_back(step);
    }
    return lines;
}

void choose_tilings(Scheduled& result, const Setting& setting, Requests& requests, bool with_proposals) {
    auto& plan = result.plan;
    std::vector<std::vector<Step>> own_steps(result.parts.size());
    for (const auto& nest : plan.nests) {
        auto& part = result.parts[nest.part];
        auto chosen = nest.is_body() ? ChosenTiling{}
                                     : choose_tiling(requests, {plan, nest, setting.hardware}, part.name,
                                                     setting.dialect, with_proposals);
        if (chosen.tiling.packed_floats > 0) {
            result.packed[result.tilings.size()] =
                plan.add_temporary(nest.name() + "_panels", chosen.tiling.packed_floats);
            plan.buffers.back().storage = Storage::Prepared;
        }
        for (const auto& [id, elements] : chosen.tiling.slots) plan.buffers[id].in_flight = elements;
        result.tilings.push_back(std::move(chosen.tiling));
        for (auto& step : chosen.steps) {
            step.part = part.name;
            part.steps.push_back(step.text());
            own_steps[nest.part].push_back(std::move(step));
        }
    }
    plan.count_readers();
    for (auto& steps : own_steps) std::ranges::move(steps, std::back_inserter(result.steps));
}

}  // namespace

Program lowered(const Setting& setting, Requests& requests) {
    const auto& traits = setting.dialect.traits;
    auto program = lower(setting.problem, traits, requests);
    for (const auto* word : {"layout", "winograd"})
        requests.settle(word, [&] { return mapped(program.operators, &Operator::name); });
    carry_in_float32(program);
    const auto uses_float64 = [&](const Stage& stage) {
        return std::ranges::count(linearise(stage.value), DType::Float64, &Instruction::type) > 0 ||
               std::ranges::any_of(stage.accesses(), [&](const Access& access) {
                   return program.buffers[access.buffer].dtype == DType::Float64;
               });
    };
    if (!traits.float64_refusal.empty() && std::ranges::any_of(program.stages, uses_float64))
        throw Unsupported("the built-in generator cannot compute in float64 {}", traits.float64_refusal);
    return program;
}

void rewrite_stages(Program& program, const Setting& setting, const std::vector<Body>& bodies,
                    Requests& requests) {
    const auto& traits = setting.dialect.traits;
    const auto settle = [&](std::string_view word) {
        requests.settle(word, [&] { return mapped(program.stages, &Stage::name); });
    };
    const int cores = cores_in_use(setting, requests);
    place_bodies(program, bodies);
    inline_or_copy_padding(program, requests);
    inline_maps(program, requests);
    if (sum_before_products(program, requests)) inline_maps(program, requests);
    settle("inline");
    settle("factor");
    fold_into_weights(program, requests);
    settle("fold");
    prepare_weights(program, requests);
    leave_rounding_to_stores(program);
    split_reductions(program, requests, traits, setting.hardware.cores);
    settle("spread");
    if (traits.works_from_cache) slice_program(program, requests, setting.hardware.local_bytes, cores);
    settle("slice");
    program.count_writers();
}

Scheduled scheduled(Program program, const Setting& setting, const std::vector<Body>& bodies,
                    Requests& requests, bool with_proposals) {
    const auto& traits = setting.dialect.traits;
    Scheduled result;
    auto& plan = result.plan;
    const auto settle = [&](std::string_view word) {
        requests.settle(word, [&] { return stage_names(plan); });
    };
    plan.nests = form_nests(program, std::move(program.stages), requests, cores_in_use(setting, requests),
                            traits.copies_tiles);
    static_cast<Frame&>(plan) = std::move(static_cast<Frame&>(program));
    settle("fuse");
    keep_old_values(plan);
    stream_reductions(plan, requests, traits, setting.hardware);
    settle("stream");
    page_gathers(plan, requests, traits);
    settle("page");
    join_launches(plan, requests, traits);
    settle("join");
    plan.count_readers();

    result.parts = form_parts(plan, bodies);
    refuse_unknown_parts(requests, result.parts);
    restructure(result, setting.dialect, requests);
    settle("prepare");
    result.steps = condensed(requests.taken());
    choose_tilings(result, setting, requests, with_proposals);
    for (const auto& word : all_words()) {
        if (!word.forms_parts) settle(word.name);
    }
    result.idle = requests.idle();
    return result;
}

}  // namespace evokernel::compiler
