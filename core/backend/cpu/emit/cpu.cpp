#include "core/backend/cpu/cpu.h"

#include "core/backend/cpu/emit/nest_writer.h"
#include "core/backend/language/language.h"
#include "core/compiler/emit/workspace.h"

namespace evokernel::compiler {
namespace {

// Below this, waking the threads takes longer than the work.
constexpr std::int64_t kLeastParallelIterations = 16384;

// Slices have room for at least this many threads, since an exported kernel may land on a larger machine.
constexpr int kLeastThreadRoom = 8;

/// Writes a function for each nest, and `run`, which calls them for each part of each slice.
class KernelWriter {
public:
    KernelWriter(const Plan& plan, const Knobs& knobs, const Hardware& hardware)
        : plan_(plan), knobs_(knobs) {
        arithmetic_.need(knobs.vectorize != 0 ? "cpu/vector.h" : "cpu/scalar.h");
        arithmetic_.need("cpu/sweep.h");
        arithmetic_.need_for_addresses(plan);
        for (const auto& buffer : plan.buffers) {
            if (buffer.dtype == DType::BFloat16) arithmetic_.need("cpu/bfloat16.h");
            if (buffer.dtype == DType::Float16) arithmetic_.need("cpu/float16.h");
        }
        for (const auto& nest : plan.nests) {
            const int cores = knobs.parallel != 0 && nest.slices().empty() ? hardware.cores : 1;
            parts_.push_back(NestWriter(plan, nest, knobs, hardware, cores, arithmetic_).write());
            used_.insert(parts_.back().arguments.begin(), parts_.back().arguments.end());
            if (!nest.slices().empty() && knobs.parallel != 0) {
                const auto room = std::min<std::int64_t>(nest.slices().front().most + 1,
                                                         std::max(hardware.cores, kLeastThreadRoom));
                threads_ = std::max(threads_, room);
                arithmetic_.need("cpu/threads.h");
            }
        }
    }

    std::string write() {
        for (std::size_t i = 0; i < parts_.size(); ++i) write_function(plan_.nests[i], parts_[i]);
        const WorkspaceLayout workspace(plan_, used_);
        open_run(code_, plan_, workspace.shared_bytes + threads_ * workspace.thread_bytes, false);
        for (const auto id : used_) {
            if (plan_.buffers[id].slice_depth == 0) declare_pointer(id, workspace);
        }
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            enter_slices(i, workspace);
            write_calls(plan_.nests[i], parts_[i]);
        }
        code_.close_blocks(open_slices_.size());
        if (std::ranges::any_of(parts_, &NestCode::streams))
            code_.line("finish_streaming({});", is_parallel_);
        code_.close();
        return arithmetic_.helpers() + code_.text();
    }

private:
    std::vector<std::string> indices_of(const Nest& nest, const NestCode& part) const {
        std::vector<std::string> names;
        for (const auto* symbols : {&plan_.sizes, &nest.slices()}) {
            for (const auto& symbol : *symbols) names.push_back(symbol.name);
        }
        for (const auto& loop : part.loops) names.push_back(loop.index);
        return names;
    }

    void write_function(const Nest& nest, const NestCode& part) {
        std::vector<std::string> parameters;
        for (const auto id : part.arguments) {
            const auto& buffer = plan_.buffers[id];
            parameters.push_back(fmt::format("{}{}* {}{}", nest.writer_of(id) != nullptr ? "" : "const ",
                                             type_of(buffer), plan_.is_aliased(nest, id) ? "" : "__restrict ",
                                             buffer.name));
        }
        for (const auto& index : indices_of(nest, part)) parameters.push_back("int64_t " + index);
        code_.line("// {}", part.description);
        code_.open_function("[[gnu::flatten]] static void " + plan_.name_of(nest), parameters);
        code_.append(part.body);
        code_.close();
        code_.line("");
    }

