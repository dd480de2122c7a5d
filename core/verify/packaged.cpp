#include "core/verify/packaged.h"

#include <nlohmann/json.hpp>

#include "core/backend/target.h"
#include "core/base/paths.h"
#include "core/domain/varying.h"
#include "core/package/manifest.h"
#include "core/package/package.h"
#include "core/verify/on_device.h"
#include "core/verify/timing.h"

namespace evokernel {
namespace {

/// The child's first answer, or how it failed.
tl::expected<Json, std::string> first_answer(Bridge::Conversation& child) {
    try {
        auto answer = child.receive();
        if (!answer.contains("failure")) return answer;
        child.finish();
        return tl::unexpected(answer.value("failure", ""));
    } catch (const InputError& error) {  // the task is known to run
        return tl::unexpected(error.what());
    }
}

}  // namespace

std::optional<TorchDevice> torch_device(const Sandbox& sandbox, const Problem& problem) {
    const auto card = card_for(sandbox, problem);
    if (!card) return std::nullopt;
    const auto& target = find_target(problem.target);
    return TorchDevice{target.destination.device_type, card->flush_bytes,
                       target.accelerator->grant_for_pytorch(*card)};
}

Packaged::Packaged(const Sandbox& sandbox, const std::stop_token& stop, const Problem& problem)
    : problem_(problem),
      can_run_(find_target(problem.target).latency_kind == LatencyKind::Measured &&
               why_not_run(sandbox, problem).empty()),
      device_(can_run_ ? torch_device(sandbox, problem) : std::nullopt),
      folder_(paths::scratch()),
      bridge_(sandbox, stop, Bridge::Serves::Candidates, device_ ? device_->grant : Grant{}) {
    bridge_.show(folder_.path());
}

Json Packaged::request_for(std::string_view job, const ExportFiles& files,
                           const std::map<std::string, fs::path>& libraries) {
    const auto package = folder_.path() / std::to_string(++packages_);
    for (const auto& [name, bytes] : files) write_file(package / checked_name(name), bytes);
    auto built = Json::object();
    for (const auto& [folder, library] : libraries) {
        built[folder] = package / folder / "kernel.so";
        fs::copy_file(library, package / folder / "kernel.so");
    }
    return {{"action", "package"},
            {"job", job},
            {"package", package},
            {"libraries", built},
            {"device", device_ ? device_->name : kHostDevice},
            {"flush_bytes", device_ ? device_->flush_bytes : 0}};
}

tl::expected<Json, std::string> Packaged::ask(Json request) {
    auto child = bridge_.open(problem_, std::move(request));
    auto answer = first_answer(child);
    if (answer) child.finish();
    return answer;
}

tl::expected<Packaged::Study, std::string> Packaged::study(const ExportedKernel& kernel) {
    auto request = request_for("study", package_files(kernel, kHostDevice, true), {});
    request["device"] = kHostDevice;
    return ask(std::move(request)).map([](const Json& answer) {
        Study study{answer.at("text")};
        for (const auto& found : answer.at("kernels"))
            study.kernels.push_back(
                {found.at("obstacle"), found.at("switched_off"), found.at("serves_evaluation")});
        return study;
    });
}

tl::expected<void, std::string> Packaged::check(const ExportFiles& files,
                                                const std::map<std::string, fs::path>& libraries) {
    const auto answer = ask(request_for("check", files, libraries));
    if (!answer) return tl::unexpected(answer.error());
    can_run_ = !answer->contains("unusable");
    return {};
}

tl::expected<void, std::string> Packaged::with_timer(const ExportedKernel& kernel, const Study& study,
                                                     const fs::path& library, const Problem& call,
                                                     const std::function<void(const Timer&)>& use) {
    auto files = package_files(kernel, find_target(problem_.target).destination.device_type, false);
    files[kStudyFile] = study.text;
    auto request = request_for("time", files, {{"", library}});
    request["call_sizes"] = call_sizes(call);
    auto child = bridge_.open(problem_, std::move(request));
    if (const auto ready = first_answer(child); !ready) return tl::unexpected(ready.error());
    use([&] { return child.ask({{"calls", kCallsPerTurn}}).at("microseconds").get<std::vector<double>>(); });
    child.ask({{"done", true}});
    child.finish();
    return {};
}

}  // namespace evokernel
