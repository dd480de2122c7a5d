// Two products on the cube, with the stream between them on the vector cores.
#include "core/backend/ascend/dialect/chain_tilings.h"
#include "core/backend/ascend/dialect/vector_half.h"

namespace evokernel::compiler::ascend {
namespace {

class ChainWriter {
public:
    ChainWriter(const NestJob& job, Helpers& helpers)
        : job_(job), helpers_(helpers), vectors_(job, job.tiling.pipelines ? 2 : 1, helpers, kernel_) {
        helpers.need("ascend/chain.h");
        helpers.need("ascend/strips.h");
        helpers.need("ascend/clear.h");
    }

    AscendKernel write() && {
        kernel_.summary =
            "A block takes kRows rows through two products, a piece at a time, on a cube and two vector "
            "cores.";
        declare_sizes();
        code_.line("TPipe pipe;");
        code_.line("ChainWalk<kRows, {}> walk({}, {}, {}, {});", stream_.piece.name,
                   element_count(pick(nest_.rows, batch_)).text(), nest_.rows[line_axis_].text(),
                   stream_.extent.text(), sharers_of(job_));
        code_.open("if ASCEND_IS_AIC");
        write_cube();
        code_.close();
        code_.open("if ASCEND_IS_AIV");
        write_vectors();
        code_.close();
        return std::move(kernel_);
    }

private:
    void declare_sizes() {
        const auto tiles = vectors_.tiles_for(job_.tiling.rows.block).value();
        const auto [front, back] = blocks_of_chain(job_, job_.tiling.rows.block);
        auto& sizes = kernel_.sizes;
        sizes.line(
            "constexpr int32_t kColumns = {}, kPitch = {};  // of the second product, and of its tiles",
            round_up(columns_.upper_bound(), 16), tiles.pitch);
        sizes.line("using FirstShape = Block<kRows, {}, {}>;", front.columns, front.slab);
        sizes.line("using SecondShape = Block<kRows, {}, {}>;", back.columns, back.slab);
        sizes.line(
            "// A vector core's rows, and how many it takes at once: of a piece's terms, and of the "
            "columns.");
        sizes.line("constexpr int32_t kShare = {}, kTermLines = {}, kColumnLines = {};", tiles.share,
                   tiles.term_lines, tiles.column_lines);
        sizes.line("constexpr int32_t kLines = {}, kWidth = {}, kBuffers = {};",
                   std::max(tiles.term_lines, tiles.column_lines), std::max(tiles.strip, tiles.pitch),
                   job_.tiling.pipelines ? 2 : 1);
        PassWriter::declare_capacities(sizes, std::to_string(std::max(tiles.term_lines * tiles.strip,
                                                                      tiles.column_lines * tiles.pitch)));
        sizes.line("static_assert(kRows <= 2 * kShare && {} <= kWidth);", stream_.piece.name);
    }

    /// Where the terms of the row in hand begin or end, by all the limits.
    std::string limit(bool is_end) {
        auto text = is_end ? stream_.extent.text() : "0";
        for (const auto& each : stream_.limits) {
            if (each.is_end != is_end) continue;
            auto place = address(nest_, each.position);
            if (each.load)
                place += fmt::format(" + int64_t({}.GetValue({}))", kernel_.tensor(plan_, each.load->buffer),
                                     address(nest_, *each.load));
            text = fmt::format("{}({}, {})", is_end ? "lesser" : "greater", text, place);
        }
        return text;
    }

    void open_walk() {
        code_.open("while (walk.advance())");
        if (!job_.tiling.skips) return;
        code_.open("if (const Piece& piece = walk.now; piece.rows > 0 && piece.is_first)");
        name_indices(nest_, batch_, "piece.batch", code_);
        code_.line("int64_t begin = {}, end = 0;", stream_.extent.text());
        code_.open("for (int64_t {0} = piece.first_row; {0} < piece.first_row + piece.rows; ++{0})", row_);
        code_.line("begin = lesser(begin, {}), end = greater(end, {});", limit(false), limit(true));
        code_.close();
        code_.line("walk.want(begin, end);");
        code_.close();
    }

    void open_piece(std::string_view which) {
        code_.open("if (const Piece& piece = walk.{}; piece.rows > 0)", which);
        name_indices(nest_, batch_, "piece.batch", code_);
        code_.line("const int64_t {} = piece.start, {} = piece.length;", stream_.start.name,
                   stream_.length.name);
    }

