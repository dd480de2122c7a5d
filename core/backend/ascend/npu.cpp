#include "core/backend/ascend/ascend.h"
#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/msprof.h"
#include "core/backend/ascend/npu_table.h"
#include "core/backend/toolchain.h"
#include "core/base/environment.h"
#include "core/base/paths.h"

namespace evokernel {
namespace {

constexpr Seconds kToolLimit{60};
constexpr auto kDriverLibraries =
    "/usr/local/Ascend/driver/lib64/common:/usr/local/Ascend/driver/lib64/driver";

Hardware real_hardware(const Chip& chip, const std::string& name) {
    auto hardware = hardware_of(chip);
    hardware.name = "Ascend " + name;
    hardware.architecture = "dav-2201";
    hardware.memory_bytes_per_second = chip.memory_tb_per_s * 1e12;
    return hardware;
}

/// Where CANN 8.5 and 8.3 keep it, for root and for other users.
std::optional<fs::path> find_set_up_script() {
    std::vector<fs::path> folders;
    if (const fs::path named = environment_variable("ASCEND_HOME_PATH"); named.is_absolute()) {
        folders = {named, named.parent_path()};
    } else {
        for (const auto& parent :
             {fs::path(environment_variable("HOME")) / "Ascend", fs::path("/usr/local/Ascend")})
            folders.insert(folders.end(), {parent / "cann", parent / "ascend-toolkit"});
    }
    for (const auto& folder : folders) {
        if (auto script = folder / "set_env.sh"; fs::exists(script)) return script;
    }
    return std::nullopt;
}

/// What `script` sets, and nothing of the user's own.
std::map<std::string, std::string> variables_set_by(const fs::path& script) {
    const auto printed =
        run_to_end({{"/bin/bash", "-c", R"(source "$0" >/dev/null 2>&1; env -0)", script},
                    {"PATH=/usr/bin:/bin", fmt::format("LD_LIBRARY_PATH={}", kDriverLibraries)}},
                   kToolLimit, {});
    std::map<std::string, std::string> variables;
    for (const auto variable : split(printed.text, '\0')) {
        const auto equals = variable.find('=');
        variables.emplace(variable.substr(0, equals), variable.substr(equals + 1));
    }
    for (const auto* shells_own : {"PWD", "OLDPWD", "SHLVL", "_"}) variables.erase(shells_own);
    return variables;
}

Printed monitor(const std::stop_token& stop) {
    return run_to_end(trusted_command({"npu-smi", "info"}), kToolLimit, stop);
}

class Ascend final : public Accelerator {
public:
    Load load(const Card& card, const std::stop_token& stop) const override {
        const auto printed = monitor(stop);
        const auto devices = read_npu_table(printed.text);
        if (!devices.contains(card.id))
            throw EnvironmentError("npu-smi no longer lists device {}: {}", card.id,
                                   abridge(trim(printed.text), 300));
        return devices.at(card.id).load;
    }

    std::string visibility_variable() const override { return "ASCEND_RT_VISIBLE_DEVICES"; }

    /// An operator project's operators are installed there.
    void show_beside(const fs::path& library, Job& job) const override {
        const auto operators = library.parent_path() / "opp";
        if (!fs::exists(operators)) return;
        job.readable.push_back(operators);
        job.command.environment.push_back("ASCEND_CUSTOM_OPP_PATH=" +
                                          (operators / "vendors/customize").string());
    }

    tl::expected<std::string, std::string> preprocess(const Toolchain& toolchain, const Problem& problem,
                                                      const std::string& source) const override {
        auto emulated = problem;
        emulated.target = "ascend-emu";
        return toolchain.preprocess(emulated, source);
    }

    Words link_flags(const std::string& architecture) const override {
        return {"--npu-arch=" + architecture, "-shared", "-fPIC"};
    }

