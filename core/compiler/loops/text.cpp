#include "core/base/text.h"

#include "core/base/mapped.h"
#include "core/compiler/loops/loops.h"

namespace evokernel::compiler {
namespace {

std::string heading_of(const Loop& loop) {
    return fmt::format("for {} < {}{}", loop.index, loop.extent,
                       loop.is_over_tiles() ? fmt::format(" by {}", loop.step) : "");
}

void add_lines(std::string& text, const Nest& nest, const Tiling& tiling, const std::vector<Statement>& body,
               std::size_t depth) {
    using Kind = Statement::Kind;
    for (const auto& statement : body) {
        const auto names = join(mapped(statement.stages, &Stage::name), ", ");
        std::string line;
        switch (statement.kind) {
            case Kind::Loop: line = heading_of(statement.loop); break;
            case Kind::Pieces:
                line = fmt::format("for {} < {} by {}{}", nest.stream->start.name, nest.stream->extent,
                                   nest.stream->piece.most, tiling.skips ? ", until all is masked" : "");
                break;
            case Kind::Start:
                line = "start " + names + (statement.how.compensates ? ", compensated" : "");
                break;
            case Kind::Work:
                line = (tiling.form == Tiling::Form::Elements ? "element of " : "tile of ") + names;
                break;
            case Kind::Finish: line = "finish " + names; break;
            case Kind::Carry: line = "carry " + names; break;
            case Kind::Multiply: line = "block of " + names; break;
        }
        const bool is_bracket = statement.kind == Kind::Start || statement.kind == Kind::Finish;
        if (!is_bracket || !statement.stage().is_map()) text += fmt::format("{:{}}{}\n", "", 4 * depth, line);
        add_lines(text, nest, tiling, statement.body, depth + 1);
    }
}

}  // namespace

std::string text_of(const Nest& nest, const Tiling& tiling, const Loops& loops) {
    auto text = fmt::format("nest {}\n", nest.name());
    std::size_t depth = 1;
    for (const auto& loop : loops.shared) {
        const bool is_bound = tiling.bind != Wish::No && nest.slices().empty();
        text += fmt::format("{:{}}{}{}\n", "", 4 * depth++, heading_of(loop), is_bound ? ", shared" : "");
    }
    add_lines(text, nest, tiling, loops.body, depth);
    return text;
}

}  // namespace evokernel::compiler
