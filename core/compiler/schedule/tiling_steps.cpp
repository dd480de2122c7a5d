#include "core/compiler/schedule/tiling_steps.h"

#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel::compiler {
namespace {

constexpr std::size_t kMostOtherProposals = 2;

/// The steps that only switch something on.
constexpr std::array<std::pair<std::string_view, bool Tiling::*>, 10> kSwitches{
    {{"shift", &Tiling::shifts_taps},
     {"prepack", &Tiling::prepacks},
     {"atomic", &Tiling::is_atomic},
     {"transpose", &Tiling::transposes},
     {"pipeline", &Tiling::pipelines},
     {"prefetch", &Tiling::prefetches},
     {"bypass", &Tiling::bypasses},
     {"approximate", &Tiling::approximates},
     {"skip", &Tiling::skips},
     {"overlap", &Tiling::overlaps}}};

constexpr std::array<std::pair<std::string_view, Cut Tiling::*>, 3> kSides{
    {{"rows", &Tiling::rows}, {"columns", &Tiling::columns}, {"depth", &Tiling::depth}}};

std::string axis_word(std::size_t axis) { return axis == kTerms ? "terms" : fmt::format("i{}", axis); }

std::optional<std::size_t> axis_in(const Nest& nest, std::string_view word) {
    auto axes = axis_range(0, nest.rows.size());
    if (std::ranges::any_of(nest.stages, [&](const Stage& stage) { return nest.has_own_axes(stage); }))
        axes.push_back(kTerms);
    const auto found = std::ranges::find(axes, word, axis_word);
    return found == axes.end() ? std::nullopt : std::optional(*found);
}

/// The steps for one nest, in the schedule's order, as one wish.
class Asking {
public:
    Asking(Requests& requests, const Nest& nest, std::string_view part) : nest_(nest) {
        for (const auto& word : all_words()) {
            if (word.forms_parts || !requests.has(word.name)) continue;
            for (const auto& stage : nest.stages) {
                for (auto& asked : requests.on(word.name, stage.name, part).each()) {
                    if (asked.is_singled_out() || stage.name == nest.name()) all.push_back(std::move(asked));
                }
            }
        }
        std::ranges::stable_sort(
            all, {}, [](const Asked& each) { return std::pair(each.last().line > 0, &each.last()); });
        std::erase_if(all, [&](const Asked& each) { return !add(each); });
    }

    std::vector<Asked> all;  ///< that name axes which the nest has
    Tiling tiling;
    std::size_t layout_rank = 0;
    std::size_t size_rank = 0;

private:
    bool add(const Asked& asked) {
        const auto& step = asked.last();
        Axes axes;
        for (const auto& word : step.arguments) {
            if (word != "terms" && !word.starts_with('i')) continue;
            const auto axis = axis_in(nest_, word);
            if (!axis || std::ranges::count(axes, *axis) > 0 || (step.word == "reorder" && axis == kTerms)) {
                asked.decline(axis ? fmt::format("{} cannot stand there", word)
                                   : fmt::format("its nest has no axis {}. Its rows are i0 to i{}", word,
                                                 nest_.rows.size() - 1));
                return false;
            }
            axes.push_back(*axis);
        }
        const auto wish = asked.is_singled_out() ? Wish::Must : Wish::May;
        const auto* side =
            std::ranges::find_if(kSides, [&](const auto& each) { return step.has(each.first); });
        auto* cut = side == kSides.end() ? nullptr : &(tiling.*side->second);
        const auto number = [&](std::int64_t& field) { field = step.number(0).value_or(field); };
        if (const auto* found =
                std::ranges::find_if(kSwitches, [&](const auto& each) { return each.first == step.word; });
            found != kSwitches.end()) {
            tiling.*found->second = true;
        } else if (step.word == "tensorise") {
            tiling.is_tensorised = true;
            tiling.uses_tensor_cores |= step.has("tensor_cores") || step.has("warpgroups");
            if (!step.arguments.empty()) tiling.uses_warpgroups = step.has("warpgroups");
            if (!step.arguments.empty()) tiling.uses_fractals = step.has("fractals");
            if (!step.arguments.empty()) tiling.uses_dots = step.has("dots");
        } else if (step.word == "pack") {
            using enum Tiling::Operand;
            tiling.packed = step.has("left") ? Left : step.has("right") ? Right : Smaller;
        } else if (step.word == "vectorise") {
            tiling.is_vectorised = true;
            number(tiling.width);
        } else if (step.word == "bind") {
            tiling.bind = std::max(tiling.bind, wish);
            number(tiling.sharers);
        } else if (step.word == "keep") {
            tiling.keep = std::max(tiling.keep, wish);
            number(tiling.kept_terms);
        } else if (step.word == "block") {
            number(tiling.threads);
        } else if (step.word == "unroll") {
            (cut != nullptr ? cut->unroll : tiling.unroll) = *step.number(step.arguments.size() - 1);
        } else if (step.word == "tile") {
            set_tile(step, axes);
        } else if (step.word == "split") {
            split(step, axes, cut);
        } else {
            reorder(axes);
        }
        return true;
    }

