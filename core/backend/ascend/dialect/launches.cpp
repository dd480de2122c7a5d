#include "core/backend/ascend/dialect/launches.h"

#include "core/backend/ascend/dialect/kernel.h"
#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel::compiler::ascend {
namespace {

enum class Cores { Vector, Cube, Both };

Cores cores_of(const NestJob& job) {
    if (!job.tiling.product) return Cores::Vector;
    return job.tiling.uses_fractals && job.nest.stages.size() > 1 ? Cores::Both : Cores::Cube;
}

AscendKernel body_of(const NestJob& job, Helpers& helpers) {
    switch (job.tiling.form) {
        case Tiling::Form::Elements: return scalar_kernel(job, helpers);
        case Tiling::Form::Tiles: return vector_kernel(job, helpers);
        case Tiling::Form::Chain: return chain_kernel(job, helpers);
        default: return job.tiling.uses_fractals ? fractal_kernel(job, helpers) : cube_kernel(job, helpers);
    }
}

/// The buffers and then the sizes, each with a prefix.
std::vector<std::string> listed(const Plan& plan, const std::set<BufferId>& buffers,
                                const std::string& before_buffer, const std::string& before_size) {
    auto names = mapped(buffers, [&](BufferId id) { return before_buffer + plan.buffers[id].name; });
    for (const auto& size : plan.sizes) names.push_back(before_size + size.name);
    return names;
}

void define(const NestJob& job, const AscendKernel& kernel, Code& code) {
    const auto& plan = job.plan;
    auto constants = kernel.sizes;
    if (job.tiling.bind != Wish::No) {
        auto turns = mapped(job.loops.shared, [](const Loop& loop) { return turns_of(loop); });
        std::erase(turns, "1");
        constants.line("constexpr int32_t kCores = {};", job.tiling.sharers);
        constants.line("static uint32_t blocks({}) {{ return blocks_for(kCores, {}); }}",
                       join(listed(plan, {}, "", "int64_t "), ", "), join(turns, " * "));
    }
    const auto scope = write_sizes(code, job.name, "int32_t", job.loops, constants);

    auto parameters = listed(plan, kernel.arguments, "GM_ADDR gm_", "int64_t ");
    if (!kernel.tiling.empty())
        parameters.emplace_back(job.shares_launch ? "TCubeTiling& tiling" : "TCubeTiling tiling");
    if (job.shares_launch) parameters.emplace_back("int64_t sharers");
    code.line("// {}", kernel.summary);
    code.open_function(
        (job.shares_launch ? "INLINE void " : "extern \"C\" __global__ __aicore__ void ") + job.name,
        parameters);
    if (job.shares_launch)
        code.line("if ({} >= sharers) return;",
                  cores_of(job) == Cores::Both ? "mixed_block()" : "GetBlockIdx()");
    else
        code.line(
            "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{});",
            std::array{"AIV_ONLY", "AIC_ONLY", "MIX_AIC_1_2"}.at(static_cast<std::size_t>(cores_of(job))));
    if (!scope.empty()) code.line("using namespace {};", scope);
    const auto bypassing = job.tiling.bypasses ? passing_once(job) : std::set<BufferId>{};
    for (const auto id : kernel.arguments) {
        const auto& buffer = plan.buffers[id];
        const auto type = ascend_type(buffer.dtype);
        code.line("GlobalTensor<{}> {};", type, buffer.name);
        code.line("{0}.SetGlobalBuffer((__gm__ {1}*)gm_{0}, {2});", buffer.name, type,
                  buffer.stored_elements().text());
        if (bypassing.contains(id))
            code.line("{}.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);", buffer.name);
    }
    code.append(kernel.code);
    if (job.shares_launch) code.line("pipe.Destroy();");
    code.close();
}

/// A launch with more blocks than there are cores would wait for ever.
bool can_share_launch(const NestJob& job) {
    if (!job.tiling.product && job.tiling.form != Tiling::Form::Tiles) return false;
    return job.tiling.bind == Wish::No ||
           job.tiling.sharers <= job.hardware.cores / (job.tiling.product ? 2 : 1);
}

/// Whether it reads single numbers, through its core's cache, of a tensor that may have been written since.
bool reads_through_cache(const NestJob& job, const AscendKernel& kernel) {
    const auto text = kernel.code.text();
    return std::ranges::any_of(kernel.arguments, [&](BufferId id) {
        const auto& buffer = job.plan.buffers[id];
        return buffer.storage != Storage::Input &&
               (kernel.tables.contains(id) || contains(text, buffer.name + ".GetValue("));
    });
}

class JoinedLaunch {
public:
    explicit JoinedLaunch(std::span<const NestJob> jobs)
        : plan_(jobs.front().plan),
          name_(jobs.front().name + "_and_later"),
          is_mixed_(
              std::ranges::any_of(jobs, [](const NestJob& job) { return job.tiling.product.has_value(); })) {}

