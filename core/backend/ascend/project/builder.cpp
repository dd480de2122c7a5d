#include "core/backend/ascend/project/builder.h"

#include "core/backend/ascend/device_rules.h"
#include "core/backend/ascend/halves.h"
#include "core/backend/ascend/launch_syntax.h"
#include "core/backend/ascend/project/header_names.h"
#include "core/backend/ascend/project/kernel_compiler.h"
#include "core/backend/ascend/project/kernel_glue.h"
#include "core/backend/ascend/project/names.h"
#include "core/backend/emulator.h"
#include "core/base/hash.h"
#include "core/base/paths.h"
#include "core/execute/sandbox.h"

namespace evokernel {
namespace {

using Part = ProjectLayout::Part;

constexpr std::uintmax_t kCacheBytes = 96 << 20;

constexpr auto kPrelude = "evokernel_prelude.h";

// What host code can use without including it, since the real headers do. <cmath> is not among them.
constexpr auto kHostStandardHeaders = R"(#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <unordered_set>
#include <vector>
)";

const Words kHostOptions{"-std=c++17", "-fPIC", "-w"};
// An operator's definition and its tiling go to separate libraries, and may both define a name. The logging
// headers of the vendor's repositories get their names from the repository's CMake.
const Words kHostLibraryOptions{"-Wl,--allow-multiple-definition", "-DOPS_UTILS_LOG_SUB_MOD_NAME=\"\"",
                                "-DOPS_UTILS_LOG_PACKAGE_TYPE=\"\""};
// The program that loads the library has the rest, and linking to it again takes longer than compiling.
const Words kLinkOptions{"-shared", "-nodefaultlibs", "-lgcc"};

void require(const tl::expected<void, std::string>& done, const char* part) {
    if (!done) throw BuildFailure(part, done.error());
}

/// With "./" before each, so that no file's name can be an option.
Words as_arguments(Words paths) {
    for (auto& path : paths) path.insert(0, "./");
    return paths;
}

void check_definition(const OperatorDescription& definition, const std::string& family) {
    if (definition.variants.empty()) throw BuildFailure("host", definition.type + " has no types");
    if (!definition.has_tiling)
        throw BuildFailure(
            "host", definition.type + " has no tiling function. Call AICore().SetTiling in its definition");
    const auto is_for = [&](const std::string& chip) {
        return std::ranges::count(definition.chips, chip) > 0;
    };
    if (is_for(family)) return;
    throw BuildFailure(
        "host",
        fmt::format("{} is not defined for this chip. Call AICore().AddConfig(\"{}\") in its definition{}",
                    definition.type, family, is_for("ascend910_93") ? ", or use --chip A3" : ""));
}

/// What is precompiled for the host code. Our own headers are in it only if the project includes them anyway.
std::string host_preamble(const ProjectLayout& layout) {
    std::string preamble = kHostStandardHeaders;
    const auto code = OperatorProject(layout.files_of(Part::Host)).text;
    for (const auto* header : {"register/tilingdata_base.h", "register/op_def_registry.h"}) {
        if (contains(code, header)) preamble += fmt::format("#include \"{}\"\n", header);
    }
    return preamble;
}

/// A six-string file cannot say what its tiling header is called, and its code often guesses wrongly.
std::string header_hint(const ProjectLayout& layout, const std::string& diagnostics) {
    if (!contains(diagnostics, "_tiling.h: No such file")) return "";
    const auto header = std::ranges::find_if(
        layout.files, [](const auto& file) { return file.first.ends_with("_tiling.h"); });
    if (const auto skeleton = unreplaced_skeleton(layout.files))
        return fmt::format("\nName the kernel {0}, and its header {0}_tiling.h, as msopgen does.", *skeleton);
    return header == layout.files.end() ? ""
                                        : fmt::format("\nThe project's tiling header is {}.", header->first);
}

/// The file and the function of an operator's kernel, which are named after it.
std::pair<std::string, std::string> find_kernel(const ProjectLayout& layout, const std::string& type) {
    Words sources = layout.device_files;
    std::erase_if(sources, std::not_fn(is_cpp_source));
    std::ranges::stable_partition(sources,
                                  [&](const fs::path& path) { return path.stem() == snake_case(type); });
    // A definition can give the function another name.
    const bool is_renamed = std::ranges::any_of(layout.host_sources, [&](const std::string& path) {
        return contains(layout.files.at(path), "opInterface.value");
    });
    for (const auto& path : sources) {
        for (const auto& entry : kernel_entries(layout.files.at(path))) {
            if (entry == snake_case(type) || is_renamed) return {path, entry};
        }
    }
    // A header or a macro may define it. If not, the compiler names what is missing.
    if (!sources.empty()) return {sources.front(), snake_case(type)};
    throw BuildFailure(
        "device",
        fmt::format("there is no kernel: op_kernel/{}.cpp, or kernel_src, is missing", snake_case(type)));
}

/// Whether the kernel has its own structure for the tiling data, in place of one that follows the host's.
bool defines_tiling(const ProjectLayout& layout) {
    return std::ranges::any_of(layout.device_files, [&](const std::string& path) {
        return contains(layout.files.at(path), "REGISTER_TILING_DEFAULT");
    });
}

/// The files that the compiler has listed in a rule for make.
Words files_in_rule(const std::string& rule) {
    Words files{""};
    for (std::size_t at = 0; at < rule.size(); ++at) {
        const auto pair = rule.substr(at, 2);
        if (pair == "\\ " || pair == "\\#" || pair == "$$")
            files.back() += rule[++at];
        else if (rule[at] == ' ' || rule[at] == '\n')
            files.emplace_back();
        else
            files.back() += rule[at];
    }
    for (auto& file : files) file = fs::path(file).lexically_normal();
    return files;
}

/// The stand-in for libtorch is included before all else, so the headers that a binding names can be empty.
void write_torch_headers(const fs::path& folder, const ProjectFiles& files) {
    write_file(folder / "pytorch_npu_helper.hpp", "");
    for (const auto& [path, text] : files) {
        for (const auto& name : included_names(text)) {
            const auto top = name.substr(0, name.find('/'));
            const bool is_torch = top == "torch" || top == "ATen" || top == "c10" || top == "pybind11" ||
                                  top == "torch_npu" || top == "runtime" || top == "acl";
            if (is_torch && is_header(name) && !contains(name, "..") && !contains(name, ".h/"))
                write_file(folder / name, "");
        }
    }
}

}  // namespace

