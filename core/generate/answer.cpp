#include "core/generate/answer.h"

#include "core/backend/file_scope.h"
#include "core/backend/language/language.h"
#include "core/backend/language/submission.h"
#include "core/base/mapped.h"
#include "core/compiler/schedule/step.h"
#include "core/domain/parted_source.h"
#include "core/domain/shrinking.h"
#include "core/generate/edits.h"
#include "core/generate/markdown.h"
#include "core/generate/remarks.h"
#include "core/generate/reply.h"

namespace evokernel {
namespace {

constexpr auto kStepsName = "the schedule";

/// A block with no language is one too, if it reads as one.
bool holds_steps(const CodeBlock& block) try {
    if (lower_case(block.language).starts_with("schedule")) return true;
    return (block.language.empty() || block.language == "text") && !compiler::read_steps(block.text).empty();
} catch (const compiler::Refusal&) {
    return false;
}

/// The steps of `base` give way to the new ones, which must all apply.
std::string with_new_steps(const Problem& problem, const Schedule& base, const std::string& steps) {
    const auto compiler = compiler_for(problem);
    const auto kept = compiler.adapted({compiler::with_steps(base.text, steps), base.bodies}).text;
    return compiler::with_steps(kept, steps);
}

class AnswerReader {
public:
    AnswerReader(const Question& question, const Problem& problem, const std::vector<NamedKernel>& kernels,
                 const std::string& author)
        : question_(question), problem_(problem), kernels_(kernels), author_(author) {}

    ModelAnswer read(std::string_view reply) && {
        const auto text = without_reasoning(reply);
        if (!text) return {.is_cut_off = true};
        const auto parsed = Markdown::parse(*text);
        try {
            take(*text, parsed);
        } catch (const InputError& refusal) {
            answer_.complaint = refusal.what();
        } catch (const compiler::Unsupported& refusal) {
            answer_.complaint = fmt::format("{}: {}", kStepsName, refusal.what());
        }
        if (auto summary = summary_in(parsed); summary || answer_.candidate.summary.empty())
            answer_.candidate.summary = summary.value_or("No summary given");
        if (const auto& schedule = answer_.candidate.schedule;
            schedule && !schedule->bodies.empty() && was_shrunk(problem_))
            answer_.notes.emplace_back(
                "a body has the shrunken sizes written in, so this kernel is only for those");
        if (answer_.complaint.empty())
            answer_.complaint = project_format().departure_from(question_.kept, answer_.candidate.source);
        return std::move(answer_);
    }

private:
    const Attempt* find(const std::string& name) const {
        const auto found = std::ranges::find(kernels_, name, &NamedKernel::name);
        return found == kernels_.end() ? nullptr : found->attempt;
    }

    const Attempt* usual_base() const {
        const auto is_questions = [&](const NamedKernel& kernel) {
            return !question_.base.empty() && kernel.attempt->candidate.source == question_.base;
        };
        const auto usual = std::ranges::find_if(kernels_, is_questions);
        return usual == kernels_.end() ? nullptr : usual->attempt;
    }

    /// Words that are plainly no kernel's name change nothing.
    void choose_base(const std::string& name) {
        if (const auto* named = find(name))
            answer_.base = named;
        else if (name.starts_with('#') || name.starts_with("try "))
            throw InputError("there is no kernel `{}`", name);
    }

