#include "core/compiler/ir/contraction.h"
#include "core/compiler/passes/passes.h"

namespace evokernel::compiler {
namespace {

// Fewer lines than this are not worth a copy of their own into the matrix unit.
constexpr std::int64_t kFewestLinesInPage = 16;

/// The length of its pages, if `stage` only copies whole ones that a table names.
std::optional<Size> page_of(const Plan& plan, const Stage& stage) {
    if (!stage.is_map() || stage.extents.size() != 2 || stage.value.op() != Op::Load) return std::nullopt;
    const auto& load = stage.value.access();
    const auto& page = stage.extents.back();
    const auto& buffer = plan.buffers[stage.store.buffer];
    const auto type = plan.buffers[load.buffer].dtype;
    const bool is_gather = !load.counts() && load.bounds.empty() && load.lookups.size() == 1 &&
                           load.strides == Extents{0, 1} && load.lookups.front().index.is_plain() &&
                           !load.lookups.front().index.varies_along(1);
    const bool is_copy =
        buffer.storage == Storage::Temporary && stage.results() == buffer.elements &&
        stage.store.offset == 0 && stage.store.strides == Extents{page, 1} &&
        (buffer.dtype == type || (buffer.dtype == DType::Float32 && has_sixteen_bit_floats(type)));
    return is_gather && is_copy && page.is_fixed() ? std::optional(page) : std::nullopt;
}

/// Whether each run of `load` along the axes that `unit` does not divide stays within one such unit.
bool stays_within(const Access& load, const Extents& extents, const Size& unit) {
    auto reach = load.offset % unit;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (load.strides[axis].lower_bound() < 0) return false;
        if (load.strides[axis] % unit != 0) reach += load.strides[axis] * (extents[axis] - 1);
    }
    return reach.lower_bound() >= 0 && reach.upper_bound() < unit.fixed();
}

/// Whether `stage` reads `buffer` as the one matrix of a product, with many whole lines in each page.
bool reads_by_lines(const Nest& nest, const Stage& stage, BufferId buffer, const Size& page) {
    auto product = as_contraction(stage);
    if (product && product->left.buffer == buffer && !nest.is_chain()) product = product->swapped();
    if (!product || product->computed_right || product->right.buffer != buffer ||
        product->left_value().reads(buffer) || product->depth.size() != 1)
        return false;
    const auto& load = product->right;
    const auto [step, pitch] =
        std::minmax(load.strides[product->columns.back()], load.strides[product->depth.back()]);
    return step == 1 && pitch.is_fixed() && page >= pitch * kFewestLinesInPage &&
           stays_within(load, stage.extents,
                        page % pitch == 0 && !stays_within(load, stage.extents, page) ? pitch : page);
}

/// Has the product that reads the gather at `position` take its place, or says why it cannot.
std::string hand_to_reader(Plan& plan, std::size_t position, const Stage& gather) {
    const auto page = page_of(plan, gather);
    if (!page) return "it is no gather of whole pages into a temporary";
    const auto id = gather.store.buffer;
    Stage* reader = nullptr;
    bool is_changed = false;
    for (auto& nest : std::span(plan.nests).subspan(position)) {
        for (auto& stage : nest.stages) {
            const auto old = plan.buffers[stage.store.buffer].overwrites;
            const bool changes = std::ranges::any_of(
                gather.buffers_read(), [&](BufferId read) { return stage.writes(read) || old == read; });
            if (changes && (reader == nullptr || nest.reads(id))) is_changed = true;
            if (!stage.reads(id)) continue;
            if (std::exchange(reader, &stage) != nullptr || plan.is_prepared(nest) ||
                !reads_by_lines(nest, stage, id, *page))
                return "it is not read by one product alone, in lines of which a page holds many";
        }
    }
    if (reader == nullptr || is_changed) return "what it gathers from changes before a product reads it";
    std::ranges::copy(gather.buffers_read(), std::back_inserter(reader->also_reads));
    reader->take_operators_of(gather);
    plan.buffers[id].dtype = plan.buffers[gather.value.access().buffer].dtype;
    plan.paged.emplace(id, gather);
    return "";
}

}  // namespace

void page_gathers(Plan& plan, Requests& requests, const Traits& traits) {
    if (!traits.reads_pages || !requests.has("page")) return;
    for (std::size_t position = 0; position < plan.nests.size(); ++position) {
        auto& nest = plan.nests[position];
        for (const auto& stage : std::vector(nest.stages)) {
            const auto asked = requests.on("page", stage.name);
            if (asked.empty()) continue;
            if (const auto obstacle = hand_to_reader(plan, position, stage); !obstacle.empty()) {
                asked.decline(obstacle);
                continue;
            }
            asked.grant();
            requests.record({"page", {stage.name}});
            requests.note_gone(stage.name, "is read through its table");
            std::erase_if(nest.stages, [&](const Stage& each) { return each.name == stage.name; });
        }
    }
    std::erase_if(plan.nests, [](const Nest& nest) { return nest.stages.empty(); });
}

}  // namespace evokernel::compiler