ProjectBuilder::ProjectBuilder(const Tools& tools, const Target& target, const ProjectLayout& layout,
                               std::string family)
    : tools_(tools),
      target_(target),
      layout_(layout),
      family_(std::move(family)),
      builds_("projects", kCacheBytes),
      host_library_(build_host() / "host.so"),
      host_(read_file(host_library_.parent_path() / "description")) {
    if (const auto skeleton = unreplaced_skeleton(layout_.files)) {
        if (host_.operators.empty()) return;  // the skeleton's own definition builds
        throw BuildFailure(
            "host",
            fmt::format("redefinition of {0}: msopgen's skeleton, op_host/{1}.cpp, defines it "
                        "too. Name the kernel {1}, and its header {1}_tiling.h, so that they replace it",
                        host_.operators.front().type, *skeleton));
    }
    if (host_.operators.empty())
        throw BuildFailure("host",
                           "no operator is defined. Derive a class from OpDef, and name it in OP_ADD");
    for (const auto& definition : host_.operators) check_definition(definition, family_);
}

fs::path ProjectBuilder::cached(const ProjectFiles& files, std::string_view identity,
                                const std::function<void(const fs::path&)>& make) const {
    const auto key = content_hash({OperatorProject(files).text, identity});
    if (auto folder = builds_.find(key)) return *folder;
    const TemporaryFolder folder(paths::scratch());
    for (const auto& [path, text] : files) write_file(folder.path() / path, text);
    make(folder.path());
    return builds_.adopt(key, folder.path());
}

