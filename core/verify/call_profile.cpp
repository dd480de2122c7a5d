#include <sstream>

#include "core/verify/device_report.h"
#include "core/verify/measuring.h"
#include "core/verify/on_device.h"
#include "core/verify/part_times.h"
#include "core/verify/specimen.h"

namespace evokernel {
namespace {

WholeRun whole_run_in(const std::vector<DeviceLine>& said, const SourceLines& lines) {
    WholeRun run;
    std::map<std::array<std::string, 3>, std::size_t> lanes;
    for (const auto& fields : said) {
        const auto kind = fields.kind();
        if (kind == "site") run.places.push_back(lines.own_line(lines.stack_at(fields.site(1))));
        if (kind == "started" && fields.whole(4) < run.places.size())
            run.launches.push_back({fields.number(1), fields.number(2), fields.number(3), fields.whole(4)});
        if (kind != "spans") continue;
        const auto [lane, is_new] =
            lanes.try_emplace({fields.text(1), fields.text(2), fields.text(3)}, run.lanes.size());
        if (is_new) run.lanes.push_back({fields.text(1), fields.text(2), fields.text(3)});
        std::istringstream numbers(fields.text(4));
        for (WholeRun::Span span; numbers >> span.start_us >> span.end_us >> span.filled >> span.place;) {
            if (span.place < run.places.size()) run.lanes[lane->second].spans.push_back(span);
        }
    }
    for (auto& lane : run.lanes) std::ranges::stable_sort(lane.spans, {}, &WholeRun::Span::start_us);
    return run;
}

CallProfile modelled_profile(BuiltSpecimen& built, const std::vector<Trials>& listed, Verdict& verdict) {
    KernelProcess process(built.verification, built.library);
    process.set_up(built.trial);
    process.converse("inspect timeline");
    const auto [said, last, failure] = process.converse("call");
    if (!failure.empty()) throw InputError("{}", failure);
    const KernelProcess::Call call{.microseconds = std::strtod(last.c_str() + last.find(' '), nullptr) / 1e3,
                                   .profile = DeviceReport::read(said, process.lines()).profile};
    record_modelled(hardware_for(built.call).cost_model, listed, {call}, std::nullopt, verdict);
    return {.run = whole_run_in(said, process.lines())};
}

}  // namespace

CallProfile profile_of(BuiltSpecimen& built) try {
    auto& verification = built.verification;
    const auto& source = built.specimen.source;
    const DeviceLock lock(verification.sandbox, built.call, verification.stop);
    Verdict verdict{.settings = built.specimen.settings};
    std::vector<Trials> listed;
    listed.push_back(built.oracle.trials(built.call, built.specimen.settings));
    CallProfile profile;
    if (find_target(built.call.target).emulator != nullptr) {
        profile = modelled_profile(built, listed, verdict);
    } else {
        Kernel kernel(verification, built.toolchain, built.oracle, source, verdict, built.library);
        record_measured(verification, built.toolchain, built.oracle, kernel, listed, std::nullopt, verdict);
    }
    auto& latency = profile.latency = verdict.latency.value();
    if (latency.is_disturbed) throw InputError("the machine was too busy to time it");
    latency.by_size.clear();
    record_parts(verification, source.text(), built.library, listed.front(), latency);
    latency.device = device_name(verification.sandbox, built.call);
    latency.profile.bytes = static_cast<double>(built.call.bytes());
    latency.profile.flops = built.call.flops;
    return profile;
} catch (const Rejection& rejection) {
    throw InputError("{}", rejection.what());
}

}  // namespace evokernel
