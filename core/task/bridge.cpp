#include "core/task/bridge.h"

#include <nlohmann/json.hpp>

#include <csignal>
#include <set>

#include "core/base/hash.h"
#include "core/base/machine.h"
#include "core/base/paths.h"
#include "core/task/libraries.h"

namespace evokernel {
namespace {

constexpr Seconds kTimeLimit{600};
constexpr auto kTaskFolder = "_/_/_/_/_/_/_/task";

/// The variable `name`, which lists `folders` and then what a device's toolkit adds.
std::string search_path(const std::string& name, const std::vector<fs::path>& folders, const Grant& grant) {
    std::vector<std::string> entries(folders.begin(), folders.end());
    for (const auto& variable : grant.environment) {
        if (variable.starts_with(name + "=")) entries.push_back(variable.substr(name.size() + 1));
    }
    return name + "=" + join(entries, ":");
}

std::vector<std::string> bridge_environment(const PythonEnvironment& python, const fs::path& home,
                                            const fs::path& compile_cache, const Grant& grant) {
    auto packages = python.packages;
    packages.insert(packages.begin(), paths::shared("python"));
    return {
        search_path("PYTHONPATH", packages, grant),
        search_path("LD_LIBRARY_PATH", python.libraries, grant),
        "PYTHONDONTWRITEBYTECODE=1",
        "PYTHONHASHSEED=0",
        "PYTHONUNBUFFERED=1",
        "HOME=" + home.string(),
        "TMPDIR=" + (compile_cache / "tmp").string(),
        "USER=evokernel",
        "TORCH_DEVICE_BACKEND_AUTOLOAD=0",  // torch_npu fails to load where CANN is hidden
        "TORCHINDUCTOR_CACHE_DIR=" + compile_cache.string(),
        "TORCHINDUCTOR_COMPILE_THREADS=1",
        "OPENBLAS_NUM_THREADS=1",
        // A fair baseline: the threads that a candidate gets, and no page faults on its outputs.
        fmt::format("OMP_NUM_THREADS={}", this_machine().cores),
        "OMP_PROC_BIND=true",
        "OMP_PLACES=cores",
        "KMP_BLOCKTIME=5",
        "MALLOC_MMAP_MAX_=0",
        "MALLOC_TRIM_THRESHOLD_=2147483647",
    };
}

std::string last_lines(std::string_view output) {
    return std::string(trim(output.substr(output.size() - std::min<std::size_t>(output.size(), 2000))));
}

}  // namespace

Bridge::Bridge(const Sandbox& sandbox, std::stop_token stop, Serves serves, Grant grant)
    : sandbox_(sandbox),
      stop_(std::move(stop)),
      serves_(serves),
      grant_(std::move(grant)),
      exchange_(paths::scratch()) {}

const PythonEnvironment& Bridge::python() {
    if (!python_) python_ = PythonEnvironment::find(stop_);
    return *python_;
}

void Bridge::start() {
    const auto& python = this->python();
    const bool serves_tasks = serves_ == Serves::Tasks;
    const auto compile_cache = (serves_tasks ? paths::user_cache() : exchange_.path()) / "torch-compile";
    fs::create_directories(compile_cache / "tmp");
    Job job{.command = {.arguments = {python.interpreter, "-m", "evokernel_bridge",
                                      serves_tasks ? "tasks" : "candidates"},
                        .environment = bridge_environment(python, exchange_.path(), compile_cache, grant_),
                        .directory = exchange_.path()},
            .readable = python.prefixes,
            .writable = {exchange_.path(), compile_cache},
            .memory_bytes = this_machine().memory_bytes,
            .file_bytes = this_machine().memory_bytes,
            .may_fork = true};
    job.readable.insert(job.readable.end(), python.packages.begin(), python.packages.end());
    job.readable.push_back(paths::shared("python"));
    std::ranges::copy(to_be_shown(python.libraries), std::back_inserter(job.readable));
    job.readable.insert(job.readable.end(), shown_.begin(), shown_.end());

    // conda's torch.compile finds its headers by this variable, and its compiler may be the only one.
    for (const auto& prefix : python.prefixes) {
        if (!fs::is_directory(prefix / "conda-meta")) continue;
        job.command.environment.push_back("CONDA_PREFIX=" + prefix.string());
        job.command.environment.push_back("PATH=/usr/bin:/bin:" + (prefix / "bin").string());
    }
    if (grant_.devices.empty()) job.command.environment.emplace_back("CUDA_VISIBLE_DEVICES=");
    auto process = sandbox_.start(grant_.given_to(job), stop_);
    if (!process.read_line(kTimeLimit)) {
        process.wait(Seconds(1));
        throw EnvironmentError("PyTorch did not start in {}:\n{}", python.interpreter.string(),
                               last_lines(process.output()));
    }
    process_.emplace(std::move(process));
}

void Bridge::show(const fs::path& folder) {
    if (!fs::is_directory(folder) || std::ranges::count(shown_, folder) > 0) return;
    shown_.push_back(folder);
    process_.reset();
}

Bridge::Conversation Bridge::open(const Problem& problem, Json request, const std::vector<fs::path>& files) {
    require_same_libraries(problem.task, python());
    if (!process_) start();
    request["packages"] = python().packages;
    request["task"] = encode(problem.task);
    request["sizes"] = problem.sizes;
    request["varying"] = Json::object();
    for (const auto& [name, values, weights] : problem.varying) request["varying"][name] = values;
    request["dtype"] = problem.dtype ? name_of(*problem.dtype) : "";
    request["eval"] = problem.eval;
    request["threads"] = this_machine().cores;
    return {*this, problem.task.name, std::move(request), files};
}

Bridge::Conversation::Conversation(Bridge& bridge, std::string task_name, Json request,
                                   const std::vector<fs::path>& files)
    : bridge_(bridge),
      task_name_(std::move(task_name)),
      root_(bridge.exchange_.path()),
      folder_(root_.path() / kTaskFolder) {
    fs::create_directories(folder_);
    for (const auto& file : files) fs::copy_file(file, folder_ / file.filename());
    request["root"] = root_.path();
    request["folder"] = folder_;
    bridge_.process_->clear_output();
    bridge_.process_->send_line(dump(request));
}

Bridge::Conversation::~Conversation() {
    // A child that was left in mid-answer would confuse the next conversation.
    if (!finished_) bridge_.process_.reset();
}

Json Bridge::Conversation::next_message() {
    auto& process = *bridge_.process_;
    const auto line = process.read_line(kTimeLimit);
    if (process.timed_out())
        throw InputError("{}.py: PyTorch took over {:.0f} s on it", task_name_, kTimeLimit.count());
    auto message = Json::parse(line.value_or(""), nullptr, false);
    if (!message.is_object())
        throw EnvironmentError("PyTorch ended unexpectedly:\n{}", last_lines(process.output()));
    return message;
}

Json Bridge::Conversation::receive() {
    auto message = next_message();
    if (message.contains("result")) return std::move(message["result"]);
    if (message.contains("exit")) {
        if (const int status = message.value("exit", 0); status == -SIGKILL || status == -SIGTERM) {
            throw EnvironmentError(
                "{}.py: this machine ended PyTorch (status {}), most likely for lack of memory", task_name_,
                status);
        }
        throw InputError("{}.py: PyTorch crashed or ran out of memory on it (status {})", task_name_,
                         message.value("exit", 0));
    }
    finish();
    if (message.contains("task_error")) throw InputError("{}", message.value("task_error", ""));
    throw BridgeFault("the PyTorch bridge failed on {}.py:\n{}", task_name_, message.value("fault", ""));
}

Json Bridge::Conversation::ask(const Json& message) {
    bridge_.process_->send_line(dump(message));
    return receive();
}

void Bridge::Conversation::finish() {
    if (!next_message().value("reusable", false)) bridge_.process_.reset();
    finished_ = true;
}

const std::string& bridge_version() {
    static const std::string version = [] {
        const fs::directory_iterator entries(paths::shared("python") / "evokernel_bridge");
        const auto runtime = paths::shared("python") / "evokernel_runtime";
        std::string code;
        for (const auto* name : {"quiet.py", "sizes.py", "tensors.py"}) code += read_file(runtime / name);
        for (const auto& file : std::set<fs::path>(begin(entries), end(entries))) {
            if (file.extension() == ".py") code += read_file(file);
        }
        return content_hash({code});
    }();
    return version;
}

}  // namespace evokernel
