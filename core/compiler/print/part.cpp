#include "core/compiler/print/part.h"

#include <deque>

#include "core/compiler/passes/passes.h"
#include "core/compiler/print/arena.h"
#include "core/compiler/print/instructions.h"

namespace evokernel::compiler {
namespace {

// Slices have room for at least this many threads, since an exported kernel may land on a larger machine.
constexpr int kLeastThreadRoom = 8;

Size bytes_of(const Buffer& buffer) {
    return buffer.stored_elements().at_most() * element_bytes(buffer.dtype);
}

class PartPrinter {
public:
    PartPrinter(const Scheduled& scheduled, const PlannedPart& part, const PartNests& nests,
                const std::vector<bool>& is_shared, const Setting& setting, Helpers& helpers)
        : scheduled_(scheduled),
          part_(part),
          nests_(nests),
          is_shared_(is_shared),
          setting_(setting),
          helpers_(helpers) {
        for (const auto position : part.nests) {
            const auto& nest = plan_.nests[position];
            written_.merge(nest.buffers_written());
            for (const auto& loop : loops_round(nest)) loop_spans_[loop].include(position);
            if (!nest.slices().empty() && scheduled.tilings[position].bind != Wish::No) {
                shared_loops_.insert(nest.slices().front().name);
                threads_ = std::max(
                    threads_, std::min<std::int64_t>(nest.slices().front().most + 1,
                                                     std::max(setting.hardware.cores, kLeastThreadRoom)));
            }
            if (nest.stream && scheduled.tilings[position].skips) skipping_.insert(nest.stream->piece.name);
        }
        for (const auto& [position, code] : nests.codes) {
            const auto& touched =
                plan_.is_prepared(plan_.nests[position]) ? code.arguments : code.prepared_from;
            touched_by_prepare_.insert(touched.begin(), touched.end());
        }
        place_buffers();
    }

    PrintedPart print() && {
        declare_pieces();
        for (const auto& [position, code] : nests_.codes) {
            code_.append(code.definition);
            code_.line("");
        }
        if (!touched_by_prepare_.empty()) print_prepare();
        print_run();
        return {code_.text(), std::move(ports_)};
    }

private:
    bool is_port(BufferId id) const {
        return plan_.buffers[id].storage < Storage::Temporary || is_shared_[id];
    }

    void place_buffers() {
        std::map<BufferId, Lifetime> lifetimes;
        for (const auto position : part_.nests) {
            const auto loops = loops_round(plan_.nests[position]);
            for (const auto id : nests_.codes.at(position).arguments) {
                const auto& buffer = plan_.buffers[id];
                if (buffer.storage != Storage::Temporary || is_port(id)) continue;
                auto& lifetime = lifetimes[buffer.overwrites.value_or(id)];
                lifetime.include(position);
                // A loop comes round again, so a buffer from outside it lasts for all of it.
                if (loops.size() <= buffer.slice_depth) continue;
                lifetime.include(loop_spans_.at(loops[buffer.slice_depth]).first);
                lifetime.include(loop_spans_.at(loops[buffer.slice_depth]).last);
            }
        }
        for (const auto& [id, lifetime] : lifetimes)
            (plan_.buffers[id].slice_depth == 0 ? scratch_ : thread_scratch_)
                .add(id, bytes_of(plan_.buffers[id]), lifetime);
        for (const auto id : touched_by_prepare_) {
            if (plan_.buffers[id].storage == Storage::Prepared)
                prepared_.add(id, bytes_of(plan_.buffers[id]), {0, 0});
        }
    }

    void declare_pieces() {
        std::set<std::string> declared;
        for (const auto position : part_.nests) {
            const auto& stream = plan_.nests[position].stream;
            if (!stream || !declared.insert(stream->piece.name).second) continue;
            code_.line("constexpr int64_t {} = {};  // the terms in a piece", stream->piece.name,
                       stream->piece.most);
            if (stream->piece.unit > 1)
                code_.line("static_assert({} % {} == 0);", stream->piece.name, stream->piece.unit);
            code_.line("");
        }
    }

    std::string port(BufferId id, Port::Use use) {
        const auto& buffer = plan_.buffers[id];
        ports_.push_back({buffer.name, layout_of(buffer), use});
        return fmt::format("{}* {}", setting_.dialect.pointee(buffer, use != Port::Use::Written),
                           buffer.name);
    }

    void declare(BufferId id, std::string_view memory, const Arena& arena, bool is_read_only = false) {
        const auto& buffer = plan_.buffers[id];
        code_.line("auto* {} = ({}*)({} + {});", buffer.name, setting_.dialect.pointee(buffer, is_read_only),
                   memory, arena.offset_of(buffer.overwrites.value_or(id)).text());
    }

    void print_prepare() {
        std::vector<std::string> parameters;
        for (const auto id : touched_by_prepare_) {
            if (is_port(id)) parameters.push_back(port(id, Port::Use::Prepared));
        }
        parameters.insert(parameters.end(), {"char* prepared", "void* stream"});
        code_.line("size_t prepared_of_{}() {{ return {}; }}", part_.name, prepared_.bytes().text());
        code_.line("");
        code_.open_function("void prepare_" + part_.name, parameters);
        for (const auto id : touched_by_prepare_) {
            if (!is_port(id)) declare(id, "prepared", prepared_);
        }
        for (const auto position : part_.preparations) code_.append(nests_.codes.at(position).call);
        for (const auto position : part_.nests) code_.append(nests_.codes.at(position).preparation);
        code_.close();
        code_.line("");
    }

