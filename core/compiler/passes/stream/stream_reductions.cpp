#include <numeric>

#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/compiler/ir/contraction.h"
#include "core/compiler/passes/passes.h"
#include "core/compiler/passes/stream/accumulators.h"
#include "core/compiler/passes/stream/chains.h"

namespace evokernel::compiler {
namespace streaming {
namespace {

// An accumulator takes one plain addition for each piece.
constexpr std::int64_t kMostPieces = 1024;
constexpr std::int64_t kWidestAlignment = 8;

// Tensor cores take a chain's rows and terms so many at a time.
constexpr std::int64_t kChainUnit = 16;

/// "row_total_2" gives "kRowTotal_2Piece", since there may be a "row_total2" too.
std::string constant_name(std::string_view stage) {
    std::string name = "k";
    for (const auto word : split(stage, '_')) {
        const bool starts_with_letter = !word.empty() && word.front() >= 'a' && word.front() <= 'z';
        name += starts_with_letter ? static_cast<char>(word.front() - 'a' + 'A') + std::string(word.substr(1))
                                   : "_" + std::string(word);
    }
    return name + "Piece";
}

Stream stream_over(const Region& region, std::int64_t piece) {
    const auto& name = std::ranges::find_if(region.members, &Member::accumulates)->stage->name;
    auto unit = std::gcd(piece, kWidestAlignment);
    while (!region.extent.is_multiple_of(unit)) unit /= 2;
    return {.piece = {constant_name(name), piece, piece, unit, true},
            .start = {"piece_start", 0, (region.extent.upper_bound() - 1) / piece * piece, unit},
            .length = {"piece_length", 1, piece, unit},
            .extent = region.extent,
            .spans_nests = region.spans_nests()};
}

/// Has the stages in the loop take one piece, and shrinks to a piece what they pass to each other.
class Narrower {
public:
    Narrower(Plan& plan, const Region& region, const Stream& stream) : plan_(plan), stream_(stream) {
        for (const auto& member : region.members) {
            if (!member.axis || member.accumulates()) continue;
            const auto& stage = *member.stage;
            const auto& buffer = plan.buffers[stage.store.buffer];
            const auto& nest = plan.nests[member.nest];
            if (member.nest == region.last.nest &&
                std::ranges::any_of(std::span(nest.stages).subspan(region.last.stage + 1),
                                    [&](const Stage& later) { return later.reads(stage.store.buffer); }))
                throw Obstacle{
                    fmt::format("`{}` is read after the loop. Inline it, or leave it out", stage.name)};
            if (!member.is_wanted_later && buffer.writers == 1 && stage.results() == buffer.elements)
                periods_[stage.store.buffer] = stage.store.strides[*member.axis] * stream.extent;
        }
    }

    void shrink_buffers() {
        for (const auto& [id, period] : periods_) {
            plan_.buffers[id].elements = plan_.buffers[id].elements / stream_.extent * Size(stream_.piece);
            plan_.buffers[id].value.reset();
        }
    }

