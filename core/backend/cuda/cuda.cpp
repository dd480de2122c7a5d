#include "core/backend/cuda/cuda.h"

#include <sstream>

#include "core/backend/cuda/nsight.h"
#include "core/backend/profiler_csv.h"
#include "core/backend/toolchain.h"
#include "core/base/environment.h"
#include "core/base/folder_cache.h"
#include "core/base/hash.h"
#include "core/base/paths.h"
#include "core/execute/sandbox.h"

namespace evokernel {
namespace {

constexpr Seconds kMonitorLimit{60};
constexpr auto kHostCode = "kernel.cudafe1.cpp";

constexpr std::int64_t kLeastFlushBytes = 256 << 20;

/// An H100's figures, for which kernels are written where no GPU has been seen.
Hardware usual_gpu() {
    return {.name = "a CUDA GPU",
            .cores = 132,
            .vector_lanes = 4,
            .vector_registers = 255,
            .local_bytes = 227 << 10,
            .shared_cache_bytes = 50 << 20,
            .architecture = "sm_90"};
}

/// Hopper's own instructions need its "a" variant, for which `-arch` would also make plain PTX, and fail.
std::string architecture_flag(const std::string& architecture) {
    return architecture == "sm_90" ? "-gencode=arch=compute_90a,code=sm_90a" : "-arch=" + architecture;
}

Printed monitor(const std::string& id, const Words& query, const std::stop_token& stop) {
    return run_to_end(trusted_command(Words{"nvidia-smi", "--id=" + id} + query), kMonitorLimit, stop);
}

/// The device files that CUDA opens. A GPU's own has its minor number, which need not be its index.
std::vector<fs::path> device_files(const std::string& id) {
    std::vector<fs::path> files{"/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools",
                                "/dev/nvidia-caps", "/dev/dxg"};
    const auto details = monitor(id, {"--query"}, {});
    for (const auto line : split(details.text, '\n')) {
        if (trim(line).starts_with("Minor Number"))
            files.emplace_back(fmt::format("/dev/nvidia{}", trim(line.substr(line.find(':') + 1))));
    }
    return files;
}

Hardware hardware_from(const std::string& name, const std::string& description) {
    std::map<std::string, std::int64_t> facts;
    std::istringstream lines(description);
    for (std::string fact; lines >> fact;) lines >> facts[fact];
    auto hardware = usual_gpu();
    hardware.name = name;
    hardware.cores = static_cast<int>(facts["cores"]);
    hardware.local_bytes = facts["shared_bytes"];
    hardware.shared_cache_bytes = facts["cache_bytes"];
    hardware.architecture = fmt::format("sm_{}{}", facts["major"], facts["minor"]);
    // Two transfers in each cycle.
    hardware.memory_bytes_per_second =
        2e3 * static_cast<double>(facts["memory_khz"] * facts["memory_bits"]) / 8;
    return hardware;
}

class Cuda final : public Accelerator {
public:
    Load load(const Card& card, const std::stop_token& stop) const override {
        const auto ask = [&](const char* query) {
            auto answer = monitor(card.id, {query, "--format=csv,noheader,nounits"}, stop);
            if (!answer.succeeded()) throw EnvironmentError("nvidia-smi failed: {}", trim(answer.text));
            return answer.text;
        };
        Load load{std::strtod(ask("--query-gpu=utilization.gpu").c_str(), nullptr)};
        const auto processes = ask("--query-compute-apps=pid");
        for (const auto line : split(processes, '\n')) load.processes.emplace(trim(line));
        return load;
    }

    bool has_run_on_hardware() const override { return true; }
    std::string visibility_variable() const override { return "CUDA_VISIBLE_DEVICES"; }

    /// PyTorch brings its own CUDA libraries, which the toolkit's would displace.
    Grant grant_for_pytorch(const Card& card) const override {
        auto grant = card.grant;
        std::erase_if(grant.environment,
                      [](const auto& variable) { return variable.starts_with("LD_LIBRARY_PATH="); });
        grant.environment.push_back("NVCC=" + shell_quoted(toolkit()->compiler.string()));
        return grant;
    }

    Words export_flags(const std::string& architecture) const override {
        return {architecture_flag(architecture)};
    }

    /// The host's part: without the bodies of device functions, in which PTX is allowed.
    tl::expected<std::string, std::string> preprocess(const Toolchain& toolchain, const Problem& problem,
                                                      const std::string& source) const override {
        const auto library = toolchain.build(problem, source);
        if (!library) return tl::unexpected(library.error());
        // The build has left it with those bodies under `#if 0`.
        const TemporaryFolder folder(paths::scratch());
        const auto code = read_job_file(library->parent_path() / kHostCode);
        write_file(folder.path() / kHostCode, code);
        for (const auto* nvccs_own : {"kernel.cudafe1.stub.c", "crt/host_runtime.h"})
            write_file(folder.path() / nvccs_own, "");
        const auto done = toolchain.tools().compile(
            folder.path(), {"-std=c++20", "-E", "-w", kHostCode, "-o", "expanded"}, {});
        if (code.empty() || !done)
            throw EnvironmentError("this nvcc's {} cannot be checked: {}", kHostCode,
                                   done ? "it is missing" : done.error());
        return read_job_file(folder.path() / "expanded");
    }

    std::string kept_file() const override { return kHostCode; }