    void take(const std::string& text, const Markdown& parsed) {
        const auto remarks = Remarks::in(text);
        // A kernel that is handed in with a change is that change's base.
        answer_.base = usual_base();
        choose_base(remarks.base);
        const bool is_bare = parsed.blocks.empty() && !contains(text, "<<<< SEARCH");
        if (is_bare || find(remarks.answer) != nullptr) choose_base(remarks.answer);
        if (const auto* chosen = find(remarks.answer); chosen != nullptr && is_bare) {
            answer_.candidate = chosen->candidate;
            return;
        }
        const auto* base = answer_.base;
        const auto steps = std::ranges::find_if(parsed.blocks.rbegin(), parsed.blocks.rend(), holds_steps);
        auto reading = read_reply(text, base == nullptr ? question_.base : base->candidate.source);
        answer_.is_cut_off = reading.is_cut_off;
        if (reading.is_cut_off) return;

        // Steps come first, so that bodies and edits are for the parts that they give.
        Attempt stepped;
        if (steps != parsed.blocks.rend() && !reading.is_whole) {
            stepped.candidate = answer_.candidate = compiled(*steps);
            base = &stepped;
            if (reading.edits.empty() && !contains(text, "void part_")) return;
            reading = read_reply(text, base->candidate.source);
        }
        if (auto source = base == nullptr ? std::nullopt : with_parts_changed(*base, parsed, reading))
            return accept(*source, base);
        if (reading.complaint.empty()) return accept(reading.candidate.source, base);
        for (const auto& [name, other] : kernels_) {
            const auto edited = apply_edits(other->candidate.source, reading.edits);
            if (reading.edits.empty() || base == &stepped || find(remarks.base) != nullptr || !edited)
                continue;
            answer_.notes.push_back(fmt::format("its edits were made in {}, which they fit", name));
            answer_.base = other;
            return accept(*edited, other);
        }
        answer_.candidate = {};
        answer_.complaint = reading.complaint;
    }

    Candidate compiled(const CodeBlock& block) {
        const auto* base = answer_.base;
        const bool is_new = contains(block.language, "new") || base == nullptr || !base->candidate.schedule;
        // A whole schedule keeps the bodies, which a new one does not.
        const bool replaces = is_new || contains(block.language, "whole");
        auto received = receive(
            problem_,
            {.steps = replaces ? block.text : with_new_steps(problem_, *base->candidate.schedule, block.text),
             .name = kStepsName},
            {is_new ? nullptr : base});
        // Only its own steps are the model's concern.
        const auto own = mapped(compiler::read_steps(block.text), &compiler::Step::text);
        std::ranges::copy_if(received.notes, std::back_inserter(answer_.notes), [&](const std::string& note) {
            return !contains(note, "applied nowhere") || std::ranges::any_of(own, [&](const auto& step) {
                return contains(note, "`" + step + "`");
            });
        });
        return std::move(received.candidate);
    }

    /// With the reply's bodies, or its edits within the one part that the model was shown.
    std::optional<Source> with_parts_changed(const Attempt& base, const Markdown& parsed,
                                             const Reading& reading) const {
        auto source = PartedSource::read(base.candidate.source.text());
        if (!source || reading.is_whole) return std::nullopt;
        bool has_changed = false;
        for (auto& part : source->parts) {
            for (const auto& block : parsed.blocks) {
                if (contains(block.text, "<<<< SEARCH") || block.language.starts_with("diff") ||
                    !FileScope::of(block.text).given.contains("part_" + part.name))
                    continue;
                const auto start = block.text.starts_with("//// PART") ? block.text.find('\n') + 1 : 0;
                part.text = block.text.substr(start);
                has_changed = true;
            }
        }
        const auto shown = std::ranges::find(source->parts, question_.part, &PartedSource::Part::name);
        if (reading.edits.empty())
            return has_changed ? std::optional(NativeFile{source->text()}) : std::nullopt;
        if (shown != source->parts.end()) {
            if (const auto edited = apply_edits(NativeFile{shown->text}, reading.edits)) {
                shown->text = edited->text();
                return NativeFile{source->text()};
            }
        }
        if (!has_changed) return std::nullopt;
        const auto edited = apply_edits(NativeFile{source->text()}, reading.edits);
        if (!edited) throw InputError("{}", edited.error());
        return *edited;
    }

    void accept(const Source& source, const Attempt* base) {
        answer_.candidate = {source};
        auto received = receive(problem_, {source}, {base, mapped(kernels_, &NamedKernel::attempt)}, author_);
        answer_.candidate = std::move(received.candidate);
        std::ranges::move(received.notes, std::back_inserter(answer_.notes));
    }

    const Question& question_;
    const Problem& problem_;
    const std::vector<NamedKernel>& kernels_;
    const std::string& author_;
    ModelAnswer answer_;
};

}  // namespace

ModelAnswer read_answer(std::string_view reply, const Question& question, const Problem& problem,
                        const std::vector<NamedKernel>& kernels, const std::string& author) {
    return AnswerReader(question, problem, kernels, author).read(reply);
}

}  // namespace evokernel