    tl::expected<Profile, std::string> profile(const Tools& tools, Job job, const Card& card,
                                               double bytes) const override {
        const auto folder = job.command.directory;
        const auto printed =
            run_profiler(tools, std::move(job),
                         {"msprof", "op", "--output=" + (folder / "profile").string(),
                          "--aic-metrics=PipeUtilization,Memory,ResourceConflictRatio", "--launch-count=64"});
        if (!printed.succeeded()) return tl::unexpected<std::string>(abridge(printed.text, 300));
        return read_msprof_folder(folder, card.hardware, bytes);
    }

private:
    Found<Toolkit> find_toolkit() const override {
        const auto script = find_set_up_script();
        if (!script) {
            return tl::unexpected<Lack>({"CANN's set_env.sh was not found",
                                         "Install CANN 8.5 or later, set ASCEND_HOME_PATH, or name a host "
                                         "that has it in hosts.toml"});
        }
        auto variables = variables_set_by(*script);
        Toolkit toolkit{.root = variables.emplace("ASCEND_HOME_PATH", script->parent_path()).first->second,
                        .runtime = "acl:libascendcl.so",
                        .program_folders = {"bin", "compiler/ccec_compiler/bin", "tools/profiler/bin",
                                            "python/site-packages/bin"}};
        const auto compiler = toolkit.program("bisheng");
        if (!compiler) {
            return tl::unexpected<Lack>({fmt::format("the CANN in {} has no bisheng", toolkit.root.string()),
                                         "Install the whole toolkit package, 8.5 or later"});
        }
        toolkit.compiler = *compiler;
        if (!toolkit.program("msopgen"))
            toolkit.lacks["msopgen"] = {"it is missing, so operator projects cannot be built",
                                        "Install CANN's whole toolkit package"};
        for (const auto& [name, value] : variables)
            toolkit.grant.environment.push_back(fmt::format("{}={}", name, value));
        toolkit.grant.readable = to_be_shown({script->parent_path(), toolkit.root, "/etc/ascend_install.info",
                                              "/etc/hdcBasic.cfg", "/etc/os-release"});
        return toolkit;
    }

    Found<Card> find_card(const Toolkit& toolkit, const Sandbox& sandbox) const override {
        const auto lack = [](std::string_view cause,
                             const char* remedy =
                                 "Install Ascend's driver, or name a host that has an NPU in hosts.toml") {
            return tl::unexpected<Lack>(
                {fmt::format("there is no NPU to use ({})", abridge(trim(cause), 300)), remedy});
        };
        const auto visible = first_visible();
        if (!paths::find_on_path("npu-smi")) return lack("npu-smi is not installed");
        if (!visible) return lack("ASCEND_RT_VISIBLE_DEVICES hides them all");
        const auto printed = monitor({});
        const auto devices = read_npu_table(printed.text);
        if (devices.empty()) return lack(printed.text);
        // A container lists its devices under their own ids, and ACL counts them from 0.
        const auto chosen = devices.size() == 1 && *visible == "0" ? devices.begin() : devices.find(*visible);
        if (chosen == devices.end())
            return lack("npu-smi lists no device " + *visible, "Choose one that it lists");
        const auto& [id, npu] = *chosen;
        if (npu.health == "Critical")
            return lack(fmt::format("the health of device {} is critical", id), "Choose another");

        Card card{.id = id, .chip = npu.chip, .times_whole_call = true};
        try {
            card.hardware = real_hardware(find_chip(card.chip), npu.chip);
        } catch (const InputError& unknown) {
            return lack(
                unknown.what(),
                "Only Atlas A2 is supported, and not A3, 310P or 950. For another A2 chip, add its figures "
                "under resources/chips in your configuration folder");
        }
        card.flush_bytes = 2 * card.hardware.shared_cache_bytes;
        Printed opened;
        // Where only its own file is shown, the device may count as the first.
        for (const auto& number : {id, std::string("0")}) {
            card.grant = toolkit.grant;
            card.grant.environment.insert(card.grant.environment.begin(),
                                          "ASCEND_RT_VISIBLE_DEVICES=" + number);
            card.grant.devices = {"/dev/davinci" + id, "/dev/davinci_manager", "/dev/devmm_svm",
                                  "/dev/hisi_hdc"};
            opened = open_device(toolkit, card.grant, sandbox);
            if (opened.succeeded()) return card;
            if (sandbox.isolation() == Isolation::None && devices.size() > 1) break;
        }
        return lack(fmt::format("device {} does not open in the sandbox: {}", id, opened.text),
                    "Check that you are in the driver's group, usually HwHiAiUser");
    }
};

}  // namespace

Target ascend_target() {
    static const Ascend kAccelerator;
    const auto chip = find_chip("");
    const Words flags{"-std=c++17", "-O2", "-DASCENDC_DUMP=0"};
    return {.name = "ascend",
            .extension = ".asc",
            .default_fit = Fit::None,
            .hardware = real_hardware(chip, chip.name),
            .compile_flags = flags,
            .slowest_flops = 2e8,
            .headers = allow_list("ascend-emu-headers"),  // one source serves the emulator and the device
            .symbols = allow_list("ascend-symbols"),
            .compiler_adds_imports = true,
            .destination = {"npu",
                            "bisheng",
                            "BISHENG",
                            flags + Words{"--npu-arch=dav-2201"},
                            {"-fPIC", "-shared", "-w"}},
            .accelerator = &kAccelerator,
            .build_project = build_operator_project};
}

}  // namespace evokernel