    void print_run() {
        std::vector<std::string> parameters;
        for (const auto id : nests_.touched) {
            if (is_port(id))
                parameters.push_back(port(id, written_.contains(id) ? Port::Use::Written : Port::Use::Read));
        }
        for (const auto& size : plan_.sizes) parameters.push_back("int64_t " + size.name);
        parameters.emplace_back("char* scratch");
        if (!touched_by_prepare_.empty()) parameters.emplace_back("const char* prepared");
        parameters.emplace_back("void* stream");
        code_.line("size_t scratch_of_{}() {{ return {}; }}", part_.name,
                   (scratch_.bytes() + thread_scratch_.bytes() * threads_).text());
        code_.line("");
        code_.open_function("void part_" + part_.name, parameters);
        for (const auto id : nests_.touched) {
            const auto& buffer = plan_.buffers[id];
            if (buffer.storage == Storage::Prepared)
                declare(id, "prepared", prepared_, true);
            else if (!is_port(id) && buffer.slice_depth == 0)
                declare(id, "scratch", scratch_);
        }
        std::vector<std::string> open;
        for (const auto position : part_.nests) {
            const auto wanted = loops_round(plan_.nests[position]);
            const auto common =
                static_cast<std::size_t>(std::ranges::mismatch(open, wanted).in2 - wanted.begin());
            code_.close_blocks(open.size() - common);
            for (auto depth = common; depth < wanted.size(); ++depth) open_loop(position, depth);
            open = wanted;
            code_.append(nests_.codes.at(position).call);
        }
        code_.close_blocks(open.size() + 1);
    }

    void open_loop(std::size_t position, std::size_t depth) {
        const auto& nest = plan_.nests[position];
        if (depth == nest.slices().size()) {
            return open_stream(code_, *nest.stream, skipping_.contains(nest.stream->piece.name),
                               [&](const Access& load) {
                                   return element(nest, load, [&](BufferId id, const std::string& place) {
                                       return fmt::format("{}[{}]", plan_.buffers[id].name, place);
                                   });
                               });
        }
        const auto& slice = nest.slices()[depth];
        const auto thread = shared_loops_.contains(slice.name)
                                ? setting_.dialect.share_slices(code_, threads_, helpers_)
                                : "";
        code_.open_loop(slice.name, std::to_string(slice.most + 1));
        if (depth > 0) return;
        std::set<BufferId> own;
        for (auto each = nests_.codes.find(position);
             each != nests_.codes.upper_bound(loop_spans_.at(slice.name).last); ++each)
            std::ranges::copy_if(each->second.arguments, std::inserter(own, own.end()),
                                 [&](BufferId id) { return plan_.buffers[id].slice_depth > 0; });
        if (own.empty()) return;
        code_.line(
            "char* own = scratch + {}{};", scratch_.bytes().text(),
            thread.empty() ? "" : fmt::format(" + {} * int64_t({})", thread, thread_scratch_.bytes().text()));
        for (const auto id : own) declare(id, "own", thread_scratch_);
    }

    const Scheduled& scheduled_;
    const Plan& plan_ = scheduled_.plan;
    const PlannedPart& part_;
    const PartNests& nests_;
    const std::vector<bool>& is_shared_;
    const Setting& setting_;
    Helpers& helpers_;

    std::set<BufferId> written_;
    std::set<BufferId> touched_by_prepare_;
    std::map<std::string, Lifetime> loop_spans_;
    std::set<std::string> shared_loops_;
    std::set<std::string> skipping_;
    std::int64_t threads_ = 1;
    Arena scratch_;
    Arena thread_scratch_;
    Arena prepared_;
    Code code_;
    std::vector<Port> ports_;
};

}  // namespace

PartNests print_nests(const Scheduled& scheduled, const PlannedPart& part, const Setting& setting,
                      Helpers& helpers) {
    const auto& plan = scheduled.plan;
    PartNests nests;
    std::deque<Loops> loops;
    const auto job_for = [&](std::size_t position) -> NestJob {
        const auto& nest = plan.nests[position];
        const auto& tiling = scheduled.tilings[position];
        const auto packed = scheduled.packed.find(position);
        need_for_addresses(nest, helpers);
        // A prepared nest may be printed in several parts.
        return {{plan, nest, setting.hardware},
                tiling,
                loops.emplace_back(loops_of(plan, nest, tiling)),
                fmt::format("{}_{}", nest.name(), plan.is_prepared(nest) ? "for_" + part.name : "nest"),
                packed == scheduled.packed.end() ? std::nullopt : std::optional(packed->second)};
    };
    for (const auto position : part.preparations)
        nests.codes[position] = setting.dialect.print(job_for(position), helpers);
    for (auto next = part.nests.begin(); next != part.nests.end();) {
        std::vector<NestJob> jobs{job_for(*next)};
        for (auto later = next + 1; later != part.nests.end() && plan.nests[*later].joins; ++later)
            jobs.push_back(job_for(*later));
        for (auto& code : jobs.size() == 1 ? std::vector{setting.dialect.print(jobs.front(), helpers)}
                                           : setting.dialect.print_joined(jobs, helpers)) {
            nests.touched.insert(code.arguments.begin(), code.arguments.end());
            nests.codes[*next++] = std::move(code);
        }
    }
    return nests;
}

PrintedPart print_part(const Scheduled& scheduled, const PlannedPart& part, const PartNests& nests,
                       const std::vector<bool>& is_shared, const Setting& setting, Helpers& helpers) {
    return PartPrinter(scheduled, part, nests, is_shared, setting, helpers).print();
}

}  // namespace evokernel::compiler