    Stage narrowed(Stage stage, std::size_t axis) const {
        stage.is_streamed = true;
        if (axis >= stage.extents.size()) return stage;
        stage.extents[axis] = Size(stream_.length);
        stage.change_accesses([&](Access& access) {
            const auto period = periods_.find(access.buffer);
            if (period == periods_.end()) {
                access.offset += Size(stream_.start) * access.strides[axis];
                return;
            }
            const auto close_up = [&](Size& distance) {
                distance =
                    distance / period->second * (period->second / stream_.extent) * Size(stream_.piece) +
                    distance % period->second;
            };
            close_up(access.offset);
            std::ranges::for_each(access.strides, close_up);
        });
        return stage;
    }

private:
    Plan& plan_;
    const Stream& stream_;
    std::map<BufferId, Size> periods_;  ///< of each buffer that shrinks: how far apart its runs of terms lie
};

void append(std::vector<Stage>& stages, std::span<const Stage> more) {
    stages.insert(stages.end(), more.begin(), more.end());
}

/// The nests that take the place of the region's: a chain, if there is a backend that `chains` them.
std::vector<Nest> streamed(Plan& plan, const Region& region, std::int64_t piece, const Traits* chains) {
    const bool is_chain = chains != nullptr;
    auto stream = stream_over(region, piece);
    auto rewritten = with_accumulators(plan, region, stream);
    Narrower narrower(plan, region, stream);
    narrower.shrink_buffers();
    const auto& first = plan.nests[region.first.nest];
    const auto own = first.rows.size() - (is_chain ? 1 : 0);
    if (is_chain) {
        stream.is_chain = true;
        stream.spans_nests = false;
        stream.limits = limits_of(plan, region, own, chains->reads_pages);
    } else {
        stream.unmasked = unmasked_terms(plan, region);
    }
    std::vector<Nest> before{{first.rows}};
    std::vector<Nest> within;
    std::vector<Nest> after;
    append(before.front().stages, std::span(first.stages).first(region.first.stage));
    for (auto position = region.first.nest; position <= region.last.nest; ++position) {
        const auto& rows = plan.nests[position].rows;
        const auto walker = std::ranges::find_if(
            region.members, [&](const Member& each) { return each.nest == position && each.axis; });
        const auto axis = walker == region.members.end() ? rows.size() : *walker->axis;
        auto& [starts, loop, carries, results] = rewritten[position];
        for (auto stage : is_chain&& axis == own ? loop : std::vector<Stage>{}) {
            if (stage.extents.size() != own + 1) continue;
            const auto masked = std::exchange(stage.value, within_limits(stage, axis, stream.limits));
            if (linearise(masked) != linearise(stage.value))
                stream.values_in_limits.emplace(stage.name, narrower.narrowed(stage, axis).value);
        }
        append(loop, carries);
        before.push_back({rows, starts});
        within.push_back(
            {rows, mapped(loop, [&](const Stage& each) { return narrower.narrowed(each, axis); }), stream});
        if (axis < rows.size()) within.back().rows[axis] = Size(stream.length);
        after.push_back({rows, results});
    }
    append(after.back().stages,
           std::span(plan.nests[region.last.nest].stages).subspan(region.last.stage + 1));

    auto nests = std::move(before);
    for (auto* more : {&within, &after}) std::ranges::move(*more, std::back_inserter(nests));
    std::erase_if(nests, [](const Nest& nest) { return nest.stages.empty(); });
    if (stream.spans_nests) return nests;
    Nest whole{pick(first.rows, axis_range(0, own)), {}, stream};
    for (const auto& nest : nests) append(whole.stages, nest.stages);
    return {whole};
}

class Streamer {
public:
    Streamer(Plan& plan, Requests& requests, const Traits& traits, const Hardware& hardware)
        : plan_(plan),
          requests_(requests),
          traits_(traits),
          hardware_(hardware),
          cores_(hardware.cores),
          widest_chain_(traits.widest_chain == nullptr ? 0 : traits.widest_chain(hardware)),
          readers_(plan.buffers.size()) {
        count_readers(plan.nests, 1);
    }

    void run() {
        for (; next_.nest < plan_.nests.size(); next_ = {next_.nest + 1, 0}) {
            while (next_.stage < plan_.nests[next_.nest].stages.size()) {
                const Place place{next_.nest, next_.stage++};
                const auto asked =
                    requests_.on("stream", plan_.nests[place.nest].stages[place.stage].name).each();
                const auto named = std::ranges::find_if(asked, &Asked::is_named);
                if (named != asked.end())
                    stream_named(named->last(), place);
                else if (!asked.empty())
                    stream_if_it_pays(asked.back(), place);
            }
        }
    }

private:
    void count_readers(std::span<const Nest> nests, int change) {
        for (const auto& nest : nests) {
            for (const auto& stage : nest.stages) {
                for (const auto id : stage.buffers_read()) readers_[id] += change;
            }
        }
    }

    void stream_named(const Step& step, Place first) {
        if (!tried_.insert(&step).second) return;
        auto last = first;
        std::vector<Asked> asked;
        for (auto nest = first.nest; nest < plan_.nests.size() && asked.size() < step.targets.size();
             ++nest) {
            for (std::size_t stage = 0; stage < plan_.nests[nest].stages.size(); ++stage) {
                const auto& name = plan_.nests[nest].stages[stage].name;
                if (std::ranges::count(step.targets, name) == 0) continue;
                last = {nest, stage};
                asked.push_back(requests_.on("stream", name));
            }
        }
        // A stage that does not exist is the fault to tell of.
        const auto obstacle = asked.size() < step.targets.size() ? "" : attempt(step, first, last, true);
        for (const auto& each : asked) obstacle.empty() ? each.grant() : each.decline(obstacle);
    }