    void set_tile(const Step& step, const Axes& axes) {
        layout_rank = step.rank(0).value_or(0);
        tiling.lanes = axes.empty() ? std::nullopt : std::optional(axes.back());
        tiling.lines = axes.size() < 2 ? std::nullopt : std::optional(axes.front());
        tiling.transposes = false;
    }

    void split(const Step& step, const Axes& axes, Cut* cut) {
        if (cut != nullptr) {
            *cut = {step.number(1).value_or(0), step.number(2).value_or(0), cut->unroll};
            if (cut == &tiling.columns)
                tiling.column_percent = std::min<std::int64_t>(step.percent(1).value_or(0), 100);
        } else if (!axes.empty()) {
            tiling.splits[axes.front()] = *step.number(1);
            size_rank = 0;
        } else {
            tiling.splits.clear();
            tiling.percent = std::min<std::int64_t>(step.percent(0).value_or(tiling.percent), 100);
            size_rank = step.rank(0).value_or(0);
        }
    }

    /// The listed axes take, in their order, the places that they had.
    void reorder(const Axes& axes) {
        if (tiling.order.empty()) tiling.order = axis_range(0, nest_.rows.size());
        auto next = axes.begin();
        for (auto& axis : tiling.order) axis = std::ranges::count(axes, axis) > 0 ? *next++ : axis;
    }

    const Nest& nest_;
};

std::vector<Step> steps_of(const Nest& nest, const Tiling& tiling) {
    std::vector<Step> steps;
    const auto add = [&](bool applies, std::string_view word, std::vector<std::string> arguments = {}) {
        std::erase(arguments, "0");
        std::erase(arguments, "");
        if (applies) steps.push_back({std::string(word), {nest.name()}, std::move(arguments)});
    };
    using std::to_string;
    add(tiling.product.has_value(), "tensorise",
        {tiling.uses_warpgroups     ? "warpgroups"
         : tiling.uses_tensor_cores ? "tensor_cores"
         : tiling.uses_fractals     ? "fractals"
         : tiling.uses_dots         ? "dots"
                                    : ""});
    add(tiling.packed != Tiling::Operand::Any, "pack",
        {tiling.packed == Tiling::Operand::Left ? "left" : "right"});
    add(tiling.is_vectorised, "vectorise", {to_string(tiling.width)});
    add(tiling.lanes && !tiling.transposes, "tile",
        {tiling.lines ? axis_word(*tiling.lines) : "", axis_word(tiling.lanes.value_or(0))});
    for (const auto& [axis, length] : tiling.splits)
        add(tiling.rows_in_block == 0, "split", {axis_word(axis), to_string(length)});
    for (const auto& [side, member] : kSides) {
        const auto& cut = tiling.*member;
        add(cut.block != 0, "split", {std::string(side), to_string(cut.block), to_string(cut.base)});
        add(cut.unroll != 0, "unroll", {std::string(side), to_string(cut.unroll)});
    }
    add(!std::ranges::is_sorted(tiling.order), "reorder", mapped(tiling.order, axis_word));
    add(tiling.bind != Wish::No, "bind", {to_string(tiling.sharers)});
    add(tiling.threads != 0, "block", {to_string(tiling.threads)});
    add(tiling.unroll != 0, "unroll", {to_string(tiling.unroll)});
    add(tiling.keep != Wish::No, "keep", {to_string(tiling.kept_terms)});
    for (const auto& [word, member] : kSwitches) add(tiling.*member, word);
    return steps;
}

/// Whether two steps settle the same thing.
bool have_one_subject(const Step& a, const Step& b) {
    const auto names_axis = [](const Step& step) {
        return (step.word == "split" || step.word == "unroll") && step.arguments.size() > 1;
    };
    return a.word == b.word && names_axis(a) == names_axis(b) &&
           (!names_axis(a) || a.arguments[0] == b.arguments[0]);
}

bool have_one_layout(const Tiling& a, const Tiling& b) {
    return a.lines == b.lines && a.lanes == b.lanes && a.transposes == b.transposes;
}

bool have_one_size(const Tiling& a, const Tiling& b) {
    return a.splits == b.splits && a.rows.block == b.rows.block && a.columns.block == b.columns.block;
}

/// The first of the `rank`th kind, or of the last.
Tiling of_rank(const std::vector<Tiling>& tilings, std::size_t rank,
               bool (*are_alike)(const Tiling&, const Tiling&)) {
    std::vector<const Tiling*> kinds;
    for (const auto& tiling : tilings) {
        if (std::ranges::none_of(kinds, [&](const Tiling* kind) { return are_alike(*kind, tiling); }))
            kinds.push_back(&tiling);
    }
    return *kinds[std::min(rank, kinds.size() - 1)];
}

/// A stream can stop early only where all the rows that go together would.
void settle_skipping(const Nest& nest, const Tiling& asked, Tiling& tiling) {
    if (!asked.skips) return;
    const auto length = nest.stream ? nest.stream->unmasked : std::nullopt;
    const auto differs = [&](std::size_t axis) {
        return length->load && length->load->varies_along(axis) &&
               (tiling.rows_keep_step || tiling.split_of(axis) > 1);
    };
    tiling.skips = nest.is_chain()
                       ? !nest.stream->limits.empty()
                       : length && (nest.stream->spans_nests ||
                                    std::ranges::none_of(axis_range(0, nest.rows.size()), differs));
    tiling.reasons["skip"] = !nest.stream ? "it needs `stream` first"
                             : !length    ? "no mask in its stream drops every term from some position on"
                                       : "rows of different lengths are done together; give a tile one row";
}

void answer(const Asked& asked, const ChosenTiling& chosen) {
    const auto& step = asked.last();
    const bool is_exact =
        asked.is_named() && !step.has("smaller") && !step.rank(0) && !step.percent(step.arguments.size() - 1);
    const auto taken = std::ranges::find_if(chosen.steps, [&](const Step& each) {
        return step.word == "split" && step.arguments.size() == 1 ? each.word == step.word
                                                                  : have_one_subject(each, step);
    });
    const bool is_as_written =
        taken != chosen.steps.end() &&
        (step.word == "tile"
             ? step.arguments == taken->arguments
             : std::ranges::mismatch(step.arguments, taken->arguments).in1 == step.arguments.end());
    if (step.word == "reorder" ? !chosen.tiling.order.empty()
        : is_exact             ? is_as_written
                               : taken != chosen.steps.end())
        return asked.grant();
    const auto reason = chosen.tiling.reasons.find(step.word);
    auto text = reason != chosen.tiling.reasons.end() && !reason->second.empty() ? reason->second
                : taken == chosen.steps.end() ? "on this target, its nest has no use for that"
                                              : "that does not fit";
    if (taken != chosen.steps.end()) text += fmt::format(". It can have `{}`", taken->text());
    asked.decline(text);
}

/// Whether a step can change while the others stay, since some proposals hold only together.
bool holds_alone(const Step& changed, std::vector<Step> steps, const Site& site, const Dialect& dialect) {
    std::ranges::replace_if(
        steps, [&](const Step& each) { return have_one_subject(each, changed); }, changed);
    Requests requests(steps);
    const auto taken = choose_tiling(requests, site, "", dialect, false).steps;
    return mapped(taken, &Step::text) == mapped(steps, &Step::text);
}

void add_proposals(ChosenTiling& chosen, const Site& site, Tiling open, const Dialect& dialect) {
    open.lines = open.lanes = std::nullopt;
    open.splits.clear();
    open.rows = open.columns = open.depth = {};
    open.packed = Tiling::Operand::Any;
    open.percent = open.column_percent = open.width = open.sharers = open.threads = open.unroll =
        open.kept_terms = 0;
    for (const auto& other : dialect.tilings(site, open, true)) {
        for (const auto& proposed : steps_of(site.nest, other)) {
            const auto step = std::ranges::find_if(
                chosen.steps, [&](const Step& each) { return have_one_subject(each, proposed); });
            if (step == chosen.steps.end() || step->arguments == proposed.arguments ||
                proposed.arguments.empty() ||
                (step->word != "tile" && !have_one_layout(other, chosen.tiling)))
                continue;
            const auto text = join(proposed.arguments, " ");
            if (step->proposals.size() < kMostOtherProposals &&
                std::ranges::count(step->proposals, text) == 0 &&
                (step->word == "tile" || holds_alone(proposed, chosen.steps, site, dialect)))
                step->proposals.push_back(text);
        }
    }
}

}  // namespace

