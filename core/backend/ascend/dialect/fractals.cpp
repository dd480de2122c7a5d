// A product at the cube's own level, with the stages after it on the vector cores.

#include "core/backend/ascend/dialect/cube_costs.h"
#include "core/backend/ascend/dialect/pass_writer.h"
#include "core/backend/ascend/dialect/tilings.h"

namespace evokernel::compiler::ascend {
namespace {

constexpr std::size_t kBlocksProposed = 6;
constexpr std::int64_t kLongestSide = 512;
constexpr std::int64_t kUsualTile = 8192;

/// The stages after the product, on some lines of a block's sums.
class Epilogue {
public:
    Epilogue(const Site& site, const FractalProduct& product, Helpers& helpers, AscendKernel& kernel)
        : nest_(from_slots(site.nest, product)),
          layout_{site.plan, nest_, Layout::Walk::Across, product.left.side, product.right.side},
          writer_(layout_, 2, helpers, kernel),
          usable_bytes_(site.hardware.local_bytes - kSpareBytes) {
        writer_.write(pass_of({Statement::Kind::Work, nest_.stages, {true}}));
    }

    PassWriter& writer() { return writer_; }
    std::span<const Stage> stages() const { return nest_.stages; }

    /// Of a tile, for such a block; no lines if none fits.
    TileSize size_for(const CubeBlock& block) const {
        const auto unit = writer_.copies().turns() ? 16 : 1;
        TileSize size{0, round_up(block.columns, 32)};
        // Two tiles, so that a copy has work to hide behind.
        size.lines = round_up(std::min(divide_up(block.rows, 4), kUsualTile / size.pitch), unit);
        const auto room = writer_.room();
        while (size.lines > 0 && room.at(size) > usable_bytes_) size.lines = size.lines / 2 / unit * unit;
        return size;
    }

private:
    static Nest from_slots(const Nest& nest, const FractalProduct& product) {
        Nest rest{nest.rows, {nest.stages.begin() + 1, nest.stages.end()}};
        move_to_slots(rest.stages, nest.stages.front().store.buffer, product.left.side, product.right.side,
                      variable("kColumns"), variable("sums_offset"));
        return rest;
    }

    Nest nest_;
    Layout layout_;
    PassWriter writer_;
    std::int64_t usable_bytes_;
};

class ProductWriter {
public:
    ProductWriter(const NestJob& job, Helpers& helpers) : job_(job), helpers_(helpers) {}

    AscendKernel write() && {
        helpers_.need("ascend/product.h");
        helpers_.need("ascend/block_order.h");
        kernel_.summary = "On the cube, in blocks of kRows x kColumns.";
        kernel_.sizes.line("using Shape = Block<kRows, kColumns, {}>;", block_.slab);
        kernel_.sizes.line("constexpr int64_t kBand = {};  // rows of blocks", band());
        code_.line("TPipe pipe;");
        code_.line("const int64_t down = ({} + kRows - 1) / kRows, across = ({} + kColumns - 1) / kColumns;",
                   rows_, columns_);
        code_.line(
            "const int64_t items = {};",
            (element_count(pick(nest_.rows, product_.batch)) * variable("down") * variable("across")).text());
        if (nest_.stages.size() == 1) {
            write_cube(false);
            return std::move(kernel_);
        }
        helpers_.need("ascend/mixed.h");
        kernel_.summary += " Two vector cores take each block on from there.";
        code_.line("constexpr uint16_t kIsFilled = 0, kIsEmptied = 1;");
        code_.open("if ASCEND_IS_AIC");
        write_cube(true);
        code_.close();
        code_.open("if ASCEND_IS_AIV");
        write_vectors();
        code_.close();
        return std::move(kernel_);
    }

private:
    /// As many as take a third of L2.
    std::int64_t band() const {
        const auto bytes = block_.rows * first_.terms().largest() * element_bytes(product_.type);
        return std::max<std::int64_t>(
            job_.hardware.shared_cache_bytes / 3 / std::max<std::int64_t>(bytes, 1) / 4 * 4, 4);
    }

    void open_blocks(bool is_mixed) {
        code_.open("for (int64_t item = {}; item < items; item += {})",
                   is_mixed ? "mixed_block()" : "GetBlockIdx()", sharers_of(job_));
        code_.line("const BlockPlace place = place_of_block<kBand>(item, down, across);");
        name_indices(nest_, product_.batch, "place.batch", code_);
        code_.line("const int64_t top = place.row * kRows, {} = place.column * kColumns;", column_);
        code_.line("const Shape block({} - top, {} - {});", rows_, columns_, column_);
        if (is_mixed)
            code_.line("const int64_t slot = (2 * mixed_block() + item / {} % 2) * kRows * kColumns;",
                       sharers_of(job_));
    }

