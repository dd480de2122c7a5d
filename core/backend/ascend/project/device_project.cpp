#include "core/backend/ascend/project/device_project.h"

#include <nlohmann/json.hpp>

#include "core/backend/toolchain.h"
#include "core/backend/tools.h"
#include "core/base/hash.h"
#include "core/base/paths.h"
#include "core/task/python_environment.h"

namespace evokernel {
namespace {

constexpr std::uintmax_t kDeviceProjectBytes = 16 << 20;  // of libraries, each with its operators
constexpr auto kInterface = "opp/vendors/customize/op_api";
// Its errors come late in a long log.
constexpr auto kBuild =
    "cd Op && bash ./build.sh >build.log 2>&1 || { grep -i -A3 error build.log || tail -n 20 build.log; exit "
    "1; }";
constexpr auto kInstall = R"(bash Op/build_out/custom_opp_*.run --quiet --install-path="$PWD/opp")";

/// CANN's build scripts are written in Python.
Grant with_python(Grant grant, const fs::path& home, const std::stop_token& stop) {
    const auto python = PythonEnvironment::find(stop);
    auto shown = python.prefixes;
    for (const auto& paths : {python.packages, grant.readable})
        shown.insert(shown.end(), paths.begin(), paths.end());
    grant.readable = to_be_shown(shown);
    std::erase_if(grant.environment,
                  [](const auto& variable) { return variable.starts_with("ASCEND_CUSTOM_OPP_PATH="); });
    for (auto& variable : grant.environment) {
        if (variable.starts_with("PATH="))
            variable.insert(variable.find('=') + 1, python.interpreter.parent_path().string() + ":");
    }
    grant.environment.push_back("HOME=" + home.string());
    return grant;
}

/// What msopgen makes the project of one operator from.
std::string operator_prototype(const HostDescription& host, std::size_t index) {
    const auto definition = Json::parse(host.json).at("operators").at(index);
    Json prototype{{"op", definition.at("type")}, {"attr", Json::array()}};
    std::size_t position = 0;
    for (const std::string side : {"input", "output"}) {
        for (const auto& tensor : definition.at(side + "s")) {
            Json described{{"name", tensor.at("name")},
                           {"param_type", tensor.value("optional", false) ? "optional" : "required"}};
            for (const auto& variant : host.operators.at(index).variants) {
                described["format"].push_back("ND");
                described["type"].push_back(replace_all(variant.at(position).type, "float64", "double"));
            }
            prototype[side + "_desc"].push_back(described);
            ++position;
        }
    }
    for (const auto& declared : definition.at("attributes")) {
        const bool is_required = declared.at("required");
        prototype["attr"].push_back(
            {{"name", declared.at("name")},
             {"param_type", is_required ? "required" : "optional"},
             {"type", replace_all(replace_all(declared.at("kind"), "list of ", "list_"), "str", "string")}});
        if (!is_required) prototype["attr"].back()["default_value"] = declared.at("default");
    }
    return dump(Json::array({prototype}), 2);
}

void replace_sources(const fs::path& project, const ProjectLayout& layout) {
    for (const std::string part : {"op_host/", "op_kernel/"}) {
        for (const auto& entry : fs::directory_iterator(project / part)) {
            if (is_cpp(entry.path())) fs::remove(entry.path());
        }
        for (const auto& [path, text] : layout.files) {
            if (path.starts_with(layout.root + part) && is_cpp(path))
                write_file(project / path.substr(layout.root.size()), text);
        }
    }
}

}  // namespace

fs::path build_project_for_device(const Tools& tools, const Problem& problem, const ProjectLayout& layout,
                                  const HostDescription& host, const Json& plan,
                                  const std::string& constants) {
    const auto& target = find_target(problem.target);
    const auto toolkit = toolkit_for(target);
    const auto generator = toolkit.program("msopgen");
    if (!generator) throw Unavailable("not compiled: the CANN in {} has no msopgen", toolkit.root.string());
    const auto chip = "ai_core-" + replace_all(device_for(tools, problem).name, " ", "");
    const auto launcher = acl_launcher(plan, host, constants);
    const FolderCache builds("device-projects", kDeviceProjectBytes);
    const auto key = content_hash({OperatorProject(layout.files).text, launcher, constants, chip,
                                   fs::canonical(toolkit.compiler).string()});
    if (const auto built = builds.find(key)) return *built / "kernel.so";

    const TemporaryFolder temporary(paths::scratch());
    const auto& folder = temporary.path();
    const auto grant = with_python(toolkit.grant, folder, tools.stop());
    const auto require = [&](std::string_view what, const Words& arguments) {
        if (const auto done = tools.run(folder, arguments, {}, grant); !done)
            throw EnvironmentError("{} failed:\n{}", what, done.error());
    };
    write_file(folder / "launcher.cpp", launcher);
    write_file(folder / kConstantsFile, constants);
    for (std::size_t index = 0; index < host.operators.size(); ++index) {
        write_file(folder / "op.json", operator_prototype(host, index));
        fs::permissions(folder / "op.json", fs::perms::owner_read | fs::perms::owner_write);
        const Words arguments{*generator, "gen", "-i", "op.json", "-c", chip, "-lan", "cpp", "-out", "Op"};
        require("msopgen", index == 0 ? arguments : arguments + Words{"-m", "1"});
    }
    replace_sources(folder / "Op", layout);
    if (const auto built = tools.run(folder, {"/bin/bash", "-c", kBuild}, {}, grant); !built) {
        const auto message = replace_all(built.error(), (folder / "Op/").string(), "");
        if (!contains(message, "op_kernel") && !contains(message, "op_host"))
            throw EnvironmentError("CANN's build.sh failed before it reached the project's sources:\n{}",
                                   message);
        throw BuildFailure(contains(message, "op_kernel") ? "device" : "host", message);
    }
    require("installing the operators", {"/bin/bash", "-c", kInstall});
    require("linking to the operators",
            {host_compiler(), "-std=c++17", "-O1", "-fPIC", "-shared", "launcher.cpp", "-o", "kernel.so",
             fmt::format("-I{}/include", kInterface), "-I" + (toolkit.root / "include").string(),
             fmt::format("-L{}/lib", kInterface), "-L" + (toolkit.root / "lib64").string(), "-lcust_opapi",
             "-lnnopbase", fmt::format("-Wl,-rpath,$ORIGIN/{}/lib", kInterface)});
    fs::remove_all(folder / "Op");
    return builds.adopt(key, folder) / "kernel.so";
}

}  // namespace evokernel
