#include "core/compiler/print/file.h"

#include "core/base/mapped.h"
#include "core/base/text.h"
#include "core/compiler/print/arena.h"
#include "core/compiler/print/part.h"

namespace evokernel::compiler {
namespace {

/// As a tensor's formulas are written.
std::vector<std::string> formulas_of(const Extents& sizes) {
    return mapped(sizes, [](const Size& size) {
        auto text = " " + replace_all(size.text(), "(", "( ");
        return replace_all(replace_all(std::move(text), " size_", ""), " ", "");
    });
}

class FilePrinter {
public:
    FilePrinter(const Scheduled& scheduled, const Setting& setting)
        : scheduled_(scheduled), setting_(setting) {
        for (BufferId id = 0; id < plan_.buffers.size(); ++id) ids_[plan_.buffers[id].name] = id;
    }

    PrintedFile print() && {
        const bool has_products =
            std::ranges::count(scheduled_.tilings, Tiling::Form::Product, &Tiling::form) > 0 ||
            std::ranges::any_of(parts_, [](const PlannedPart& part) {
                return part.body != nullptr && part.body->has_products;
            });
        setting_.dialect.need_basics(plan_, has_products, helpers_);
        const auto nests = mapped(parts_, [&](const PlannedPart& part) { return nests_of(part); });
        std::vector<Lifetime> lifetimes(plan_.buffers.size());
        for (std::size_t i = 0; i < nests.size(); ++i) {
            for (const auto id : nests[i].touched) lifetimes[id].include(i);
        }
        std::vector<bool> is_shared(plan_.buffers.size());
        for (BufferId id = 0; id < is_shared.size(); ++id) {
            const auto& [first, last] = lifetimes[id];
            const bool is_touched = plan_.buffers[id].storage == Storage::Temporary && first <= last;
            is_shared[id] = is_touched && (first < last || parts_[first].body != nullptr);
            if (is_shared[id]) workspace_.add(id, plan_.buffers[id].most_bytes(), lifetimes[id]);
        }
        for (std::size_t i = 0; i < nests.size(); ++i) {
            const auto& part = parts_[i];
            helpers_.set_user(part.name);
            auto printed = part.body != nullptr
                               ? PrintedPart{part.body->text, part.body->ports}
                               : print_part(scheduled_, part, nests[i], is_shared, setting_, helpers_);
            note_given(part, printed.ports);
            prepares_.push_back(contains(printed.text, fmt::format("void prepare_{}(", part.name)));
            file_.source.parts.push_back({part.name, part.operators, std::move(printed.text)});
            file_.ports[part.name] = std::move(printed.ports);
        }
        print_workspace();
        if (std::ranges::count(prepares_, true) > 0) print_prepare();
        print_run();
        file_.source.run = code_.text();
        file_.source.helpers = helpers_.pasted();
        return std::move(file_);
    }

private:
    PartNests nests_of(const PlannedPart& part) {
        helpers_.set_user(part.name);
        if (part.body == nullptr) return print_nests(scheduled_, part, setting_, helpers_);
        for (const auto& name : part.body->helpers) helpers_.need_named(name);
        PartNests nests;
        for (const auto& port : part.body->ports) nests.touched.insert(ids_.at(port.buffer));
        return nests;
    }

    void note_given(const PlannedPart& part, const std::vector<Port>& ports) {
        for (const auto& port : ports) {
            const auto id = ids_.at(port.buffer);
            const auto& buffer = plan_.buffers[id];
            if (port.use != Port::Use::Written) continue;
            if (buffer.storage == Storage::Output) {
                file_.source.given.push_back(
                    {part.name, buffer.value ? buffer.value->name : buffer.stem(), buffer.position});
            } else if (buffer.value && buffer.value->offset.is_fixed()) {
                const auto start =
                    workspace_.offset_of(id) + buffer.value->offset * element_bytes(buffer.dtype);
                file_.source.given.push_back({part.name, buffer.value->name, std::nullopt, buffer.dtype,
                                              formulas_of(buffer.value->shape),
                                              formulas_of(buffer.value->strides), start.fixed()});
            }
        }
    }

    std::string in_workspace(const Size& offset) const {
        return fmt::format("(char*)workspace + {}", offset.text());
    }

