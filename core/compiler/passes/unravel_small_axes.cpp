#include "core/compiler/ir/axes.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

constexpr std::int64_t kMostElements = 64;  // of one row, in any stage
constexpr std::int64_t kFewestRows = 32;
constexpr std::int64_t kMostNewStages = 2000;
constexpr int kFewestReductions = 3;

/// `stage`, with `rows` as its first axis and only a few iterations for each, if it can have that.
std::optional<Stage> by_rows(Stage stage, const Size& rows) {
    const auto is_plain = [](const Access& access) {
        return access.lookups.empty() && access.bounds.empty();
    };
    if (stage.kind != StageKind::Plain || stage.is_exact() || stage.kept == 0 ||
        stage.extents.front() % rows != 0 || !std::ranges::all_of(stage.accesses(), is_plain))
        return std::nullopt;
    split_axis(stage, 0, stage.extents.front() / rows);
    const auto own = element_count(std::span(stage.extents).subspan(1));
    return own.is_fixed() && own > 0 && own <= kMostElements ? std::optional(stage) : std::nullopt;
}

/// Where each of a row's iterations reaches, for the first row. The last axis counts fastest.
std::vector<Size> places_of(const Access& access, const Extents& extents) {
    std::vector places{access.offset};
    for (std::size_t axis = 1; axis < extents.size(); ++axis) {
        for (const auto& start : std::exchange(places, {})) {
            for (std::int64_t i = 0; i < extents[axis].fixed(); ++i)
                places.push_back(start + access.strides[axis] * i);
        }
    }
    return places;
}

/// Neighbouring stages in which each row has a small block of its own in every buffer that they write.
struct Run {
    Size rows;
    std::vector<Stage> stages;
    std::int64_t elements = 0;
};

class Unraveller {
public:
    explicit Unraveller(Program& program) : program_(program) {}

    Run longest_run(std::span<const Stage> stages) const {
        Run best;
        for (std::int64_t each = 1; each <= kMostElements && stages.front().kept > 0; ++each) {
            const auto results = stages.front().results();
            if (results % each != 0 || results / each < kFewestRows) continue;
            auto run = run_over(stages, results / each);
            if (run.stages.size() > best.stages.size()) best = std::move(run);
        }
        return best;
    }

    /// `is_wanted` tells whether a buffer is read after the run.
    std::vector<Stage> unravelled(const Run& run, const std::function<bool(BufferId)>& is_wanted) {
        rows_ = run.rows;
        elements_.clear();
        for (const auto& stage : run.stages) {
            for (const auto& load : loads_of(stage.value)) {
                if (!elements_.contains(load.buffer) && is_own_block(load, stage, rows_) &&
                    load.strides.front() > 1)
                    turn_in(load.buffer, stage);
            }
            elements_[stage.store.buffer].resize(
                static_cast<std::size_t>(stage.store.strides.front().fixed()), 0.0);
        }
        const auto first = made_.size();
        std::vector<Stage> last;
        for (const auto& stage : run.stages) {
            compute(stage);
            if (is_wanted(stage.store.buffer)) last.push_back(turned_out(stage));
        }
        ++runs_;
        for (auto& stage : std::span(made_).subspan(first)) stage.unravelling = runs_;
        std::ranges::move(last, std::back_inserter(made_));
        return std::exchange(made_, {});
    }

private:
    bool is_own_block(const Access& access, const Stage& stage, const Size& rows) const {
        const auto& block = access.strides.front();
        return !access.counts() && block.is_fixed() && block <= kMostElements &&
               block * rows == program_.buffers[access.buffer].elements &&
               std::ranges::all_of(places_of(access, stage.extents), [&](const Size& place) {
                   return place.is_fixed() && place >= 0 && place < block;
               });
    }

    Run run_over(std::span<const Stage> stages, const Size& rows) const {
        Run run{rows};
        std::set<BufferId> written;
        for (const auto& whole : stages) {
            const auto stage = by_rows(whole, rows);
            const auto& buffer = program_.buffers[whole.store.buffer];
            if (!stage || !program_.fills_buffer(whole) || buffer.overwrites ||
                buffer.storage == Storage::Prepared || !is_own_block(stage->store, *stage, rows) ||
                run.elements > kMostNewStages ||
                !std::ranges::all_of(loads_of(stage->value), [&](const Access& load) {
                    return !written.contains(load.buffer) || is_own_block(load, *stage, rows);
                }))
                break;
            written.insert(whole.store.buffer);
            run.elements += stage->store.strides.front().fixed();
            run.stages.push_back(*stage);
        }
        return run;
    }

    Access plane(BufferId buffer, std::int64_t element) const { return {buffer, rows_ * element, {1}}; }