    void declare_pointer(BufferId id, const WorkspaceLayout& workspace) {
        const auto& buffer = plan_.buffers[id];
        if (buffer.storage == Storage::Input) {
            code_.line("const auto* {} = static_cast<const {}*>(in[{}]);", buffer.name, type_of(buffer),
                       buffer.position);
        } else if (buffer.storage == Storage::Output) {
            code_.line("auto* {} = static_cast<{}*>(out[{}]);", buffer.name, type_of(buffer),
                       buffer.position);
        } else {
            const auto place =
                fmt::format("{} + {}", buffer.slice_depth == 0 ? "static_cast<float*>(workspace)" : "scratch",
                            workspace.offsets.at(id) / 4);
            code_.line("auto* {} = {};", buffer.name,
                       buffer.dtype == DType::Float32
                           ? place
                           : fmt::format("reinterpret_cast<{}*>({})", type_of(buffer), place));
        }
    }

    /// Closes and opens loops until those of the nest at `position` are the open ones.
    void enter_slices(std::size_t position, const WorkspaceLayout& workspace) {
        const auto& wanted = plan_.nests[position].slices();
        const auto common =
            static_cast<std::size_t>(std::ranges::mismatch(open_slices_, wanted).in2 - wanted.begin());
        code_.close_blocks(open_slices_.size() - common);
        open_slices_ = wanted;
        for (auto depth = common; depth < wanted.size(); ++depth) {
            const bool shares = depth == 0 && knobs_.parallel != 0;
            is_parallel_ = is_parallel_ || shares;
            if (shares)
                code_.line("#pragma omp parallel for schedule(dynamic) num_threads(threads_up_to({}))",
                           threads_);
            code_.open_loop(wanted[depth].name, wanted[depth].most + 1);
            if (depth > 0) continue;
            code_.line(
                "float* scratch = static_cast<float*>(workspace) + {}{};", workspace.shared_bytes / 4,
                shares ? fmt::format(" + omp_get_thread_num() * int64_t{{{}}}", workspace.thread_bytes / 4)
                       : "");
            std::set<BufferId> own;
            for (auto i = position; i < parts_.size() && !plan_.nests[i].slices().empty() &&
                                    plan_.nests[i].slices()[0] == wanted[0];
                 ++i)
                own.insert(parts_[i].arguments.begin(), parts_[i].arguments.end());
            for (const auto id : own) {
                if (plan_.buffers[id].slice_depth > 0) declare_pointer(id, workspace);
            }
        }
    }

    void write_calls(const Nest& nest, const NestCode& part) {
        const auto work = std::ranges::max(nest.steps, {}, &Step::iterations).iterations();
        const bool has_parts =
            std::ranges::any_of(part.loops, [](const PartLoop& loop) { return loop.extent > loop.step; });
        if (knobs_.parallel != 0 && nest.slices().empty() && has_parts && work >= kLeastParallelIterations) {
            is_parallel_ = true;
            const bool is_always_worth_it = work.lower_bound() >= kLeastParallelIterations;
            code_.line("#pragma omp parallel for collapse({}) schedule(static){}", part.loops.size(),
                       is_always_worth_it
                           ? ""
                           : fmt::format(" if ({} >= {})", work.text(), kLeastParallelIterations));
        }
        for (const auto& loop : part.loops) code_.open_loop(loop.index, loop.extent, loop.step);
        std::vector<std::string> arguments;
        arguments.reserve(part.arguments.size());
        for (const auto id : part.arguments) arguments.push_back(plan_.buffers[id].name);
        std::ranges::move(indices_of(nest, part), std::back_inserter(arguments));
        code_.call(plan_.name_of(nest), arguments, ";");
        code_.close_blocks(part.loops.size());
    }

    const Plan& plan_;
    const Knobs& knobs_;
    Arithmetic arithmetic_{true};
    std::vector<NestCode> parts_;
    std::set<BufferId> used_;
    std::int64_t threads_ = 1;
    Code code_;
    std::vector<Symbol> open_slices_;
    bool is_parallel_ = false;
};

/// C++ with GCC's vector extensions and OpenMP, which calls no library.
std::string emit_cpu(const Plan& plan, const Knobs& knobs, const Hardware& hardware) {
    return KernelWriter(plan, knobs, hardware).write();
}

}  // namespace
}  // namespace evokernel::compiler

evokernel::Language evokernel::cpu_language() {
    return {.extension = ".cpp",
            .name = "C++",
            .contract = "contract-cpu",
            .dialect = {.emit = compiler::emit_cpu, .works_from_cache = true}};
}