    /// The arguments for the ports that `prepare` takes, or else for the others.
    std::vector<std::string> pointers_for(const PlannedPart& part, bool for_prepare) const {
        std::vector<std::string> pointers;
        for (const auto& port : file_.ports.at(part.name)) {
            if (for_prepare != (port.use == Port::Use::Prepared)) continue;
            const auto id = ids_.at(port.buffer);
            const auto& buffer = plan_.buffers[id];
            pointers.push_back(
                fmt::format("({}*){}", setting_.dialect.pointee(buffer, port.use != Port::Use::Written),
                            buffer.storage == Storage::Temporary
                                ? fmt::format("({})", in_workspace(workspace_.offset_of(id)))
                                : fmt::format("{}[{}]", buffer.storage == Storage::Input ? "in" : "out",
                                              buffer.position)));
        }
        return pointers;
    }

    /// The parts take turns in the scratch space, which follows the tensors that they pass on.
    void print_workspace() {
        code_.open("extern \"C\" size_t workspace_bytes(const int64_t*)");
        code_.line("size_t scratch = 0;");
        for (const auto& part : parts_)
            code_.line("if (scratch_of_{0}() > scratch) scratch = scratch_of_{0}();", part.name);
        code_.line("return {} + scratch;", workspace_.bytes().text());
        code_.close();
        code_.line("");
    }

    void print_prepare() {
        code_.line("// Where a part's prepared weights start.");
        code_.open("static size_t prepared_before(int part)");
        code_.line("size_t bytes = 0;");
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            if (prepares_[i])
                code_.line("if (part > {0}) bytes += (prepared_of_{1}() + {2} - 1) / {2} * {2};", i,
                           parts_[i].name, kBufferAlignment);
        }
        code_.line("return bytes;");
        code_.close();
        code_.line("");
        code_.line("extern \"C\" size_t prepared_bytes() {{ return prepared_before({}); }}", parts_.size());
        code_.line("");
        code_.open("extern \"C\" void prepare(void* const* in, void* prepared, void* stream)");
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            if (!prepares_[i]) continue;
            auto arguments = pointers_for(parts_[i], true);
            arguments.insert(arguments.end(),
                             {fmt::format("(char*)prepared + prepared_before({})", i), "stream"});
            code_.call("prepare_" + parts_[i].name, arguments, ";");
        }
        code_.close();
        code_.line("");
    }

    void call_part(std::size_t position, std::string_view before) {
        auto arguments = pointers_for(parts_[position], false);
        for (std::size_t i = 0; i < plan_.sizes.size(); ++i) arguments.push_back(fmt::format("sizes[{}]", i));
        arguments.push_back(in_workspace(workspace_.bytes()));
        if (prepares_[position])
            arguments.push_back(fmt::format("(const char*)in[{}] + prepared_before({})",
                                            setting_.problem.inputs.size(), position));
        arguments.emplace_back("stream");
        code_.call(fmt::format("{}part_{}", before, parts_[position].name), arguments, ";");
    }

    void print_run() {
        std::vector<std::string> parameters{"void* const* in", "void* const* out", "const int64_t* sizes",
                                            "void* workspace", "void* stream"};
        if (parts_.size() > 1) {
            auto with_part = parameters;
            with_part.insert(with_part.begin(), "int part");
            code_.open_function("extern \"C\" void run_part", with_part);
            code_.open("switch (part)");
            for (std::size_t i = 0; i < parts_.size(); ++i) call_part(i, fmt::format("case {}: return ", i));
            code_.close_blocks(2);
            code_.line("");
        }
        code_.open_function("extern \"C\" void run", parameters);
        if (parts_.size() == 1) call_part(0, "");
        if (parts_.size() > 1)
            code_.line(
                "for (int part = 0; part < {}; ++part) run_part(part, in, out, sizes, workspace, stream);",
                parts_.size());
        code_.close();
    }

    const Scheduled& scheduled_;
    const Setting& setting_;
    const Plan& plan_ = scheduled_.plan;
    const std::vector<PlannedPart>& parts_ = scheduled_.parts;
    std::map<std::string, BufferId> ids_;
    std::vector<bool> prepares_;  ///< for each part
    Helpers helpers_;
    Arena workspace_;
    Code code_;
    PrintedFile file_;
};

}  // namespace

PrintedFile print_file(const Scheduled& scheduled, const Setting& setting) {
    return FilePrinter(scheduled, setting).print();
}

}  // namespace evokernel::compiler
