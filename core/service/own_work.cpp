#include "core/service/own_work.h"

#include "core/backend/language/language.h"
#include "core/backend/target.h"
#include "core/verify/verifier.h"

namespace evokernel {

OwnWork::OwnWork(const TaskOptions& options) {
    if (!options.start.empty()) {
        auto source = read_candidate_for(options.target, options.start);
        const auto path = fs::canonical(options.start);
        start = Attempt{.author = kHandEdit,
                        .candidate = {std::move(source), "From " + path.filename().string()},
                        .imported_from = path};
    }
    for (const auto& file : options.baselines) {
        auto text = read_text_file(file);
        if (!contains(text, "ModelNew"))
            throw InputError("{}: a baseline must define the class `ModelNew`", file);
        baselines.push_back({fs::canonical(file), std::move(text)});
    }
}

bool covers(const Baseline& timed, const std::vector<TaskSource>& baselines) {
    return std::ranges::all_of(baselines, [&](const TaskSource& baseline) {
        return std::ranges::count(timed.others, baseline_hash(baseline), &OtherBaseline::hash) > 0;
    });
}

}  // namespace evokernel