fs::path ProjectBuilder::build_host() const {
    if (layout_.host_sources.empty())
        throw BuildFailure("host", "there is no host code: op_host/*.cpp, or host_operator_src, is missing");
    const auto program = paths::helper("evokernel-operator-host");
    std::vector includes{stand_ins("include"), paths::shared("emulator")};
    return cached(
        layout_.files_of(Part::Host), build_identity(kHostOptions, includes) + stamp_of(program) + family_,
        [&](const fs::path& folder) {
            includes.push_back(
                tools_.precompiled(kPrecompiled, host_preamble(layout_), kHostOptions, includes));
            const auto options = kHostOptions + kHostLibraryOptions + layout_.host_options +
                                 write_other_names(folder, layout_.files) +
                                 Words{"-include", kPrecompiled, "-o", "host.so"};
            auto sources = layout_.host_sources;
            auto built = tools_.compile(folder, options + as_arguments(sources) + kLinkOptions, includes);
            // Prototypes for graphs are a library of their own, which a repository need not build.
            const auto is_broken_prototype = [&](const std::string& path) {
                return path.ends_with("_proto.cpp") && contains(built.error(), path + ":");
            };
            if (!built && std::erase_if(sources, is_broken_prototype) > 0 && !sources.empty())
                built = tools_.compile(folder, options + as_arguments(sources) + kLinkOptions, includes);
            if (!built) throw BuildFailure("host", built.error() + header_hint(layout_, built.error()));
            // The host code runs here, so it gets a folder of its own, and cannot touch what is
            // cached.
            const TemporaryFolder answers(paths::scratch());
            require(tools_.run(answers.path(),
                               {program, folder / "host.so", family_, "describe", "description"}, {folder}),
                    "host");
            write_file(folder / "description", read_job_file(answers.path() / "description"));
        });
}

Words ProjectBuilder::prepare_kernel(const fs::path& folder, const KernelChoice& choice) const {
    const auto [file, entry] = find_kernel(layout_, host_.operators.at(choice.operator_index).type);
    // Many kernels keep a launcher for direct calls beside them, which nothing calls here.
    const auto unused = [](const std::string&, const std::string&) { return "[](auto...) {}"; };
    for (const auto& [path, text] : layout_.files_of(Part::Device))
        write_file(folder / path, target_.emulator->to_cpp(replace_launches(text, unused)));
    write_file(folder / kPrelude, kernel_prelude(host_, choice, defines_tiling(layout_)));
    // Kernels' libraries name these of the host's, for code that only a direct launch runs.
    write_file(folder / "evokernel_host/toolchain/slog.h", "");
    write_file(folder / "evokernel_host/acl/acl.h",
               "#pragma once\n#include <functional>\nusing aclError = int;\nusing aclrtStream = "
               "void*;\nconstexpr aclError ACL_SUCCESS = 0;\n");
    write_file(folder / kEntry, kernel_entry(host_, choice, file, entry));
    return layout_.device_options + write_other_names(folder, layout_.files) +
           Words{"-I./" + layout_.root + "op_kernel", "-idirafter", "evokernel_host", "-include", kPrelude};
}

void ProjectBuilder::build_kernel(const fs::path& folder, const Words& options) const {
    const auto compile = [&](const Words& definitions, const Words& output) {
        return compile_kernel(tools_, target_, folder, definitions,
                              options + output + Words{"-MD", "-MF", output.back() + ".inputs"});
    };
    const auto done =
        build_cube_half(tools_, folder, OperatorProject(layout_.files_of(Part::Device)).text, compile)
            .and_then([&](const CubeHalf& half) { return link_halves(tools_, folder, half, compile); });
    if (done) return;
    auto message = replace_all(done.error(), fmt::format("In file included from {}:1:\n", kEntry), "");
    if (contains(message, "RegisteredTilingData"))
        message +=
            "\nGET_TILING_DATA needs REGISTER_TILING_DATA_CLASS to name the operator exactly as OP_ADD does.";
    throw BuildFailure("device", message);
}