    /// From a reduction to the product that follows its nest, or else to a later reduction in that nest.
    void stream_if_it_pays(const Asked& asked, Place first) {
        const auto& nest = plan_.nests[first.nest];
        if (nest.stream || !nest.stages[first.stage].reduces() || as_contraction(nest.stages[first.stage]))
            return;
        std::vector<Place> ends;
        std::string reason;
        if (const auto product = product_after(plan_, first.nest)) {
            const bool chains = widest_chain_ > 0 && product_before(plan_, first.nest);
            if (chains && traits_.chain_cycles == nullptr && !asked.is_singled_out() &&
                element_count(nest.rows) < cores_ * kChainUnit)
                reason = fmt::format(
                    "one launch for both products pays from {} rows. Name its stages to have it anyway",
                    cores_ * kChainUnit);
            else if (chains || (traits_.works_from_cache && product == first.nest + 1))
                ends.push_back({*product, 0});
        }
        for (auto stage = nest.stages.size() - 1; stage > first.stage; --stage) {
            if (nest.stages[stage].reduces()) ends.push_back({first.nest, stage});
        }
        for (const auto last : ends) {
            const auto obstacle = attempt(asked.last(), first, last, false);
            if (obstacle.empty()) return asked.grant();
            if (reason.empty()) reason = obstacle;
        }
        if (!reason.empty()) asked.decline(reason);
    }

    std::vector<std::int64_t> proposed_pieces(const Region& region) const {
        auto pieces = region.spans_nests() ? std::vector<std::int64_t>{256, 128, 512} : traits_.piece_lengths;
        for (auto& piece : pieces) {
            while (divide_up(region.extent.upper_bound(), piece) > kMostPieces) piece *= 2;
        }
        return pieces;
    }

    /// Returns what stands in the way, if anything does.
    std::string attempt(const Step& step, Place first, Place last, bool is_named) {
        const auto buffers = plan_.buffers.size();
        try {
            const bool must_chain = first.nest != last.nest && !traits_.works_from_cache;
            if (must_chain && widest_chain_ == 0)
                return "on this target, its stages must be fused into one nest";
            must_chain ? chain(step, first, last)
                       : stream(step, region_of(plan_, first, last, readers_), first, is_named);
            // No later region may take in what is made here.
            readers_.resize(plan_.buffers.size(), std::numeric_limits<int>::max() / 2);
            return "";
        } catch (const Obstacle& obstacle) {
            plan_.buffers.resize(buffers);
            return obstacle.reason;
        }
    }

    static std::int64_t piece_asked(const Step& step, const std::vector<std::int64_t>& proposed,
                                    const Region& region) {
        const auto piece =
            step.number(0).value_or(proposed[std::min(step.rank(0).value_or(0), proposed.size() - 1)]);
        if (divide_up(region.extent.upper_bound(), piece) > kMostPieces)
            throw Obstacle{fmt::format("sums would drift over more than {} pieces", kMostPieces)};
        return piece;
    }

    static Step spelled_out(const Region& region, const Stage* opening, std::int64_t length,
                            std::vector<std::int64_t> others) {
        Step taken{"stream", {}, {std::to_string(length)}};
        for (const auto& member : region.members) {
            if (member.accumulates() || member.stage == opening || &member == &region.members.back())
                taken.targets.push_back(member.stage->name);
        }
        std::erase_if(
            others, [&](std::int64_t each) { return each == length || each >= region.extent.upper_bound(); });
        taken.proposals = mapped(others, [](std::int64_t each) { return std::to_string(each); });
        return taken;
    }

    void stream(const Step& step, const Region& region, Place first, bool is_named) {
        const auto proposed = proposed_pieces(region);
        const auto piece = piece_asked(step, proposed, region);
        const auto terms = region.extent.upper_bound();
        if (terms <= piece && (!is_named || terms < 2 || step.number(0)))
            throw Obstacle{fmt::format("its {} terms are one piece already", terms)};
        if (!is_named && !step.number(0) && !region.spans_nests() && terms <= traits_.elements_on_core)
            throw Obstacle{"a core can read its row again from its own memory"};
        const auto length = terms <= piece ? divide_up(terms, 2) : piece;

        // The first reduction that a step names sets its terms, so an earlier one over others is not named.
        const auto* opening = region.members.front().stage;
        if (opening->reduces() && !as_contraction(*opening))
            opening = &plan_.nests[first.nest].stages[first.stage];
        auto taken = spelled_out(region, opening, length, proposed);
        replace(region.first.nest, region.last.nest + 1, streamed(plan_, region, length, nullptr));
        requests_.record(std::move(taken));
    }

    /// By the backend's estimate, if it can run such a chain.
    std::optional<double> cycles_of_chain(const Region& region, std::int64_t piece) const {
        auto trial = plan_;
        const auto whole = streamed(trial, region, piece, &traits_).front();
        require_chain(trial, whole, widest_chain_);
        const auto place = trial.nests.begin() + static_cast<std::ptrdiff_t>(region.first.nest);
        *place = whole;
        trial.nests.erase(place + 1, trial.nests.begin() + static_cast<std::ptrdiff_t>(region.last.nest + 1));
        return traits_.chain_cycles(trial, region.first.nest, hardware_);
    }

