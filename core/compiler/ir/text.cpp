#include "core/compiler/ir/text.h"

#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel::compiler {
namespace {

std::string_view pattern_of(Op op) {
    constexpr std::array<std::string_view, 34> kPatterns{"",
                                                         "",
                                                         "({} + {})",
                                                         "({} - {})",
                                                         "({} * {})",
                                                         "({} / {})",
                                                         "max({}, {})",
                                                         "min({}, {})",
                                                         "({} < {} ? {} : {})",
                                                         "({} <= {} ? {} : {})",
                                                         "({} == {} ? {} : {})",
                                                         "({})",
                                                         "({} & {})",
                                                         "({} | {})",
                                                         "({} ^ {})",
                                                         "({} << {})",
                                                         "({} >> {})",
                                                         "abs({})",
                                                         "floor({})",
                                                         "trunc({})",
                                                         "round({})",
                                                         "float16({})",
                                                         "bfloat16({})",
                                                         "sqrt({})",
                                                         "exp({})",
                                                         "log({})",
                                                         "tanh({})",
                                                         "erf({})",
                                                         "sin({})",
                                                         "cos({})",
                                                         "({} % {})",
                                                         "pow({}, {})",
                                                         "expm1({})",
                                                         "log1p({})"};
    return kPatterns.at(static_cast<std::size_t>(op));
}

std::string access_text(const Frame& frame, const Access& access, std::size_t rows) {
    auto place = address_in(rows, access).text();
    for (const auto& lookup : access.lookups)
        place += fmt::format(" + {} * {}", access_text(frame, lookup.index, rows), lookup.pitch);
    const auto& buffer = frame.buffers[access.buffer];
    auto text = fmt::format("{}[{}]", buffer.name, place);
    if (buffer.dtype != DType::Float32) text += fmt::format(":{}", name_of(buffer.dtype));
    if (access.type != DType::Float32 && buffer.dtype != access.type)
        text = fmt::format("{}({})", name_of(access.type), text);
    if (access.bounds.empty()) return text;
    const auto conditions = mapped(access.bounds, [&](const Bound& bound) {
        return fmt::format("0 <= {} < {}", address_in(rows, bound.position).text(), bound.extent);
    });
    return fmt::format("({} if {} else {})", text, join(conditions, " and "),
                       static_cast<double>(access.fill));
}

std::string constant_text(Number value, DType type) {
    if (!is_floating(type)) return fmt::format("{}:{}", static_cast<std::int64_t>(value), name_of(type));
    return type == DType::Float32 ? fmt::format("{}", static_cast<float>(value))
                                  : fmt::format("{}:{}", static_cast<double>(value), name_of(type));
}

std::string heading_of(const Stage& stage, std::size_t rows) {
    constexpr std::array kReductions{"sum", "product", "max", "min"};
    const auto ranges = [&](std::size_t first, std::size_t end) {
        return join(mapped(axis_range(first, end),
                           [&](std::size_t axis) {
                               return fmt::format("{} < {}", index_name(rows, axis), stage.extents[axis]);
                           }),
                    ", ");
    };
    std::vector<std::string> clauses;
    if (stage.kept > 0) clauses.push_back("for " + ranges(0, stage.kept));
    if (stage.kept < stage.extents.size())
        clauses.push_back(fmt::format("{}{} {}", stage.kind == StageKind::Scan ? "running " : "",
                                      stage.kind == StageKind::Scatter
                                          ? "in turn"
                                          : kReductions.at(static_cast<std::size_t>(stage.reduction)),
                                      ranges(stage.kept, stage.extents.size())));
    return clauses.empty() ? "once" : join(clauses, ", ");
}

}  // namespace

std::string without_parentheses(const std::string& text) {
    return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

std::string index_name(std::size_t rows, std::size_t axis) {
    return axis < rows ? fmt::format("i{}", axis) : fmt::format("j{}", axis - rows);
}

Size address_in(std::size_t rows, const Access& access) {
    auto sum = access.offset;
    for (std::size_t axis = 0; axis < access.strides.size(); ++axis) {
        if (access.strides[axis] != 0) sum += Size(Symbol{index_name(rows, axis)}) * access.strides[axis];
    }
    return sum;
}

std::string text_of(const Frame& frame, const Stage& stage, std::size_t rows, const std::string& indent) {
    const auto names = [&](const std::vector<BufferId>& ids) {
        return join(mapped(ids, [&](BufferId id) { return frame.buffers[id].name; }), ", ");
    };
    if (stage.kind == StageKind::Body)
        return fmt::format("{}: a body, which makes {} of {}\n", stage.name, names(stage.buffers_written()),
                           names(stage.buffers_read()));
    const auto operators =
        mapped(stage.operators, [&](std::size_t each) { return frame.operators[each].name; });
    auto text =
        fmt::format("{}: {}{}  # {}\n", stage.name, heading_of(stage, rows),
                    frame.buffers[stage.store.buffer].storage == Storage::Prepared ? ", prepared" : "",
                    join(operators, ", "));
    const auto program = linearise(stage.value);
    std::vector<int> uses(program.size());
    for (const auto& instruction : program) {
        for (const auto operand : instruction.operands) ++uses[operand];
    }
    std::vector<std::string> terms;
    int shared = 0;
    for (const auto& [op, operands, constant, access, type] : program) {
        auto x = mapped(operands, [&](std::size_t at) { return terms[at]; });
        x.resize(4);
        if (!pattern_of(op).starts_with('(') || op == Op::Convert)
            std::ranges::transform(x, x.begin(), without_parentheses);
        auto term = op == Op::Constant ? constant_text(constant, type)
                    : op == Op::Load   ? access_text(frame, access, rows)
                                       : fmt::format(fmt::runtime(pattern_of(op)), x[0], x[1], x[2], x[3]);
        if (op == Op::Convert) term.insert(0, name_of(type));
        if (op != Op::Constant && uses[terms.size()] > 1) {
            text += fmt::format("{}v{} = {}\n", indent, shared, without_parentheses(term));
            term = fmt::format("v{}", shared++);
        }
        terms.push_back(std::move(term));
    }
    return text + fmt::format("{}{} = {}\n", indent, access_text(frame, stage.store, rows),
                              without_parentheses(terms.back()));
}

std::string text_of(const Program& program) {
    std::string text;
    for (const auto& stage : program.stages) text += text_of(program, stage, stage.kept, "    ");
    return text;
}

std::string text_of(const Plan& plan, const Nest& nest) {
    auto text = fmt::format("nest {}", nest.name());
    for (const auto& slice : nest.slices()) text += fmt::format(", {} < {}", slice.name, slice.most + 1);
    if (nest.stream)
        text += fmt::format(", {} < {} by {}", nest.stream->start.name, nest.stream->extent,
                            nest.stream->piece.most);
    text += '\n';
    for (const auto& stage : nest.stages) {
        const std::string indent(nest.has_inner_stream() && stage.is_streamed ? 8 : 4, ' ');
        text.append(indent).append(text_of(plan, stage, nest.rows.size(), indent + "    "));
    }
    return text;
}

}  // namespace evokernel::compiler
