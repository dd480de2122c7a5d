#include "core/generate/schedule_space.h"

#include "core/backend/file_scope.h"
#include "core/backend/language/language.h"
#include "core/base/hash.h"
#include "core/compiler/schedule/requests.h"
#include "core/compiler/schedule/step.h"
#include "core/memory/words.h"

namespace evokernel {
namespace {

bool has_word(const std::string& steps, std::string_view word) {
    return std::ranges::count(compiler::read_steps(steps), word, &compiler::Step::word) > 0;
}

bool depends_on_sizes(const std::string& step) {
    return std::ranges::any_of(std::array{"narrow", "unravel", "spread", "slice", "stream", "bind", "bypass"},
                               [&](const char* word) { return has_word(step, word); });
}

std::string key_of(const Schedule& schedule) {
    auto key = schedule.text;
    for (const auto& body : schedule.bodies) key += content_hash({body.part, body.key});
    return key;
}

/// The ports of `own` in the order in which `model` takes its own, if they match.
std::optional<std::vector<Port>> ports_like(const std::vector<Port>& model, const std::vector<Port>& own) {
    const auto type_of = [](const Port& port) { return port.layout.substr(0, port.layout.find('[')); };
    std::vector<Port> ports;
    for (const auto& wanted : model) {
        const auto port = std::ranges::find_if(own, [&](const Port& each) {
            return (wanted.place == 0 ? each.buffer == wanted.buffer : each.place == wanted.place) &&
                   each.use == wanted.use && type_of(each) == type_of(wanted);
        });
        if (port == own.end()) return std::nullopt;
        ports.push_back(*port);
    }
    return ports.size() == own.size() ? std::optional(ports) : std::nullopt;
}

bool do_same_work(const Body& one, const Body& other) {
    const auto is_same_result = [](const Port& a, const Port& b) {
        return a.use == Port::Use::Written && b.use == a.use && b.buffer == a.buffer;
    };
    return one.part == other.part ||
           std::ranges::find_first_of(one.ports, other.ports, is_same_result) != one.ports.end();
}

}  // namespace

std::string text_for_part(const Body& body, const std::string& part) {
    if (part == body.part) return body.text;
    const auto scope = FileScope::of(body.text);
    std::string text;
    std::size_t copied = 0;
    for (const auto word : identifiers_in(body.text)) {
        const std::string name(word);
        const bool is_given = scope.given.contains(name);
        if (!is_given && !scope.declares(name) && !scope.namespaces.contains(name)) continue;
        const auto start = static_cast<std::size_t>(word.data() - body.text.data());
        text += fmt::format("{}{}{}{}", body.text.substr(copied, start - copied),
                            word.substr(0, word.size() - (is_given ? body.part.size() : 0)),
                            is_given ? "" : "_", part);
        copied = start + word.size();
    }
    return text + body.text.substr(copied);
}

const compiler::Outline& ScheduleSpace::outline(const Schedule& schedule) {
    const auto key = key_of(schedule);
    if (!outlines_.contains(key)) outlines_.emplace(key, compiler_.outline_of(schedule));
    return outlines_.at(key);
}

bool ScheduleSpace::are_alike(const Schedule& a, const Schedule& b) {
    return a.bodies == b.bodies && outline(a).steps == outline(b).steps;
}

Schedule ScheduleSpace::with(Schedule schedule, const std::string& steps) {
    schedule.text = compiler::with_steps(schedule.text, steps);
    const auto key = key_of(schedule);
    if (!adapted_steps_.contains(key)) {
        try {
            outline(schedule);
            return schedule;
        } catch (const compiler::Refusal&) {
            adapted_steps_.emplace(key, compiler_.adapted(schedule).text);
        }
    }
    schedule.text = adapted_steps_.at(key);
    return schedule;
}

Schedule ScheduleSpace::with(Schedule schedule, const Body& body) {
    for (const auto& part : std::vector(outline(schedule).parts)) {
        if (part.key != body.key) continue;
        try {
            auto next = compiler_.with_body(schedule, {.part = part.name,
                                                       .text = text_for_part(body, part.name),
                                                       .helpers = body.helpers,
                                                       .author = body.author,
                                                       .recipe = body.recipe});
            auto& placed = next.bodies.back();
            const auto ports = ports_like(body.ports, placed.ports);
            const auto old = std::ranges::find(schedule.bodies, part.name, &Body::part);
            if (!ports || (old != schedule.bodies.end() && old->text == placed.text)) continue;
            placed.ports = *ports;
            placed.has_products = body.has_products;
            schedule = std::move(next);
        } catch (const compiler::Unsupported&) {
            continue;  // this part can have no body
        }
    }
    for (auto& site : compiler_.sites_of(body)) {
        if (std::ranges::any_of(schedule.bodies, std::bind_front(do_same_work, std::cref(site)))) continue;
        site.text = text_for_part(body, site.part);
        auto next = schedule;
        next.bodies.push_back(std::move(site));
        try {
            schedule = compiler_.adapted(std::move(next));
        } catch (const compiler::Unsupported&) {
            continue;  // its tensors are of other types here
        }
    }
    return schedule;
}

Schedule ScheduleSpace::tidied(Schedule schedule, bool is_for_larger_sizes) {
    if (!schedule.bodies.empty()) return schedule;
    for (const auto& [idle, reason] : std::vector(outline(schedule).idle)) {
        if (is_for_larger_sizes && reason != compiler::kSuitsNoStage && depends_on_sizes(idle)) continue;
        auto steps = compiler::read_steps(schedule.text);
        std::erase_if(steps, [&, &text = idle](const compiler::Step& step) { return step.text() == text; });
        const auto shorter = with({compiler::text_of(steps), schedule.bodies}, "");
        if (are_alike(shorter, schedule)) schedule = shorter;
    }
    return schedule;
}

std::optional<std::string> ScheduleSpace::unmet_need(const Schedule& schedule, const Recipe& recipe) {
    // A large draft has some steps without asking for them. One of the recipe's own must really apply.
    const auto is_met = [&](const std::string& need) {
        return std::ranges::count(compiler_.traits(), need) > 0 || has_word(schedule.text, need) ||
               has_word(outline(schedule).steps, need) ||
               (has_word(recipe.steps, need) && has_word(outline(with(schedule, recipe.steps)).steps, need));
    };
    const auto need = std::ranges::find_if_not(recipe.needs, is_met);
    return need == recipe.needs.end() ? std::nullopt : std::optional(*need);
}

std::optional<std::string> ScheduleSpace::idleness(const Schedule& schedule, const std::string& steps) {
    if (compiler::with_steps(schedule.text, steps) == schedule.text) return "the start point already has it";
    const auto next = with(schedule, steps);
    if (!are_alike(schedule, next)) return std::nullopt;
    const auto added = compiler::read_steps(steps);
    for (const auto& [step, reason] : outline(next).idle) {
        if (!added.empty() && step == added.back().text())
            return "it would change nothing in this kernel: " + reason;
    }
    return "it would change nothing in this kernel";
}

ScheduleSpace& ScheduleSpaces::of(const Problem& problem) {
    const auto key = problem.id + (problem.hardware ? problem.hardware->name : "");
    if (!spaces_.contains(key)) spaces_.emplace(key, compiler_for(problem));
    return spaces_.at(key);
}

ScheduleSpace* ScheduleSpaces::find(const Problem& problem) try {
    return &of(problem);
} catch (const compiler::Unsupported&) {
    return nullptr;
}

}  // namespace evokernel
