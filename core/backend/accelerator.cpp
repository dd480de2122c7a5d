#include "core/backend/accelerator.h"

#include <cstdlib>

#include "core/base/environment.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

constexpr Seconds kOpeningLimit{120};
constexpr Seconds kProfilingLimit{600};

Printed run_in(const Sandbox& sandbox, const Job& job, Seconds limit, const std::stop_token& stop) {
    auto process = sandbox.start(job, stop);
    const auto status = process.wait(limit);
    return {status, std::string(trim(process.output()))};
}

}  // namespace

std::optional<fs::path> Toolkit::program(std::string_view name) const {
    for (const auto& folder : program_folders) {
        if (auto file = root / folder / name; fs::exists(file)) return file;
    }
    return paths::find_on_path(name);
}

Found<Toolkit> Accelerator::toolkit() const {
    const std::scoped_lock lock(mutex_);
    if (toolkit_) return *toolkit_;
    return find_toolkit().map([&](Toolkit found) { return toolkit_.emplace(std::move(found)); });
}

Found<Card> Accelerator::card(const Sandbox& sandbox) const {
    const std::scoped_lock lock(mutex_);
    if (card_) return *card_;
    return toolkit()
        .and_then([&](const Toolkit& tools) { return find_card(tools, sandbox); })
        .map([&](Card found) { return card_.emplace(std::move(found)); });
}

Printed Accelerator::open_device(const Toolkit& toolkit, const Grant& grant, const Sandbox& sandbox) {
    return run_in(sandbox,
                  grant.given_to({.command = {{paths::helper("evokernel-device-call"), toolkit.runtime}}}),
                  kOpeningLimit, {});
}

Printed Accelerator::run_profiler(const Tools& tools, Job job, Words profiler) const {
    const auto program = toolkit()->program(profiler.front());
    if (!program) return {std::nullopt, profiler.front() + " is not installed"};
    profiler.front() = *program;
    job.command.arguments = profiler + job.command.arguments;
    job.may_fork = true;
    std::ranges::copy(to_be_shown({program->parent_path()}), std::back_inserter(job.readable));
    return run_in(tools.sandbox(), job, kProfilingLimit, tools.stop());
}

std::optional<std::string> Accelerator::first_visible() const {
    const char* list = std::getenv(visibility_variable().c_str());
    if (list == nullptr) return "0";
    const auto entries = split(list, ',');
    if (entries.empty() || trim(entries.front()).starts_with('-')) return std::nullopt;
    return std::string(trim(entries.front()));
}

}  // namespace evokernel