BuiltKernel ProjectBuilder::kernel(const KernelChoice& choice) const {
    auto includes = target_.include_folders;
    includes.push_back(stand_ins("launch/include"));
    const auto identity = build_identity(target_.compile_flags + kKernelOptions, includes) +
                          kernel_prelude(host_, choice, false) + kernel_entry(host_, choice, "", "") +
                          host_.operators.at(choice.operator_index).type;
    const auto made = cached(layout_.files_of(Part::Device), identity, [&](const fs::path& folder) {
        const auto options = prepare_kernel(folder, choice);
        build_kernel(folder, options);
        const auto file = find_kernel(layout_, host_.operators.at(choice.operator_index).type).first;
        auto refused =
            check_device_rules(tools_.sandbox(), {folder, "./" + file, options, includes}, tools_.stop());
        // A project's kernel is built for the device alone, which passes over host code that nothing calls.
        if (refused) std::erase_if(*refused, [](const Finding& finding) { return finding.rule == "launch"; });
        if (refused && !refused->empty()) throw BuildFailure("device", *refused);
        write_file(folder / "warning", refused ? "" : refused.error());
    });
    BuiltKernel kernel{.object = made / "kernel.o", .warning = read_file(made / "warning")};
    for (const auto& entry : fs::directory_iterator(made)) {
        if (entry.path().extension() == ".inputs")
            kernel.headers = kernel.headers + files_in_rule(read_file(entry));
    }
    for (const auto& path : kernel.headers) {
        if (layout_.files.contains(path)) kernel.sources[path] = layout_.files.at(path);
    }
    // A definition on the command line is source too.
    for (const auto& option : layout_.device_options) {
        if (option.starts_with("-D"))
            kernel.sources[layout_.root + "op_kernel/CMakeLists.txt"] += option.substr(2) + " ";
    }
    return kernel;
}

std::string ProjectBuilder::expanded_kernel(const KernelChoice& choice) const {
    const TemporaryFolder folder(paths::scratch());
    for (const auto& [path, text] : layout_.files) write_file(folder.path() / path, text);
    const auto options =
        prepare_kernel(folder.path(), choice) + Words{"-E", "-ftrack-macro-expansion=0", "-o", "expanded"};
    std::string text;
    for (const bool is_cube : {false, true}) {
        if (is_cube && !may_have_cube_half(OperatorProject(layout_.files_of(Part::Device)).text)) break;
        require(compile_kernel(tools_, target_, folder.path(),
                               is_cube ? Words{"-DEMU_CUBE_HALF", "-DEMU_UNDECLARED_TYPE=Vector"} : Words{},
                               options),
                "device");
        text += read_file(folder.path() / "expanded");
    }
    return text;
}

fs::path ProjectBuilder::binding() const {
    const auto library = paths::helper("libevokernel_torch_stand_in.so");
    std::vector includes{stand_ins("binding/include")};
    const auto make = [&](const fs::path& folder) {
        includes.push_back(
            tools_.precompiled(kPrecompiled, "#include \"torch_stand_in.h\"\n", kHostOptions, includes));
        write_torch_headers(folder / "evokernel_torch", layout_.files_of(Part::Binding));
        const Words options{"-Ievokernel_torch", "-include",           kPrecompiled, "-o",
                            "binding.so",        "-Wl,--no-as-needed", library};
        require(tools_.compile(folder,
                               kHostOptions + options + as_arguments(layout_.binding_sources) + kLinkOptions,
                               includes),
                "binding");
    };
    return cached(layout_.files_of(Part::Binding), build_identity(kHostOptions, includes) + stamp_of(library),
                  make) /
           "binding.so";
}

fs::path ProjectBuilder::link(const Launcher& launcher, const std::string& constants) const {
    std::vector readable{stand_ins("launch/include"), paths::shared("emulator")};
    std::map<std::string, fs::path> objects;
    auto identity = content_hash({launcher.source, constants, target_.emulator->library().string()});
    for (const auto& choice : launcher.kernels)
        identity += (objects[choice.symbol()] = kernel(choice).object).string();
    const auto make = [&](const fs::path& folder) {
        write_file(folder / "evokernel_run.cpp", launcher.source);
        write_file(folder / kConstantsFile, constants);
        Words options{"-std=c++20",     "-fPIC", "-fno-exceptions", "-shared",          "-Wl,--as-needed",
                      "-Wl,-Bsymbolic", "-o",    "kernel.so",       "evokernel_run.cpp"};
        for (const auto& [symbol, object] : objects) {
            options.push_back(symbol + ".o");
            fs::copy_file(object, folder / options.back(), fs::copy_options::overwrite_existing);
            if (objects.size() == 1) continue;
            // Builds of one kernel for several types or keys define the same names in different ways.
            require(tools_.run(folder,
                               {"/usr/bin/objcopy", "--remove-section=.group",
                                "--keep-global-symbol=" + symbol, options.back()},
                               {}),
                    "device");
        }
        require(tools_.compile(folder, options + Words{target_.emulator->library()}, readable), "device");
    };
    return cached({}, identity, make) / "kernel.so";
}

}  // namespace evokernel
