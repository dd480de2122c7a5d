#include "core/compiler/schedule/parts.h"

#include "core/base/hash.h"
#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/compiler/schedule/stage_key.h"

namespace evokernel::compiler {
namespace {

/// For each nest that is not prepared, whether it must be in the part of the one before.
std::vector<bool> ties_of(const Plan& plan, const std::vector<std::size_t>& positions) {
    struct Span {
        std::size_t first = SIZE_MAX;
        std::size_t last_write = 0;
        std::size_t last = 0;
    };
    std::vector<Span> spans(plan.buffers.size());
    for (std::size_t i = 0; i < positions.size(); ++i) {
        const auto& nest = plan.nests[positions[i]];
        for (const auto id : nest.buffers_written()) spans[id] = {std::min(spans[id].first, i), i, i};
        for (const auto id : nest.buffers_read()) spans[id].last = i;
    }
    std::vector<int> changes(positions.size() + 1);
    for (BufferId id = 0; id < spans.size(); ++id) {
        if (spans[id].first == SIZE_MAX) continue;
        const bool is_known = plan.buffers[id].value || plan.buffers[id].storage == Storage::Output;
        ++changes[spans[id].first + 1];
        --changes[(is_known ? spans[id].last_write : spans[id].last) + 1];
    }
    std::vector<bool> ties(positions.size());
    int open = 0;
    for (std::size_t i = 1; i < positions.size(); ++i) {
        const auto& before = plan.nests[positions[i - 1]];
        const auto& nest = plan.nests[positions[i]];
        const auto loops = loops_round(nest);
        const bool shares_loop = !loops.empty() && std::ranges::count(loops_round(before), loops.front()) > 0;
        open += changes[i];
        ties[i] = (open > 0 || shares_loop || nest.joins) && !before.is_body() && !nest.is_body();
    }
    return ties;
}

void set_key(const Plan& plan, PlannedPart& part) {
    StageKey key;
    for (const auto position : part.nests) {
        const auto& nest = plan.nests[position];
        for (const auto& stage : nest.stages) key.add(plan, stage, nest.rows.size());
    }
    std::string joins;
    for (const auto position : part.nests) joins += plan.nests[position].joins ? '+' : ' ';
    part.key =
        contains(joins, "+") ? content_hash({key.hash(), joins}).substr(0, key.hash().size()) : key.hash();
    part.names = key.names();
}

void describe(const Plan& plan, PlannedPart& part, Names& names) {
    Stage all;
    const Stage* heaviest = nullptr;
    for (const auto* positions : {&part.nests, &part.preparations}) {
        for (const auto position : *positions) {
            for (const auto& stage : plan.nests[position].stages) {
                all.take_operators_of(stage);
                const auto weight = [](const Stage& each) {
                    return std::pair(each.iterations().largest(), each.reduces());
                };
                if (positions == &part.nests && (heaviest == nullptr || weight(stage) > weight(*heaviest)))
                    heaviest = &stage;
            }
        }
    }
    part.name = names.fresh(plan.operators[heaviest->operators.back()].name);
    part.operators = mapped(all.operators, [&](std::size_t each) { return plan.operators[each].op; });
    set_key(plan, part);
}

}  // namespace

std::vector<std::string> loops_round(const Nest& nest) {
    auto names = mapped(nest.slices(), &Symbol::name);
    if (nest.stream && nest.stream->spans_nests) names.push_back(nest.stream->piece.name);
    return names;
}

void list_nests(const Plan& plan, std::vector<PlannedPart>& parts) {
    for (auto& part : parts) part.nests.clear();
    std::multimap<BufferId, std::size_t> preparers;
    for (std::size_t position = 0; position < plan.nests.size(); ++position) {
        const auto& nest = plan.nests[position];
        if (!plan.is_prepared(nest)) parts[nest.part].nests.push_back(position);
        for (const auto id : plan.is_prepared(nest) ? nest.buffers_written() : std::set<BufferId>{})
            preparers.emplace(id, position);
    }
    for (auto& part : parts) {
        std::set<std::size_t> needed;
        for (auto waiting = part.nests; !waiting.empty();) {
            const auto& nest = plan.nests[waiting.back()];
            waiting.pop_back();
            for (const auto id : nest.buffers_read()) {
                for (auto [each, end] = preparers.equal_range(id); each != end; ++each) {
                    if (needed.insert(each->second).second) waiting.push_back(each->second);
                }
            }
        }
        part.preparations.assign(needed.begin(), needed.end());
    }
}

std::vector<PlannedPart> form_parts(Plan& plan, const std::vector<Body>& bodies) {
    auto positions = axis_range(0, plan.nests.size());
    std::erase_if(positions, [&](std::size_t position) { return plan.is_prepared(plan.nests[position]); });
    const auto ties = ties_of(plan, positions);
    std::vector<PlannedPart> parts;
    for (std::size_t i = 0; i < positions.size(); ++i) {
        if (!ties[i]) parts.emplace_back();
        plan.nests[positions[i]].part = parts.size() - 1;
    }
    list_nests(plan, parts);

    Names names;
    for (const auto& body : bodies) names.fresh(body.part);
    for (auto& part : parts) {
        const auto& first = plan.nests[part.nests.front()];
        if (!first.is_body()) {
            describe(plan, part, names);
            continue;
        }
        part.body = &*std::ranges::find(bodies, first.name(),
                                        [](const Body& body) { return "body_of_" + body.part; });
        static_cast<Part&>(part) = {.name = part.body->part,
                                    .operators = part.body->operators,
                                    .key = part.body->key,
                                    .author = part.body->author};
    }
    for (auto index = parts.size(); index-- > 0;) {
        for (const auto position : parts[index].preparations) plan.nests[position].part = index;
    }
    return parts;
}

}  // namespace evokernel::compiler
