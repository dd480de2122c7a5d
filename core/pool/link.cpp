#include "core/pool/link.h"

#include <nlohmann/json.hpp>

#include "core/backend/accelerator.h"
#include "core/backend/target.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "core/pool/worker_files.h"

namespace evokernel {
namespace {

constexpr std::string_view kMark = R"({"evokernel":)";
/// A worker that is busy speaks every ten seconds.
constexpr Seconds kSilenceLimit{180};

// Settings come as arguments, so that nothing but the set-up script is ever read as code. It runs in a
// function, which it may leave with `return`, and sees none of them. Only a login shell has `module`, and a
// script that went on without it would leave the worker with the wrong tools.
constexpr auto kPrologue =
    R"(type module &>/dev/null || module() { unset -f module; local file; )"
    R"(for file in /etc/profile.d/*mod*.sh "$MODULESHOME/init/bash"; do )"
    R"([ ! -r "$file" ] || source "$file"; done; )"
    R"(type module &>/dev/null || { echo "the set-up script uses module, which was not found"; exit 1; }; )"
    R"(module "$@"; }; )"
    R"x(set_up() { eval "set --; $(printf %b "$1")"; }; )x"
    R"(set_up "$1" </dev/null >&2 || { echo "the set-up script failed with status $?" >&2; exit 1; }; )"
    R"([ -z "$2" ] || for name in $4; do export "$name=$2"; done; )"
    R"([ -z "$3" ] || export EVOKERNEL_PYTHON="${3/#\~/$HOME}"; )"
    R"(shift 4; [ "$1" != python ] || { shift; set -- "${EVOKERNEL_PYTHON:-python3}" "$@"; }; exec "$@")";
constexpr auto kLoader = "import json, sys; exec(json.loads(sys.stdin.buffer.readline()))";

/// For `printf %b`. A login shell such as tcsh refuses a line break inside quotes.
std::string on_one_line(const std::string& script) {
    return replace_all(replace_all(script, "\\", R"(\0134)"), "\n", R"(\n)");
}

bool needs_emulator(std::string_view name) {
    return !name.empty() &&
           (find_target(name).emulator != nullptr || find_target(name).emulated() != nullptr);
}

std::string visibility_variables() {
    std::string names;
    for (const auto& target : target_names()) {
        if (const auto* accelerator = find_target(target).accelerator)
            names += accelerator->visibility_variable() + " ";
    }
    return names;
}

}  // namespace

std::vector<std::string> devices_of(const Host& host) {
    if (!host.devices.empty()) return host.devices;
    return std::vector<std::string>(static_cast<std::size_t>(host.slurm ? host.slurm->jobs : 1));
}

Link::Link(Shell& shell, std::string device, Tell note)
    : shell_(shell), device_(std::move(device)), note_(std::move(note)) {}

std::string Link::name() const { return shell_.host().name + (device_.empty() ? "" : ", device " + device_); }

bool Link::is_open_for(std::string_view target) const {
    return worker_ && (has_emulator_ || !needs_emulator(target));
}

Shell::Arguments Link::command(const Shell::Arguments& flags) const {
    const auto& host = shell_.host();
    auto words = allocation_ ? allocation_->step() : Shell::Arguments{};
    std::ranges::copy(host.container, std::back_inserter(words));
    words.insert(words.end(), {"bash", "--norc", "-c", kPrologue, "evokernel", on_one_line(host.setup),
                               device_, host.python, visibility_variables()});
    if (!host.is_here()) {
        words.insert(words.end(), {"python", "-B", "-c", kLoader});
        return words;
    }
    words.push_back(paths::program("evokernel-worker"));
    std::ranges::copy(flags, std::back_inserter(words));
    return words;
}

void Link::open(std::string_view target) {
    const auto& host = shell_.host();
    worker_.reset();
    if (host.slurm && !(allocation_ && allocation_->is_running())) {
        note_("waiting in Slurm's queue");
        allocation_.emplace(shell_).wait_until_granted();
        note_(fmt::format("Slurm job {} has started", allocation_->job()));
    }
    Shell::Arguments flags;
    if (host.allow_no_sandbox) flags.emplace_back("--allow-no-sandbox");
    if (host.name != kLocalHost) flags.emplace_back("--needs-device");
    has_emulator_ = host.is_here() || needs_emulator(target);
    worker_.emplace(shell_.start(command(flags)));
    if (!host.is_here()) {
        worker_->send_line(dump(start_script()));
        worker_->send_line(dump({{"kit", worker_version() + (host.builds ? "-built" : "")},
                                 {"folder", host.folder},
                                 {"with_emulator", has_emulator_},
                                 {"arguments", flags}}));
    }
    try {
        await("ready", note_);
    } catch (const EnvironmentError&) {
        worker_.reset();
        throw;
    }
}

Json Link::ask(const Json& order, const Tell& activity) {
    worker_->clear_output();
    worker_->send_line(dump(order));
    try {
        return await("result", activity);
    } catch (const Lost&) {
        worker_.reset();
        throw;
    }
}

Json Link::await(const char* key, const Tell& activity) {
    while (true) {
        auto line = Json::parse(next_marked_line(*worker_, kMark, kSilenceLimit), nullptr, false);
        if (line.is_discarded()) throw Lost("its answer was cut short");
        auto& message = line["evokernel"];
        if (message.contains(key)) return std::move(message[key]);
        if (message.contains("bad_input")) throw InputError("{}", message.value("bad_input", ""));
        if (message.contains("fault")) throw EnvironmentError("{}", message.value("fault", ""));
        if (message.contains("activity")) activity(message.value("activity", ""));
        if (message.contains("note")) note_(message.value("note", ""));
        if (message.contains("send_kit")) {
            note_("installing the worker");
            send_worker(*worker_, shell_.host().builds ? "" : message.value("send_kit", ""));
        }
    }
}

void Link::close() {
    try {
        // Being asked to leave, and not killed, lets the worker remove its folders.
        if (worker_) worker_->send_line("");
        if (worker_) worker_->wait(Seconds(2));
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): a later worker sweeps them up
    }
    worker_.reset();
    allocation_.reset();
}

}  // namespace evokernel