Tiling tiling_asked(Requests& requests, const Nest& nest, std::string_view part) {
    return Asking(requests, nest, part).tiling;
}

ChosenTiling choose_tiling(Requests& requests, const Site& site, std::string_view part,
                           const Dialect& dialect, bool with_proposals) {
    const Asking asking(requests, site.nest, part);
    auto tilings = dialect.tilings(site, asking.tiling, asking.layout_rank + asking.size_rank > 0);
    const auto layout = of_rank(tilings, asking.layout_rank, have_one_layout);
    std::erase_if(tilings, [&](const Tiling& each) { return !have_one_layout(each, layout); });
    ChosenTiling chosen{of_rank(tilings, asking.size_rank, have_one_size)};
    settle_skipping(site.nest, asking.tiling, chosen.tiling);
    chosen.steps = steps_of(site.nest, chosen.tiling);
    for (auto asked = asking.all.begin(); asked != asking.all.end(); ++asked) {
        // A step that a later one has overruled is not at fault.
        const auto overrules = [&](const Asked& later) {
            const auto& step = later.last();
            return &step != &asked->last() && !step.arguments.empty() &&
                   (have_one_subject(step, asked->last()) ||
                    (step.word == "split" && asked->last().word == "split" && step.arguments.size() == 1));
        };
        asked->is_named() && std::any_of(asked + 1, asking.all.end(), overrules) ? asked->grant()
                                                                                 : answer(*asked, chosen);
    }
    if (with_proposals) add_proposals(chosen, site, asking.tiling, dialect);
    return chosen;
}

}  // namespace evokernel::compiler