    Words link_flags(const std::string& architecture) const override {
        // With the shared run-time library, what a candidate calls shows among its imports.
        return {architecture_flag(architecture),
                "-cudart",
                "shared",
                "-shared",
                "-Xcompiler",
                "-fPIC",
                "--keep",
                "-Xlinker=--as-needed",
                "-lcuda",
                "-Xlinker=-rpath," + (toolkit()->root / "lib64").string()};
    }

    tl::expected<Profile, std::string> profile(const Tools& tools, Job job, const Card&,
                                               double) const override {
        const auto log = job.command.directory / "ncu.csv";
        // CUDA reads /proc/self, which Landlock grants only to a job's first process, and here that is ncu.
        if (tools.sandbox().isolation() == Isolation::Landlock) job.readable.emplace_back("/proc");
        // Setting the clocks would disturb the GPU's other users.
        const auto printed =
            run_profiler(tools, std::move(job),
                         {"ncu", "--csv", "--page", "raw", "--print-units", "base", "--clock-control", "none",
                          "--launch-count", "64", "--metrics", nsight_metrics(), "--log-file", log});
        if (!fs::exists(log)) return tl::unexpected<std::string>(abridge(printed.text, 300));
        return read_nsight_csv(read_job_file(log));
    }

private:
    Found<Toolkit> find_toolkit() const override {
        fs::path compiler = fs::path(environment_variable("CUDA_HOME")) / "bin/nvcc";
        if (!compiler.is_absolute())
            compiler = paths::find_on_path("nvcc").value_or("/usr/local/cuda/bin/nvcc");
        if (!fs::exists(compiler)) {
            return tl::unexpected<Lack>(
                {fmt::format("there is no {}", compiler.string()),
                 "Install the CUDA Toolkit, 12.0 or later, and put nvcc on PATH or set CUDA_HOME"});
        }
        compiler = fs::canonical(compiler);
        const auto root = compiler.parent_path().parent_path();
        Words libraries{root / "lib64", root / "lib"};
        // Containers and some clusters keep the driver's library outside the loader's usual places.
        const auto search_path = environment_variable("LD_LIBRARY_PATH");
        for (const fs::path folder : split(search_path, ':')) {
            if (folder.is_absolute() && fs::exists(folder / "libcuda.so.1")) libraries.push_back(folder);
        }
        std::vector<fs::path> shown(libraries.begin(), libraries.end());
        shown.insert(shown.end(), {root, "/etc/nvcc.profile", "/opt/nvidia/nsight-compute"});
        return Toolkit{root,
                       compiler,
                       "cuda:libcudart.so",
                       {{"LD_LIBRARY_PATH=" + join(libraries, ":")}, to_be_shown(shown)}};
    }

    Found<Card> find_card(const Toolkit& toolkit, const Sandbox& sandbox) const override {
        const auto lack = [](std::string_view cause) {
            return tl::unexpected<Lack>(
                {fmt::format("there is no GPU to use ({})", abridge(trim(cause), 300)),
                 "Install NVIDIA's driver, or name a host that has a GPU in hosts.toml"});
        };
        const auto visible = first_visible();
        if (!paths::find_on_path("nvidia-smi")) return lack("nvidia-smi is not installed");
        if (!visible) return lack("CUDA_VISIBLE_DEVICES hides them all");
        const auto listing =
            monitor(*visible, {"--query-gpu=uuid,name,compute_mode", "--format=csv,noheader"}, {});
        const auto cells = parse_csv(listing.text).front();
        if (!listing.succeeded() || cells.size() < 3) return lack(listing.text);

        Card card{.id = cells[0], .grant = toolkit.grant, .is_shared = cells[2] == "Default"};
        card.grant.environment =
            card.grant.environment + Words{"CUDA_VISIBLE_DEVICES=" + card.id, "CUDA_CACHE_DISABLE=1"};
        card.grant.devices = device_files(card.id);
        // Opening it takes half a second, and a driver opens for one process at a time.
        const FolderCache known("cards", 1 << 20);
        const auto key = content_hash({listing.text, toolkit.root.string(), name_of(sandbox.isolation())});
        auto folder = known.find(key);
        if (!folder) {
            const auto opened = open_device(toolkit, card.grant, sandbox);
            if (!opened.succeeded())
                return lack(fmt::format("{} does not open in the sandbox: {}", cells[1], opened.text));
            const TemporaryFolder fresh(paths::scratch());
            write_file(fresh.path() / "facts", opened.text);
            folder = known.adopt(key, fresh.path());
        }
        card.hardware = hardware_from(cells[1], read_file(*folder / "facts"));
        card.flush_bytes = std::max(2 * card.hardware.shared_cache_bytes, kLeastFlushBytes);
        return card;
    }
};

}  // namespace

Target cuda_target() {
    static const Cuda kAccelerator;
    const Words flags{"-std=c++20", "-O3", "--expt-relaxed-constexpr"};
    return {.name = "cuda",
            .extension = ".cu",
            .default_fit = Fit::None,
            .hardware = usual_gpu(),
            .compile_flags = flags,
            .slowest_flops = 2e9,
            .headers = allow_list("cuda-headers"),
            .symbols = allow_list("cuda-symbols"),
            .allows_device_assembly = true,
            .destination = {"cuda",
                            "nvcc",
                            "NVCC",
                            flags,
                            {"-Xcompiler=-fPIC,-fno-gnu-unique", "-shared", "-w", "-Xlinker=--as-needed",
                             "-lcuda"}},
            .accelerator = &kAccelerator};
}

}  // namespace evokernel