    Stage map(const Extents& extents, const Expr& value, const Access& store, const Stage& served) {
        Stage stage{extents, extents.size(), {}, value, store};
        simplify_axes(stage);
        return program_.named(std::move(stage), served);
    }

    void turn_in(BufferId id, const Stage& reader) {
        const auto elements = program_.buffers[id].elements;
        const auto block = (elements / rows_).fixed();
        const auto planes = program_.add_temporary(program_.buffers[id].stem() + "_planes", elements);
        made_.push_back(
            map({block, rows_}, Expr(Access{id, 0, {1, block}}), {planes, 0, {rows_, 1}}, reader));
        for (std::int64_t element = 0; element < block; ++element)
            elements_[id].emplace_back(plane(planes, element));
    }

    /// Adds stages that put the elements in planes, and returns the one that takes those to their buffer.
    Stage turned_out(const Stage& stage) {
        const auto& values = elements_.at(stage.store.buffer);
        const auto block = std::ssize(values);
        const auto planes = program_.add_temporary(stage.name + "_planes", rows_ * block);
        for (std::int64_t element = 0; element < block; ++element)
            made_.push_back(
                map({rows_}, values[static_cast<std::size_t>(element)], plane(planes, element), stage));
        auto turning = map({rows_, block}, Expr(Access{planes, 0, {1, rows_}}),
                           {stage.store.buffer, 0, {block, 1}}, stage);
        turning.name = stage.name;
        return turning;
    }

    void compute(const Stage& stage) {
        const auto stores = places_of(stage.store, stage.extents);
        const auto terms = static_cast<std::size_t>(stage.terms().fixed());
        const auto term = [&](std::size_t iteration) {
            return replace_loads(stage.value, [&](const Access& load) {
                const auto place = places_of(load, stage.extents)[iteration];
                return elements_.contains(load.buffer) && is_own_block(load, stage, rows_)
                           ? elements_.at(load.buffer)[static_cast<std::size_t>(place.fixed())]
                           : Expr(Access{load.buffer, place, {load.strides.front()}});
            });
        };
        for (std::size_t first = 0; first < stores.size(); first += terms) {
            auto value = term(first);
            for (std::size_t i = 1; i < terms; ++i)
                value = Expr::apply(combining(stage.reduction), {value, term(first + i)});
            const auto element = stores[first].fixed();
            const auto own =
                plane(program_.add_temporary(fmt::format("{}_at{}", stage.name, element), rows_), 0);
            made_.push_back(map({rows_}, value, own, stage));
            elements_.at(stage.store.buffer)[static_cast<std::size_t>(element)] = Expr(own);
        }
    }

    Program& program_;
    int runs_ = 0;
    Size rows_;
    std::map<BufferId, std::vector<Expr>> elements_;  ///< of a row's block in each buffer, over the rows
    std::vector<Stage> made_;
};

/// Reductions along one axis can share a nest as they are.
bool pays(const Run& run) {
    std::set<Size> steps;
    int reductions = 0;
    for (const auto& stage : run.stages) {
        const auto load = main_load(stage.value, stage.extents);
        if (!stage.reduces() || !load) continue;
        ++reductions;
        steps.insert(load->strides.back());
    }
    return reductions >= kFewestReductions && steps.size() > 1;
}

}  // namespace

void unravel_small_axes(Program& program, Requests& requests) {
    if (!requests.has("unravel")) return;
    program.count_writers();
    const auto readers = program.readers();
    const auto stages = std::exchange(program.stages, {});
    Unraveller unraveller(program);
    for (std::size_t position = 0; position < stages.size();) {
        const auto asked = requests.on("unravel", stages[position].name);
        const auto run = asked.empty() ? Run{} : unraveller.longest_run(std::span(stages).subspan(position));
        if (run.stages.empty() || !(asked.is_singled_out() || pays(run))) {
            asked.decline(run.stages.empty()
                              ? "it does not have many rows, each with a few elements of its own"
                              : "no chain from it reduces small matrices along several axes");
            program.stages.push_back(stages[position++]);
            continue;
        }
        asked.grant({});
        position += run.stages.size();
        const auto is_wanted = [&](BufferId id) {
            return program.buffers[id].storage == Storage::Output ||
                   std::ranges::any_of(readers[id], [&](std::size_t reader) { return reader >= position; });
        };
        for (const auto& stage : run.stages) {
            if (!is_wanted(stage.store.buffer)) requests.note_gone(stage.name, "is unravelled");
        }
        std::ranges::move(unraveller.unravelled(run, is_wanted), std::back_inserter(program.stages));
    }
}

}  // namespace evokernel::compiler