    void write_cube(bool is_mixed) {
        code_.line("Cube<{}{}> cube(pipe);", ascend_type(product_.type),
                   product_.type == DType::Int8 ? ", int32_t" : "");
        open_blocks(is_mixed);
        code_.line("const int64_t {} = top;", row_);
        std::vector<std::string> arguments{"block", product_.left.text(plan_, nest_, kernel_, helpers_),
                                           product_.right.text(plan_, nest_, kernel_, helpers_),
                                           first_.extents.back().text()};
        if (!product_.taps.empty()) {
            const auto taps = element_count(pick(first_.extents, product_.taps));
            code_.open_loop("turn", taps.text());
            code_.line(
                "const int64_t tap = (item + turn) % {};  // so that cores do not queue for one weight",
                taps.fixed());
            name_indices(nest_, product_.taps, "tap", code_);
            arguments.emplace_back("turn == 0");
            arguments.push_back("turn == " + (taps - 1).text());
        }
        code_.call("cube.add", arguments, ";");
        if (!product_.taps.empty()) code_.close();
        const auto& sums = kernel_.tensor(plan_, first_.store.buffer);
        if (is_mixed) {
            code_.line("if (item >= 2 * {}) CrossCoreWaitFlag(kIsEmptied);", sharers_of(job_));
            code_.line("cube.store(block, {}[slot], kColumns);", sums);
            code_.line("tell_vector_cores(kIsFilled);");
        } else {
            code_.line("cube.store(block, {}[{}], {});", sums, address(nest_, first_.store),
                       first_.store.strides[product_.left.side].text());
        }
        code_.close();
        code_.line("cube.finish();");
    }

    void write_vectors() {
        Epilogue epilogue(job_, product_, helpers_, kernel_);
        const auto size = epilogue.size_for(block_);
        kernel_.sizes.line("constexpr int32_t kLines = {}, kWidth = (kColumns + 31) / 32 * 32, kBuffers = 2;",
                           size.lines);
        PassWriter::declare_capacities(kernel_.sizes);
        epilogue.writer().declare_tensors(code_, "true");
        open_blocks(true);
        code_.line("const int64_t sums_offset = slot - top * kColumns - {};", column_);
        code_.line("const Share share(block.rows);");
        code_.line("CrossCoreWaitFlag(kIsFilled);");
        code_.open_loop("done", "share.rows", "kLines", "int32_t");
        code_.line("const int64_t {} = top + share.first + done;", row_);
        code_.line("const int32_t lines = least(kLines, share.rows - done), width = block.columns;");
        code_.line("const Span span{{lines, width, kWidth}};");
        code_.line("const int32_t count = span.count();");
        code_.append(epilogue.writer().code());
        code_.close();
        code_.line("if (item + 2 * {} < items) tell_cube(kIsEmptied);", sharers_of(job_));
        code_.close();
    }

