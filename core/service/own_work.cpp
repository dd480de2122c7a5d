#include "core/service/own_work.h"

#include "core/backend/ascend/project/reading.h"
#include "core/backend/target.h"
#include "core/verify/verifier.h"

namespace evokernel {

OwnWork::OwnWork(const TaskOptions& options) {
    if (!options.start.empty()) {
        auto source = read_candidate_for(options.target, options.start);
        const auto path = fs::canonical(options.start);
        start = Attempt{.author = std::string(kHandEdit),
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

Source read_candidate_for(const std::string& target, const std::string& path) {
    auto source = read_candidate(path);
    if ((fs::weakly_canonical(path).extension() == ".asc" || source.project() != nullptr) &&
        find_target(target).extension != ".asc")
        throw InputError("{} is Ascend C, and the target is {}; choose another with --target", path, target);
    return source;
}

bool covers(const Baseline& timed, const std::vector<TaskSource>& baselines) {
    return std::ranges::all_of(baselines, [&](const TaskSource& baseline) {
        return std::ranges::count(timed.others, baseline_hash(baseline), &OtherBaseline::hash) > 0;
    });
}

}  // namespace evokernel
