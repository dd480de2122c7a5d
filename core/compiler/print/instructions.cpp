#include "core/compiler/print/instructions.h"

namespace evokernel::compiler {
namespace {

void print_each(const NestJob& job, const std::vector<Statement>& body, Instructions& instructions,
                Code& code) {
    using Kind = Statement::Kind;
    for (const auto& statement : body) {
        const auto& stage = statement.stage();
        switch (statement.kind) {
            case Kind::Start: instructions.start(statement); continue;
            case Kind::Multiply:
            case Kind::Work: instructions.work(statement); continue;
            case Kind::Finish: instructions.finish(statement); continue;
            case Kind::Carry:
                instructions.carry(*job.plan.carried_by(job.nest, stage), stage.value.access().buffer);
                continue;
            case Kind::Loop: instructions.open(statement); break;
            case Kind::Pieces:
                open_stream(code, *job.nest.stream, job.tiling.skips,
                            [&](const Access& access) { return instructions.number(access); });
                break;
        }
        print_each(job, statement.body, instructions, code);
        code.close();
    }
}

}  // namespace

void print_statements(const NestJob& job, Instructions& instructions, Code& code) {
    print_each(job, job.loops.body, instructions, code);
}

void open_stream(Code& code, const Stream& stream, bool skips,
                 const std::function<std::string(const Access&)>& number) {
    auto end = stream.extent.text();
    if (skips) {
        const auto& [offset, load] = *stream.unmasked;
        end = fmt::format("unmasked_terms({}, {}, {})", load ? number(*load) : "0.0f", offset.text(), end);
    }
    code.open_loop(stream.start.name, end, stream.piece.name);
    code.line("[[maybe_unused]] const int64_t {} = length_of_piece({}, {}, {});", stream.length.name,
              stream.start.name, stream.piece.name, stream.extent.text());
}

}  // namespace evokernel::compiler
