#include "core/backend/cuda/dialect/operand_writer.h"

#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel::compiler::cuda {
namespace {

std::string tile_type(std::string_view name) {
    return fmt::format("Engine::{}{}", static_cast<char>(name.front() - 'a' + 'A'), name.substr(1));
}

}  // namespace

void OperandWriter::declare(std::string_view name, const Operand& operand) {
    auto& body = kernel_.code;
    body.line("// Threads load the {} operand along its {}.", name, operand.along_depth ? "depth" : "lines");
    body.open("auto {} = operand<{}, kThreads, {}, {}>({}, {}, [&](Index line, Index term)", name,
              tile_type(name), operand.along_depth, job_.tiling.is_vectorised ? operand.width : 1,
              operand.line_count().text(), operand.term_count().text());
    elements_.unflatten("line", operand.lines, operand.extents);
    elements_.unflatten("term", operand.depth, operand.extents);
    if (operand.kind == Operand::Kind::Computed) {
        body.line("return float({});", elements_.value_of(operand.value));
    } else {
        std::vector arguments{"&" + elements_.place(operand.access)};
        if (operand.kind == Operand::Kind::Padded)
            arguments.push_back(within_bounds(job_.nest, operand.access));
        body.call("return source", arguments, ";");
    }
    body.close(");");
}

std::string OperandWriter::matrix(std::string_view name, const Operand& operand) {
    const auto& access = operand.access;
    const auto planes = planes_of(operand, job_.tiling.product->batch);
    kernel_.arguments.insert(access.buffer);
    std::vector arguments{
        job_.plan.buffers[access.buffer].name + (access.offset == 0 ? "" : " + " + access.offset.text()),
        operand.line_count().text(), operand.term_count().text(),
        access.strides[(operand.along_depth ? operand.lines : operand.depth).back()].text()};
    for (const auto axis : planes)
        arguments.push_back(
            fmt::format("{{{}, {}}}", operand.extents[axis].text(), access.strides[axis].text()));
    kernel_.maps.emplace_back(fmt::format("{}_map", name),
                              fmt::format("{}::map({})", tile_type(name), join(arguments, ", ")));
    const auto indices = mapped(planes, [&](std::size_t axis) {
        return job_.nest.rows[axis] == 1 ? "0" : fmt::format("int({})", index_name(job_.nest, axis));
    });
    return fmt::format("Matrix{{{}_map, {{{}}}}}", name, join(indices, ", "));
}

}  // namespace evokernel::compiler::cuda