    void write_cube() {
        const auto own = nest_.rows.size();
        const auto matrix = [&](const Expr& value, std::size_t side) {
            return Matrix::of(value, side, own + 1).value().text(plan_, nest_, kernel_, helpers_);
        };
        const auto slot = [&](BufferId buffer, std::string_view pitch) {
            return fmt::format("{}[walk.first_line(piece) * {}]", kernel_.tensor(plan_, buffer), pitch);
        };
        const auto& piece = stream_.piece.name;
        code_.line("Cube<{}> cube(pipe);", ascend_type(plan_.buffers[chain_.back.left.buffer].dtype));
        open_walk();
        open_piece("now");
        code_.line("const int64_t {} = piece.first_row;", row_);
        code_.call("cube.multiply<FirstShape>",
                   {slot(chain_.first->store.buffer, piece), piece,
                    matrix(chain_.front.left_value(), line_axis_), matrix(chain_.front.right_value(), own),
                    "piece.rows", stream_.length.name, chain_.first->extents.back().text()},
                   ";");
        code_.line("tell_vector_cores(kFirstIsMade);");
        code_.close();
        open_piece("before");
        code_.line("CrossCoreWaitFlag(kLeftIsMade);");
        code_.call(
            "cube.multiply<SecondShape>",
            {slot(chain_.second->store.buffer, "kColumns"), "kColumns",
             fmt::format("along_depth({}, {})", slot(chain_.back.left.buffer, piece), piece),
             matrix(chain_.back.right_value(), own), "piece.rows", columns_.text(), stream_.length.name},
            ";");
        code_.line("tell_vector_cores(kSecondIsMade);");
        code_.close_blocks(2);
        code_.line("cube.finish();");
    }

    void open_tiles(std::string_view lines, const std::string& width) {
        code_.open_loop("done", "share.rows", lines, "int32_t");
        code_.line("[[maybe_unused]] constexpr int32_t kLines = {}, j0 = 0;", lines);
        code_.line("const int64_t {} = piece.first_row + share.first + done;", row_);
        code_.line("const int32_t lines = least(kLines, share.rows - done), width = {};", width);
    }

    void open_share(std::string_view which) {
        open_piece(which);
        code_.line("const Share share(piece.rows);");
        code_.line("const int64_t slot_line = walk.first_line(piece) - piece.first_row;");
    }

    void write_if(std::string_view condition, Phase phase) {
        code_.open("if ({})", condition);
        code_.append(vectors_.code(phase));
        code_.close();
    }

    void write_vectors() {
        vectors_.writer().declare_tensors(code_, "true");
        const auto& lasting = vectors_.lasting();
        code_.line(
            "// What lasts from piece to piece. A row's value that is wanted a piece later has a copy for "
            "each slot.");
        code_.line("TBuf<TPosition::VECCALC> held[{}];", lasting.size());
        for (const auto& each : lasting) {
            code_.line("const Tile {} = reserve<float>(pipe, held[{}], {}kShare + 64);", each.name,
                       &each - lasting.data(),
                       each.has_columns      ? "kPitch * "
                       : each.is_handed_back ? "3 * "
                                             : "");
            code_.line("clear({});", each.name);
        }
        open_walk();
        write_terms();
        open_share("before");
        code_.line("CrossCoreWaitFlag(kSecondIsMade);");
        open_tiles("kColumnLines", columns_.text());
        code_.line("const Span span{{lines, width, kPitch}};");
        code_.line("const int32_t count = span.count();");
        write_if("piece.is_first", Phase::StartOfColumns);
        code_.append(vectors_.code(Phase::Columns));
        write_if("piece.is_last", Phase::End);
        code_.close_blocks(3);
    }

    void write_terms() {
        open_share("now");
        code_.open("if (const int32_t lines = kShare; piece.is_first)");
        code_.line("constexpr int32_t done = 0;");
        code_.append(vectors_.code(Phase::StartOfRows));
        code_.close();
        code_.line("CrossCoreWaitFlag(kFirstIsMade);");
        open_tiles("kTermLines", stream_.length.name);
        code_.line("const Strip span(lines, width);");
        code_.line("const int32_t count = span.count();");
        code_.line("Visible<kLines> visible(span);");
        if (!stream_.limits.empty()) {
            code_.line("const int64_t top = {};", row_);
            code_.open("for (int64_t {0} = top; {0} < top + lines; ++{0})", row_);
            code_.call("visible.keep",
                       {row_ + " - top", fmt::format("{} - {}", limit(false), stream_.start.name),
                        fmt::format("{} - {}", limit(true), stream_.start.name)},
                       ";");
            code_.close();
        }
        code_.append(vectors_.code(Phase::Terms));
        code_.close();
        code_.line("tell_cube(kLeftIsMade);");
        for (const auto& each : vectors_.lasting()) {
            if (each.is_handed_back)
                code_.line("Muls({0}[(1 + piece.slot) * kShare], {0}, 1.0f, kShare);", each.name);
        }
        code_.close();
    }

    const NestJob& job_;
    Helpers& helpers_;
    const Plan& plan_ = job_.plan;
    const Nest& nest_ = job_.nest;
    const Stream& stream_ = *nest_.stream;
    Chain chain_ = as_chain(nest_).value();
    const Axes& batch_ = job_.tiling.product->batch;
    std::size_t line_axis_ = job_.tiling.product->rows.front();
    std::string row_ = index_name(nest_, line_axis_);
    Size columns_ = chain_.second->extents[nest_.rows.size()];
    AscendKernel kernel_;
    Code& code_ = kernel_.code;
    VectorHalf vectors_;
};

}  // namespace

AscendKernel chain_kernel(const NestJob& job, Helpers& helpers) { return ChainWriter(job, helpers).write(); }

}  // namespace evokernel::compiler::ascend