    NestCode add(NestJob job, Helpers& helpers) {
        job.shares_launch = true;
        const auto kernel = body_of(job, helpers);
        NestCode result{.arguments = kernel.arguments};
        define(job, kernel, result.definition);
        buffers_.insert(kernel.arguments.begin(), kernel.arguments.end());

        if (!std::exchange(is_first_, false)) {
            calls_.line("SyncAll<{}>();", !is_mixed_);
            if (reads_through_cache(job, kernel)) calls_.line("forget_cached_numbers();");
        }
        auto arguments = listed(plan_, kernel.arguments, "gm_", "");
        if (!kernel.tiling.empty())
            arguments.push_back(pass("TCubeTiling", job.name + "_tiling", kernel.tiling));
        arguments.push_back(pass("uint32_t", job.name + "_blocks", blocks_of(job)));
        const bool is_for_one_kind = is_mixed_ && cores_of(job) != Cores::Both;
        if (is_for_one_kind) calls_.open("if ASCEND_IS_{}", job.tiling.product ? "AIC" : "AIV");
        calls_.call(job.name, arguments, ";");
        if (is_for_one_kind) calls_.close();
        // A mixed block has two vector cores.
        needs_.push_back(is_mixed_ && !job.tiling.product ? fmt::format("({} + 1) / 2", blocks_of(job))
                                                          : blocks_of(job));
        return result;
    }

    /// The kernel and its launch come with the last nest.
    void finish(NestCode& last) const {
        auto parameters = listed(plan_, buffers_, "GM_ADDR gm_", "int64_t ");
        parameters.insert(parameters.end(), parameters_.begin(), parameters_.end());
        auto& code = last.definition;
        code.line("");
        code.line(
            "// One launch. Every core takes part in each wait, so it must have no more blocks than cores.");
        code.open_function("extern \"C\" __global__ __aicore__ void " + name_, parameters);
        code.line("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_{});", is_mixed_ ? "AIC_1_2" : "AIV_1_0");
        code.append(calls_);
        code.close();

        auto arguments = listed(plan_, buffers_, "", "");
        arguments.insert(arguments.end(), arguments_.begin(), arguments_.end());
        last.call.line("uint32_t {}_blocks = 1;", name_);
        for (const auto& need : needs_)
            last.call.line("{0}_blocks = most_blocks({0}_blocks, {1});", name_, need);
        last.call.call(fmt::format("{0}<<<{0}_blocks, nullptr, stream>>>", name_), arguments, ";");
    }

private:
    /// Has the host work a value out for the kernel, and gives its name there.
    std::string pass(std::string_view type, const std::string& name, std::string value) {
        parameters_.push_back(fmt::format("{} {}", type, name));
        arguments_.push_back(std::move(value));
        return name;
    }

    const Plan& plan_;
    std::string name_;
    bool is_mixed_;
    bool is_first_ = true;
    std::set<BufferId> buffers_;
    std::vector<std::string> parameters_;
    std::vector<std::string> arguments_;
    std::vector<std::string> needs_;  ///< the blocks of each nest
    Code calls_;
};

}  // namespace

NestCode print_launch(const NestJob& job, Helpers& helpers) {
    const auto kernel = body_of(job, helpers);
    NestCode result{.arguments = kernel.arguments};
    define(job, kernel, result.definition);
    auto arguments = listed(job.plan, kernel.arguments, "", "");
    if (!kernel.tiling.empty()) arguments.push_back(kernel.tiling);
    result.call.call(fmt::format("{}<<<{}, nullptr, stream>>>", job.name, blocks_of(job)), arguments, ";");
    return result;
}

std::vector<NestCode> print_joined(std::span<const NestJob> jobs, Helpers& helpers) {
    std::vector<NestCode> codes;
    while (!jobs.empty()) {
        const auto count =
            static_cast<std::size_t>(std::ranges::find_if_not(jobs, can_share_launch) - jobs.begin());
        if (count < 2) {
            codes.push_back(print_launch(jobs.front(), helpers));
        } else {
            helpers.need("ascend/joined.h");
            JoinedLaunch launch(jobs.first(count));
            for (const auto& job : jobs.first(count)) codes.push_back(launch.add(job, helpers));
            launch.finish(codes.back());
        }
        jobs = jobs.subspan(std::max<std::size_t>(count, 1));
    }
    return codes;
}

}  // namespace evokernel::compiler::ascend
