#include "core/backend/language/submission.h"

#include <set>

#include "core/backend/language/language.h"
#include "core/backend/tokens.h"
#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/parted_source.h"
#include "core/domain/stamp.h"

namespace evokernel {
namespace {

using compiler::Unsupported;

constexpr std::string_view kBodyLine = "# Keep the body of ";

/// A schedule that is sound by itself may name stages that a body has taken the place of. Those steps go.
Schedule beside_bodies(const compiler::Compiler& compiler, const Schedule& schedule) {
    if (schedule.bodies.empty()) return schedule;
    try {
        compiler.outline_of(schedule);
        return schedule;
    } catch (const compiler::Refusal&) {
        compiler.outline_of({schedule.text});
        return compiler.adapted(schedule);
    }
}

Received compiled(const Problem& problem, const Schedule& asked, const std::string& name) try {
    const auto compiler = compiler_for(problem);
    const auto schedule = beside_bodies(compiler, asked);
    Received received{compiler.candidate_for(schedule)};
    if (schedule != asked)
        received.notes.push_back(
            fmt::format("{}: the steps that cannot apply beside the body of {} were left out", name,
                        join(mapped(schedule.bodies, &Body::part), " and ")));
    for (const auto& [step, reason] : compiler.outline_of(schedule).idle)
        received.notes.push_back(fmt::format("{}: `{}` applied nowhere: {}", name, step, reason));
    return received;
} catch (const Unsupported& refusal) {
    throw InputError("{}: {}", name, refusal.what());
}

/// Its parent's, or else those that its own lines ask for.
std::vector<Body> bodies_for(const Submission& submission, const Origins& origins) {
    if (origins.parent != nullptr) return origins.parent->candidate.schedule.value_or(Schedule()).bodies;
    std::vector<Body> bodies;
    for (const auto written : split(submission.text(), '\n')) {
        const auto line = trim(written);
        if (!line.starts_with(kBodyLine)) continue;
        const auto before = bodies.size();
        for (const auto* attempt : origins.others) {
            const auto schedule = attempt->candidate.schedule.value_or(Schedule());
            std::ranges::copy_if(schedule.bodies, std::back_inserter(bodies),
                                 [&](const Body& body) { return line_keeping(body, *attempt) == line; });
        }
        if (bodies.size() == before)
            throw InputError(
                "{}: `{}` That attempt is not on record for this problem. Delete the line to have the "
                "compiler write the part",
                submission.name, printable(line));
    }
    return bodies;
}

std::optional<PartedSource> parted(const GeneratedFile& file) {
    return PartedSource::read(fmt::format("{} Schedule: none.\n{}", kGeneratedBanner, file.code));
}

/// The generated kernel, perhaps with bodies, that `file` was edited from. Edits keep its stamp.
const Candidate* origin_of(const GeneratedFile& file, const Origins& origins) {
    const Candidate* found = nullptr;
    auto attempts = origins.others;
    if (origins.parent != nullptr) attempts.insert(attempts.begin(), origins.parent);
    for (const auto* attempt : attempts) {
        const auto& candidate = attempt->candidate;
        const auto other = GeneratedFile::read(candidate.source.text());
        const bool is_parent = attempt == origins.parent;
        if (candidate.parts.empty() || !other || (file.stamp ? other->stamp != file.stamp : !is_parent))
            continue;
        if (are_same_lines(other->code, file.code)) return &candidate;
        // The generator's own code is no edit of what was edited from it.
        if (file.has_stamped_code() && file.stamp->bodies.empty()) continue;
        if (is_parent) return &candidate;
        if (found == nullptr) found = &candidate;
    }
    return found;
}

std::set<std::string> words_of(std::string_view code) {
    std::set<std::string> words;
    for (const auto& token : tokenise(code)) {
        if (token.kind == Token::Kind::Word) words.insert(token.text);
    }
    return words;
}

/// Those of its part, and any other that has a word which is new to the part.
std::vector<std::string> helpers_for(const PartedSource& before, std::size_t place, const std::string& body) {
    const auto& part = before.parts[place];
    const auto is_own = [&](const PartedSource::Helper& helper) {
        return helper.users.empty() || std::ranges::count(helper.users, part.name) > 0;
    };
    auto known = words_of(part.text);
    for (const auto& helper : before.helpers) {
        if (is_own(helper)) known.merge(words_of(helper.text));
    }
    auto fresh = words_of(body);
    std::erase_if(fresh, [&](const std::string& word) { return known.contains(word); });
    std::vector<std::string> names;
    for (const auto& helper : before.helpers) {
        if (is_own(helper) || std::ranges::any_of(words_of(helper.text),
                                                  [&](const auto& word) { return fresh.contains(word); }))
            names.push_back(helper.name);
    }
    return names;
}

/// What differs outside the parts, if anything does.
std::optional<std::string> change_round_parts(const PartedSource& before, const PartedSource& after) {
    if (!are_same_lines(before.run, after.run) || before.given != after.given)
        return "its RUN section changed";
    if (!std::ranges::equal(before.helpers, after.helpers, {}, &PartedSource::Helper::name,
                            &PartedSource::Helper::name))
        return "its helpers are not the generator's";
    for (std::size_t i = 0; i < before.helpers.size(); ++i) {
        if (!are_same_lines(before.helpers[i].text, after.helpers[i].text))
            return fmt::format("its helper `{}` changed", before.helpers[i].name);
    }
    return std::nullopt;
}

PartedSource parted(const Candidate& generated) {
    return parted(GeneratedFile::read(generated.source.text()).value()).value();
}

/// `origin`, with a body for each part that `edited` has otherwise. Throws Unsupported with the reason.
Candidate with_edits(const compiler::Compiler& compiler, const Candidate& origin, const PartedSource& edited,
                     const std::string& author) {
    const auto before = parted(origin);
    if (!std::ranges::equal(before.parts, edited.parts, {}, &PartedSource::Part::name,
                            &PartedSource::Part::name))
        throw Unsupported("its parts are not those that its schedule gives");
    auto schedule = origin.schedule.value();
    for (std::size_t i = 0; i < before.parts.size(); ++i) {
        const auto& part = edited.parts[i];
        if (are_same_lines(part.text, before.parts[i].text)) continue;
        // Each is described as it was in the kernel that was edited, before any other was put in.
        auto alone = compiler.with_body(*origin.schedule, {.part = part.name,
                                                           .text = part.text,
                                                           .helpers = helpers_for(before, i, part.text),
                                                           .author = author});
        std::erase_if(schedule.bodies, [&](const Body& old) { return old.part == part.name; });
        schedule.bodies.push_back(std::move(alone.bodies.back()));
    }
    auto candidate =
        schedule == origin.schedule ? origin : compiler.candidate_for(compiler.adapted(schedule));
    if (const auto change = change_round_parts(before, edited);
        change && change_round_parts(parted(candidate), edited))
        throw Unsupported("{}", *change);
    return candidate;
}

/// Throws Unsupported with the reason why it is not one of parts.
Candidate as_parts(const Problem& problem, const GeneratedFile& file, const Candidate* origin,
                   const std::string& author) {
    if (file.stamp && !file.stamp->is_for(problem))
        throw Unsupported("it was written for other sizes or types ({})", file.stamp->sizes);
    const auto edited = parted(file);
    if (!edited)
        throw Unsupported("{}", file.stamp ? "a line between its sections, or one of their markers, changed"
                                           : "it does not have the sections that the generator now writes");
    const auto compiler = compiler_for(problem);
    if (origin != nullptr) return with_edits(compiler, *origin, *edited, author);
    if (file.stamp && !file.has_stamped_steps())
        throw Unsupported("the kernel that it was edited from is not on record");
    auto again = compiler.candidate_for({file.steps});
    const auto code = GeneratedFile::read(again.source.text()).value().code;
    if (file.has_stamped_code() && file.stamp->bodies.empty() && !are_same_lines(code, file.code))
        throw Unsupported("it was generated for other hardware, another task or by another version");
    return with_edits(compiler, again, *edited, author);
}

}  // namespace

std::string line_keeping(const Body& body, const Attempt& attempt) {
    return fmt::format("{}{} from attempt {}.", kBodyLine, body.part, attempt.short_commit());
}

bool is_schedule_file(const fs::path& path) { return lower_case(path.extension().string()) == ".schedule"; }

Submission read_submission(const fs::path& path, const std::string& target) try {
    if (!is_schedule_file(path))
        return {target.empty() ? read_candidate(path) : read_candidate_for(target, path), {}, path.string()};
    auto steps = read_text_file(path);
    compiler::read_steps(steps);
    return {{}, std::move(steps), path.string()};
} catch (const Unsupported& mistake) {
    throw InputError("{}: {}", path.string(), mistake.what());
}

Received receive(const Problem& problem, const Submission& submission, const Origins& origins,
                 const std::string& author) {
    const auto& [source, steps, name, known] = submission;
    if (known) return {*known};
    if (steps) return compiled(problem, {*steps, bodies_for(submission, origins)}, name);
    if (const auto* parent = origins.parent; parent != nullptr && parent->candidate.source == source)
        return {{source, "", parent->candidate.schedule, parent->candidate.parts}};
    const auto file = GeneratedFile::read(source.text());
    if (!file) return {{source}};

    const auto* origin = origin_of(*file, origins);
    const auto before = origin == nullptr ? std::nullopt : GeneratedFile::read(origin->source.text());
    const bool has_new_steps =
        before ? !are_same_lines(before->steps, file->steps) : file->stamp && !file->has_stamped_steps();
    if (has_new_steps && (before ? are_same_lines(before->code, file->code) : file->has_stamped_code())) {
        if (!before && !file->stamp->bodies.empty())
            throw InputError(
                "{}: only its schedule was changed, but it cannot be written anew, since someone else wrote "
                "{} and the kernel that it was edited from is not on record. Verify that one first",
                name, file->stamp->bodies);
        auto received =
            compiled(problem, {file->steps, before ? origin->schedule->bodies : std::vector<Body>()}, name);
        received.notes.emplace_back(
            "only the schedule in its opening comment was changed, so the kernel was written anew from that");
        return received;
    }

    Received received;
    if (has_new_steps)
        received.notes.emplace_back(
            "its code was changed too, so the change to the schedule in its opening comment was not carried "
            "out");
    try {
        received.candidate = as_parts(problem, *file, origin, author);
        received.candidate.summary.clear();
    } catch (const Unsupported& reason) {
        received.notes.push_back(fmt::format(
            "it counts as one whole kernel, whose parts the built-in generator cannot refine, because {}",
            reason.what()));
    }
    received.candidate.source = source;
    return received;
}

Received receive_for_sizes(const Problem& problem, const Submission& submission) {
    const auto file = GeneratedFile::read(submission.source.text());
    if (!file || (file->stamp && file->stamp->is_for(problem))) {
        // An edit need not be mapped to parts here.
        return file && !file->has_stamped_code() ? Received{{submission.source}}
                                                 : receive(problem, submission);
    }
    if (!file->stamp)
        throw InputError(
            "{} is a generated kernel, which has its sizes written in, and it does not say which they are. "
            "Give its schedule instead, which `evokernel show ATTEMPT --schedule` prints, or delete its "
            "opening comment if you know that it is for {}",
            submission.name, problem.describe_sizes());
    if (!file->has_stamped_code() || !file->stamp->bodies.empty())
        throw InputError(
            "{} was written for other sizes or types ({}), and not for {}. It has been edited, so it cannot "
            "be written anew; give its own sizes with --fit, --set or --dtype",
            submission.name, file->stamp->sizes, problem.describe_sizes());
    try {
        // Steps that a person has just written are not to be dropped unseen.
        Schedule schedule{file->steps};
        if (file->has_stamped_steps()) schedule = compiler_for(problem).adapted(schedule);
        auto received = compiled(problem, schedule, submission.name);
        received.notes.push_back(fmt::format(
            "{} was written for other sizes or types ({}), so it was written anew for these from {}its "
            "schedule",
            submission.name, file->stamp->sizes,
            are_same_lines(received.candidate.schedule->text, file->steps) ? "" : "what applies here of "));
        return received;
    } catch (const Unsupported& refusal) {
        throw InputError("{}: {}", submission.name, refusal.what());
    }
}

}  // namespace evokernel
