#include "core/domain/json.h"

#include <nlohmann/json.hpp>

#include <charconv>

#include "core/domain/attempt.h"
#include "core/domain/migrations.h"
#include "core/domain/problem.h"

// An absent field gets its default. The library has such a macro only from 3.11, and Ubuntu 22.04 has 3.10.
#define WRITE_FIELD(field) out[#field] = record.field;
#define READ_FIELD(field) record.field = in.value(#field, defaults.field);
#define RECORD(Type, ...)                                                                                \
    inline void to_json(Json& out, const Type& record) { NLOHMANN_JSON_PASTE(WRITE_FIELD, __VA_ARGS__) } \
    inline void from_json(const Json& in, Type& record) {                                                \
        const Type defaults{};                                                                           \
        NLOHMANN_JSON_PASTE(READ_FIELD, __VA_ARGS__)                                                     \
    }

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
    static void from_json(const json& in, std::optional<T>& value) {
        value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
    }
};

template <evokernel::NamedEnum Enum>
struct nlohmann::adl_serializer<Enum> {
    static void to_json(json& out, Enum value) { out = name_of(value); }
    static void from_json(const json& in, Enum& value) {
        value = evokernel::parse_name<Enum>(in.get<std::string>());
    }
};

namespace evokernel {

void to_json(Json& out, const Source& source) { out = source.text(); }
void from_json(const Json& in, Source& source) { source = Source::from_text(in); }

// JSON has no infinity, so an operand's numbers travel as text.
void to_json(Json& out, const Operand& operand) {
    out = {{"tensors", operand.tensors}, {"word", operand.word}, {"numbers", Json::array()}};
    for (const double number : operand.numbers) out["numbers"].push_back(fmt::format("{}", number));
    if (!operand.formulas.empty()) out["formulas"] = operand.formulas;
    if (!operand.integers.empty()) out["integers"] = operand.integers;
}

void from_json(const Json& in, Operand& operand) {
    in.at("tensors").get_to(operand.tensors);
    in.at("word").get_to(operand.word);
    if (in.contains("formulas")) in.at("formulas").get_to(operand.formulas);
    if (in.contains("integers")) in.at("integers").get_to(operand.integers);
    for (const auto& number : in.at("numbers")) {
        const auto text = number.get<std::string>();
        std::from_chars(text.data(), text.data() + text.size(), operand.numbers.emplace_back());
    }
}

void to_json(Json& out, const Author& author) { out = author.name; }

void from_json(const Json& in, Author& author) {
    author = in == kHandEdit.name ? kHandEdit : in == kLostAttempt.name ? kLostAttempt : Author{in};
}

RECORD(Situation, kind, size, traits, bottleneck, hardware, work)
RECORD(Change, operators, old_parts, new_parts, situation, effects)
RECORD(Evidence, situation, effects, is_win, noise)

namespace typed {
RECORD(PoolEntry, item, kind, title, similarity, q_before, q_after, visits, chosen, credited, admission,
       merit, detail, use, effect, matched, uncertainty, promise, context, steps, changes)
}

void to_json(Json& out, const PoolEntry& entry) { typed::to_json(out, entry); }

void from_json(const Json& in, PoolEntry& entry) {
    in.contains("admission") ? typed::from_json(in, entry) : void(entry = migrated_entry(in));
}

RECORD(TensorSpec, name, dtype, shape, role, formulas)
RECORD(VaryingSize, name, values, weights)
RECORD(Node, op, operands, results, line)
RECORD(Graph, inputs, nodes, outputs)
RECORD(PassedFile, names, base64)
RECORD(TaskNeeds, libraries, missing_files, missing_variables)
RECORD(TaskSource, name, text, modules, files, variables, hidden, needs)
RECORD(ScalarArgument, name, type, literal)
RECORD(Hardware, name, cores, vector_lanes, vector_registers, local_bytes, shared_cache_bytes, architecture,
       memory_bytes_per_second)
RECORD(Problem, id, target, task, sizes, written_sizes, runnable, dtype, eval, chip, varying, inputs, outputs,
       scalars, result_form, graph, export_failure, flops, warnings, paper_shortcuts, degenerate, overrides,
       listed_flops, hardware, traced_operators)
RECORD(Port, buffer, layout, use, place, lowered_place)
RECORD(Body, part, operators, key, ports, text, helpers, has_products, author, recipe, lowered_key,
       lowered_stages)
RECORD(Part, name, operators, steps, key, author)

namespace typed {
RECORD(Schedule, text, bodies)
RECORD(Recipe, steps, needs, tunes_constants, takes_step_out, body)
}  // namespace typed

void to_json(Json& out, const Schedule& schedule) { typed::to_json(out, schedule); }

void from_json(const Json& in, Schedule& schedule) {
    in.contains("text") ? typed::from_json(in, schedule) : void(schedule = migrated_schedule(in));
}

void to_json(Json& out, const Recipe& recipe) { typed::to_json(out, recipe); }

void from_json(const Json& in, Recipe& recipe) {
    in.contains("steps") ? typed::from_json(in, recipe) : void(recipe = migrated_recipe(in));
}

RECORD(Candidate, source, summary, schedule, parts)
RECORD(CheckSettings, check, tolerance)
RECORD(Gate, status, message)
RECORD(PipeSpan, pipe, start_us, end_us, place)
RECORD(PartTime, name, microseconds)
RECORD(Profile, bottleneck, shares, bytes, flops, diagnosis, line_cycles, timeline, figures, parts)
RECORD(Preparation, microseconds, bytes)
RECORD(SizeLatency, sizes, microseconds, bottleneck, bound_us, weight)
RECORD(Latency, microseconds, low, high, kind, device, samples, profile, by_size, whole_call_us, machine,
       is_disturbed, preparation, bound_us)
RECORD(Comparison, standing, speedup)
RECORD(SourceLine, file, line)
RECORD(Finding, file, line, rule, message, is_warning, stack, other_stack)
RECORD(PrintedLine, place, core, text)
RECORD(Audit, status, message, model)
RECORD(WrongElement, index, expected, actual, error)
RECORD(Mismatch, trial, tensor, shape, wrong, worst, first, map, inputs)
RECORD(Verdict, settings, anti_hack, compile, correctness, latency, comparison, warnings, sandbox,
       failed_part, findings, audit, mismatch, host, modelled, is_shrunken, at_written_sizes, wrong_part,
       failed_trial, failed_sizes, printed)
RECORD(OtherBaseline, name, hash, microseconds, failure)
RECORD(Baseline, problem, commit, kernel_us, eager_us, compiled_us, compiled_note, page_faults, device,
       is_complete, others, by_size, sizes, precision, module_us, module_note, is_frozen)
RECORD(Reach, task, target)
RECORD(SteeringRule, state, reach)
RECORD(FrozenPart, name, signature)
RECORD(TaskWishes, budget, is_paused, is_archived, notes, frozen, aim)
RECORD(Workload, form, exact, device, bytes, sizes)
RECORD(Reached, work, microseconds, is_modelled, schedule)
RECORD(MemoryItem, id, kind, targets, title, text, tags, recipe, origin, steering, code, names, category,
       in_bundle, task, author, edited, exceptions, reached, wanted_for)
RECORD(ValueUpdate, item, stage, target, reward, rate, is_visit, evidence)
RECORD(Retrieval, query, epsilon, lambda, pool, start_points, seed, base, borrowed, in_memory, searched,
       usual_lambda)
RECORD(Intervention, kind, detail)
RECORD(Reward, raw, normalised, mean, deviation, is_by_change, least_rise)
RECORD(ChangeReward, parts, items, start_us, known_us, reached_us, reward)
RECORD(Usage, input_tokens, output_tokens, cost)
RECORD(Dialogue::Round, reply, results)
RECORD(Dialogue, label, prompt, reply, rounds, part, lesson)
RECORD(Attempt, commit, parent, problem, task, target, number, stage, author, candidate, verdict, retrieval,
       reward, updates, dialogue, usage, repeats, interventions, redoes, revoked, is_outline, imported_from,
       retimes, changes)
#undef RECORD

std::string dump(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <class T>
Json encode(const T& value) {
    return value;
}

template <class T>
T decode(const Json& json) {
    return json.get<T>();
}

template <class T>
std::string to_json_text(const T& value, int indent) {
    return dump(encode(value), indent);
}

template <class T>
T from_json_text(std::string_view text) {
    return decode<T>(Json::parse(text));
}

#define STORED(T)                                        \
    template Json encode<T>(const T&);                   \
    template T decode<T>(const Json&);                   \
    template std::string to_json_text<T>(const T&, int); \
    template T from_json_text<T>(std::string_view);
STORED(Attempt)
STORED(Baseline)
STORED(CheckSettings)
STORED(ChangeReward)
STORED(Evidence)
STORED(Hardware)
STORED(Latency)
STORED(MemoryItem)
STORED(PoolEntry)
STORED(Problem)
STORED(Profile)
STORED(SteeringRule)
STORED(TaskNeeds)
STORED(TaskSource)
STORED(TaskWishes)
STORED(TensorSpec)
STORED(Usage)
STORED(ValueUpdate)
STORED(Verdict)
#undef STORED

bool is_too_deep(std::string_view json) {
    int depth = 0;
    bool is_in_string = false;
    for (std::size_t at = 0; at < json.size() && depth <= kDeepestJson; ++at) {
        const char c = json[at];
        if (c == '"') is_in_string = !is_in_string;
        if (c == '\\') ++at;
        if (!is_in_string && (c == '[' || c == '{')) ++depth;
        if (!is_in_string && (c == ']' || c == '}')) --depth;
    }
    return depth > kDeepestJson;
}

Json parse_input(std::string_view json) { return Json::parse(is_too_deep(json) ? "" : json, nullptr, false); }

}  // namespace evokernel