    const NestJob& job_;
    Helpers& helpers_;
    const Plan& plan_ = job_.plan;
    const Nest& nest_ = job_.nest;
    const Stage& first_ = nest_.stages.front();
    FractalProduct product_ = as_fractal_product(plan_, nest_).value();
    CubeBlock block_{job_.tiling.rows.block, job_.tiling.columns.block, job_.tiling.depth.block};
    Size rows_ = nest_.rows[product_.left.side];
    Size columns_ = nest_.rows[product_.right.side];
    std::string row_ = index_name(nest_, product_.left.side);
    std::string column_ = index_name(nest_, product_.right.side);
    AscendKernel kernel_;
    Code& code_ = kernel_.code;
};

std::vector<std::int64_t> sides_for(std::int64_t extent, std::int64_t asked) {
    if (asked != 0) return {asked};
    std::vector<std::int64_t> sides;
    for (std::int64_t side = 16; side < std::min(extent + 64, kLongestSide + 1); side += side < 128 ? 16 : 32)
        sides.push_back(side);
    return sides;
}

std::vector<CubeBlock> blocks_for(std::int64_t rows, std::int64_t columns, DType type, const Tiling& asked) {
    std::vector<CubeBlock> blocks;
    for (const auto down : sides_for(rows, asked.rows.block)) {
        for (const auto across : sides_for(columns, asked.columns.block)) {
            const auto block = CubeBlock::of(down, across, type, asked.depth.block);
            if (!block) continue;
            blocks.push_back(*block);
            // The cube can start sooner on a shorter slab, and a narrow block loses less on a longer one.
            for (const auto slab : {block->slab / 2, block->slab * 2}) {
                if (asked.depth.block == 0) blocks.push_back(CubeBlock::of(down, across, type, slab).value());
            }
        }
    }
    return blocks;
}

/// The blocks that can be had, by their cycles.
std::multimap<double, CubeBlock> fastest_blocks(const Site& site, const FractalProduct& product,
                                                const Tiling& asked, std::int64_t cores) {
    const auto& first = site.nest.stages.front();
    const auto rows = site.nest.rows[product.left.side].largest();
    const auto columns = site.nest.rows[product.right.side].largest();
    const auto batches = element_count(pick(site.nest.rows, product.batch)).largest();
    const auto taps = element_count(pick(first.extents, product.taps)).largest();
    const CubeCosts costs(site.hardware, product.type);
    Helpers none(false);
    AscendKernel unused;
    std::optional<Epilogue> epilogue;
    if (site.nest.stages.size() > 1) epilogue.emplace(site, product, none, unused);

    std::multimap<double, CubeBlock> found;
    for (const auto& block : blocks_for(rows, columns, product.type, asked)) {
        const auto down = block.rows;
        const auto across = block.columns;
        auto work = costs.work(block, first.extents.back().largest(), product.left.is_along_depth(),
                               product.right.is_along_depth(),
                               element_bytes(site.plan.buffers[first.store.buffer].dtype), taps);
        if (epilogue) {
            const auto size = epilogue->size_for(block);
            if (size.lines == 0) continue;
            const auto elements = static_cast<double>(down * across);
            const auto cycles = costs.vector_cycles(epilogue->stages(), 0, elements / 2,
                                                    static_cast<double>(size.lines * size.pitch));
            work.end += costs.handing_over() + std::min(cycles, work.cycles);
            work.cycles = std::max(work.cycles, cycles);
            work.bytes += 8 * elements;
        }
        const auto items = batches * divide_up(rows, down) * divide_up(columns, across);
        const double busiest =
            work.start + static_cast<double>(divide_up(items, cores)) * work.cycles + work.end;
        found.emplace(costs.launch(busiest, static_cast<double>(items) * work.bytes, std::min(items, cores)),
                      block);
    }
    return found;
}

}  // namespace

AscendKernel fractal_kernel(const NestJob& job, Helpers& helpers) {
    return ProductWriter(job, helpers).write();
}

std::vector<Tiling> fractal_tilings(const Site& site, const Tiling& asked, bool all) {
    const auto product = as_fractal_product(site.plan, site.nest);
    if (!product) return {};
    const auto& first = site.nest.stages.front();
    const bool is_mixed = site.nest.stages.size() > 1;
    const auto cores = cores_asked(asked, site.hardware.cores / 2);
    auto blocks = fastest_blocks(site, *product, asked, cores);
    if (blocks.empty()) blocks = fastest_blocks(site, *product, {}, cores);
    std::vector<Tiling> found;
    for (const auto& [cycles, block] : blocks) {
        const auto is_alike = [&](const Tiling& other) {
            return other.rows.block == block.rows && other.columns.block == block.columns;
        };
        if (std::ranges::any_of(found, is_alike)) continue;
        auto& tiling = found.emplace_back(Tiling{
            .form = Tiling::Form::Product,
            .is_vectorised = is_mixed,
            .bind = asked.bind == Wish::No ? Wish::No : Wish::Must,
            .sharers = asked.bind == Wish::No ? 0 : cores,
            .pipelines = true,
            .uses_fractals = true,
            .shifts_taps = !product->taps.empty(),
            .rows = {block.rows},
            .columns = {block.columns},
            .depth = {block.slab},
            .product = Contraction{product->left.access,
                                   product->right.access,
                                   product->batch,
                                   {product->left.side},
                                   {product->right.side},
                                   axis_range(first.kept, first.extents.size())},
            .cycles = cycles,
            .reasons = {{"split",
                         "a block's sides are multiples of 16, with at most 32768 sums, and its slab a "
                         "multiple of 32 that fits L1"},
                        {"vectorise", "it is on the cube"}}});
        if (is_mixed) tiling.slots[first.store.buffer] = 2 * cores * block.rows * block.columns;
        if (found.size() == (all ? kBlocksProposed : 1)) break;
    }
    return found;
}

}  // namespace evokernel::compiler::ascend