    std::vector<std::int64_t> fastest_pieces(const Region& region) const {
        const auto terms = round_up(region.extent.upper_bound(), kChainUnit);
        std::multimap<double, std::int64_t> by_cycles;
        for (auto piece = widest_chain_; piece >= widest_chain_ / 8; piece /= 2) {
            if (piece / 2 >= terms && piece > widest_chain_ / 8) continue;
            const auto length = std::min(piece, terms);
            if (const auto cycles = cycles_of_chain(region, length)) by_cycles.emplace(*cycles, length);
        }
        if (by_cycles.empty())
            throw Obstacle{"the stages between its products have no form that fits a core"};
        return mapped(by_cycles, [](const auto& each) { return each.second; });
    }

    std::vector<std::int64_t> proposed_for_chain(const Region& region) const {
        if (traits_.chain_cycles != nullptr) return fastest_pieces(region);
        const auto is_half = [](const Buffer& buffer) { return has_sixteen_bit_floats(buffer.dtype); };
        std::vector pieces{widest_chain_ / 2, widest_chain_, widest_chain_ / 4};
        if (std::ranges::any_of(plan_.buffers, is_half) && region.extent > pieces[0])
            std::swap(pieces[0], pieces[1]);
        return pieces;
    }

    void chain(const Step& step, Place first, Place last) {
        const auto start = as_contraction(plan_.nests[first.nest].stages.front())
                               ? first.nest
                               : product_before(plan_, first.nest);
        if (!start)
            throw Obstacle{
                "on this target, its stages must be fused into one nest, or lie between two products"};
        const auto later_nests = plan_.nests.size() - last.nest - 1;
        const auto end = [&] { return plan_.nests.size() - later_nests; };
        std::vector<Nest> nests;
        for (auto position = *start; position < end(); ++position) nests.push_back(plan_.nests[position]);
        const auto head = *start + clear_the_way(plan_, nests);
        auto before = replace(*start, end(), std::move(nests));
        try {
            const auto region_now = [&] {
                return region_of(plan_, {head, 0}, {end() - 1, last.stage}, readers_, head);
            };
            exchange(head, end(), with_common_rows(plan_, region_now()));
            const auto region = region_now();
            const auto proposed = proposed_for_chain(region);
            const auto piece = piece_asked(step, proposed, region);
            if (piece % kChainUnit != 0 || piece > widest_chain_)
                throw Obstacle{fmt::format("between two products, a piece is a multiple of {}, up to {}",
                                           kChainUnit, widest_chain_)};
            if (traits_.chain_cycles != nullptr && std::ranges::count(proposed, piece) == 0 &&
                !cycles_of_chain(region, piece))
                throw Obstacle{fmt::format("pieces of {} terms do not fit a core", piece)};
            auto taken = spelled_out(region, region.members.front().stage, piece, proposed);
            auto whole = streamed(plan_, region, piece, &traits_);
            require_chain(plan_, whole.front(), widest_chain_);
            replace(head, end(), std::move(whole));
            requests_.record(std::move(taken));
            next_ = {*start, 0};
        } catch (const Obstacle&) {
            exchange(*start, end(), std::move(before));
            throw;
        }
    }

    /// Returns the nests that were there.
    std::vector<Nest> replace(std::size_t first, std::size_t end, std::vector<Nest> nests) {
        const auto old = std::span(plan_.nests).subspan(first, end - first);
        std::vector<Nest> before(std::make_move_iterator(old.begin()), std::make_move_iterator(old.end()));
        const auto place = plan_.nests.begin() + static_cast<std::ptrdiff_t>(first);
        plan_.nests.insert(plan_.nests.erase(place, place + std::ssize(old)),
                           std::make_move_iterator(nests.begin()), std::make_move_iterator(nests.end()));
        return before;
    }

    /// The same, for nests that a region may still take in.
    std::vector<Nest> exchange(std::size_t first, std::size_t end, std::vector<Nest> nests) {
        count_readers(nests, 1);
        auto before = replace(first, end, std::move(nests));
        count_readers(before, -1);
        return before;
    }

    Plan& plan_;
    Requests& requests_;
    const Traits& traits_;
    const Hardware& hardware_;
    int cores_;
    std::int64_t widest_chain_;
    Place next_;
    std::vector<int> readers_;
    std::set<const Step*> tried_;
};

}  // namespace
}  // namespace streaming

void stream_reductions(Plan& plan, Requests& requests, const Traits& traits, const Hardware& hardware) {
    if (requests.has("stream")) streaming::Streamer(plan, requests, traits, hardware).run();
}

}  // namespace evokernel::compiler
