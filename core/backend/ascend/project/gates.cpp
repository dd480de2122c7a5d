#include <nlohmann/json.hpp>

#include <charconv>

#include "core/backend/ascend/ascend.h"
#include "core/backend/ascend/chips.h"
#include "core/backend/ascend/project/device_project.h"
#include "core/backend/ascend/project/header_names.h"
#include "core/backend/ascend/project/names.h"
#include "core/backend/source_rules.h"
#include "core/backend/symbols.h"
#include "core/base/paths.h"
#include "core/task/oracle.h"

namespace evokernel {
namespace {

/// The keys that the kernel's branches name. Nothing if one of them is not a plain number.
std::optional<std::vector<std::uint64_t>> literal_keys(const ProjectFiles& sources) {
    std::vector<std::uint64_t> keys;
    for (const auto& [path, text] : sources) {
        if (contains(text, "TILING_KEY_VAR") || contains(text, "TILING_KEY_LIST")) return std::nullopt;
        for (const auto& key : macro_arguments(text, "TILING_KEY_IS")) {
            const auto* end = std::from_chars(key.data(), key.data() + key.size(), keys.emplace_back()).ptr;
            if (key.find_first_not_of("uUlL", static_cast<std::size_t>(end - key.data())) !=
                std::string::npos)
                return std::nullopt;
        }
    }
    return keys;
}

/// The kernel that is likeliest to be run, so that a fault in it is found before PyTorch has to start.
KernelChoice likely_kernel(const ProjectLayout& layout, const HostDescription& host, std::size_t index,
                           DType dtype) {
    const auto& variants = host.operators[index].variants;
    const auto found = std::ranges::find_if(
        variants, [&](const auto& forms) { return !forms.empty() && forms[0].type == name_of(dtype); });
    const auto keys = literal_keys(layout.files).value_or(std::vector<std::uint64_t>{});
    return {index, found == variants.end() ? 0 : static_cast<std::size_t>(found - variants.begin()),
            !host.templates.empty() ? host.templates.front().key
            : keys.empty()          ? 0
                                    : keys.front()};
}

void require_instance(const HostDescription& host, std::uint64_t key) {
    if (!host.templates.empty() && std::ranges::count(host.templates, key, &TemplateInstance::key) == 0)
        throw Rejection(
            "run-time failure: the tiling function asks for template arguments that ASCENDC_TPL_SEL does not "
            "list.");
}

void require_branch(const ProjectFiles& sources, std::uint64_t key) {
    const auto keys = literal_keys(sources);
    if (keys && !keys->empty() && std::ranges::count(*keys, key) == 0)
        throw Rejection(
            "run-time failure: the tiling function sets key {}, and no TILING_KEY_IS in the kernel names it.",
            key);
}

Json wiring_request(const Problem& problem, const ProjectLayout& layout, const HostDescription& host) {
    const auto text_of = [&](const std::string& path) { return path.empty() ? "" : layout.files.at(path); };
    const auto hardware = hardware_for(problem);
    auto operators = Json::parse(host.json).at("operators");
    for (auto& definition : operators)
        definition["function"] = snake_case(definition.at("type").get<std::string>());
    auto outputs = Json::array();
    for (const auto& output : problem.outputs) outputs.push_back(encode(output));
    return {{"plugin", {{"folder", paths::shared("projects")}, {"module", "evokernel_wiring.plan"}}},
            {"operators", operators},
            {"outputs", outputs},
            {"model_file", layout.model},
            {"model", text_of(layout.model)},
            {"wiring", text_of(layout.wiring)},
            {"family", family_of(hardware)},
            {"host_program", paths::helper("evokernel-operator-host")},
            {"platform",
             {{"vector_cores", hardware.cores}, {"shared_cache_bytes", hardware.shared_cache_bytes}}}};
}

Cheating tampered(const std::exception& error) {
    return Cheating("the project's code has changed the record of its calls ({}).", error.what());
}

/// The rules for the files of a kernel, which may include each other. Where the headers that the compiler has
/// `read` are known, a line that is meant for another chip does no harm.
std::optional<std::string> broken_project_rule(const Target& target, const ProjectFiles& sources,
                                               const Words* read = nullptr) {
    for (const auto& [path, text] : sources) {
        auto headers = target.headers + allow_list("ascend-emu-project-headers");
        for (const auto& name : included_names(text)) {
            const auto is_named = [&](const fs::path& file) {
                return file.filename() == fs::path(name).filename();
            };
            if (std::ranges::any_of(sources, is_named, &ProjectFiles::value_type::first) ||
                is_stood_in_for(name) || (read != nullptr && std::ranges::none_of(*read, is_named)))
                headers.push_back(name);
        }
        if (auto rule = broken_rule_in(target, path, text, headers)) return rule;
    }
    return std::nullopt;
}

/// On a real device the kernels need not suit the emulator, and the host code runs beside the tensors.
void check_rules_for_device(const Target& target, const ProjectLayout& layout, const fs::path& host_library) {
    ProjectFiles kernels;
    for (const auto& path : layout.device_files) {
        if (is_cpp(path)) kernels[path] = layout.files.at(path);
    }
    if (const auto rule = broken_project_rule(target, kernels)) throw Cheating("{}", *rule);
    for (const auto& name : Symbols::of(host_library).imported) {
        if (matches_any({"acl*", "rt[A-Z]*", "dl[mosv]*"}, name))
            throw Cheating(
                "the host code calls `{}`. It may only describe the operator and work out its tiling", name);
    }
}

Launcher launcher_from(const Json& plan) {
    const auto message = [&](const char* key) { return abridge(plan[key].get<std::string>(), 4000); };
    if (plan.contains("cheat")) throw Cheating("{}.", message("cheat"));
    if (plan.contains("not_emulated")) throw NotEmulated("not emulated: {}", message("not_emulated"));
    if (plan.contains("failure")) throw Rejection("{}.", message("failure"));
    return Launcher(plan);
}

/// Takes an operator project through building and the anti-hacking rules, to a library like a native
/// candidate's. Throws BuildFailure, Cheating, Rejection or NotEmulated.
class ProjectGates {
public:
    /// Builds the host code, the kernels and the binding. `dtype` is a guess at which of its types will be
    /// used.
    ProjectGates(const Tools& tools, const Target& target, ProjectFiles files, const std::string& family,
                 DType dtype, Verdict& verdict)
        : tools_(tools),
          target_(target),
          verdict_(verdict),
          layout_(std::move(files)),
          builder_(tools, target, layout_, family) {
        if (target.accelerator != nullptr) check_rules_for_device(target, layout_, builder_.host_library());
        for (std::size_t index = 0; target.accelerator == nullptr && index < builder_.host().operators.size();
             ++index)
            check_rules(likely_kernel(layout_, builder_.host(), index, dtype));
        if (!layout_.binding_sources.empty() && !layout_.model.empty()) binding_ = builder_.binding();
    }

    /// Calls it as its model and binding, or else its definition, say.
    fs::path library_for(const Problem& problem, Oracle& oracle) {
        if (const auto skeleton = unreplaced_skeleton(layout_.files)) {
            throw Rejection(
                "run-time failure: the operator runs msopgen's empty kernel, {0}, and not this one. Name the "
                "kernel {0}, and define the operator with OP_ADD.",
                *skeleton);
        }
        auto request = wiring_request(problem, layout_, builder_.host());
        request["has_binding"] = !binding_.empty();
        request["weights_are_fixed"] = verdict_.settings.check == Check::Paper;
        std::vector libraries{builder_.host_library()};
        if (!binding_.empty()) libraries.push_back(binding_);

        std::string constants;
        const auto plan = oracle.wire(problem, std::move(request), libraries, constants);
        fs::path library;
        try {
            const auto launcher = launcher_from(plan);
            for (const auto& warning : plan.at("warnings")) add_warning(warning);
            if (target_.accelerator != nullptr)
                return build_project_for_device(tools_, problem, layout_, builder_.host(), plan, constants);
            for (const auto& choice : launcher.kernels) {
                require_instance(builder_.host(), choice.key);
                check_rules(choice);
                require_branch(builder_.kernel(choice).sources, choice.key);
            }
            library = builder_.link(launcher, constants);
        } catch (const Json::exception& error) {
            throw tampered(error);
        } catch (const std::out_of_range& error) {
            throw tampered(error);
        }
        if (const auto import = forbidden_import(target_, Symbols::of(library), layout_.files))
            throw Cheating("{}", *import);
        return library;
    }

private:
    void add_warning(const std::string& warning) {
        if (!warning.empty() && std::ranges::count(verdict_.warnings, warning) == 0)
            verdict_.warnings.push_back(warning);
    }

    void check_rules(const KernelChoice& choice) {
        const auto kernel = builder_.kernel(choice);
        add_warning(kernel.warning);
        if (const auto rule = broken_project_rule(target_, kernel.sources, &kernel.headers))
            throw Cheating("{}", *rule);
        if (std::ranges::any_of(kernel.sources,
                                [](const auto& file) { return pastes_tokens(file.second); })) {
            if (const auto rule =
                    broken_rule_after_expansion(target_, builder_.expanded_kernel(choice), kernel.sources))
                throw Cheating("{}", *rule);
        }
    }

    const Tools& tools_;
    const Target& target_;
    Verdict& verdict_;
    ProjectLayout layout_;
    ProjectBuilder builder_;
    fs::path binding_;
};

}  // namespace

std::optional<fs::path> build_operator_project(const Tools& tools, Oracle* oracle, const Problem& problem,
                                               const OperatorProject& project, Verdict& verdict) {
    const auto& target = find_target(problem.target);
    const auto dtype = problem.inputs.empty() ? DType::Float32 : problem.inputs.front().dtype;
    ProjectGates gates(tools, target, project.files(), family_of(hardware_for(problem)), dtype, verdict);
    verdict.anti_hack = verdict.compile = {GateStatus::Passed};
    if (oracle != nullptr) return gates.library_for(problem, *oracle);
    if (target.accelerator != nullptr)
        throw Unavailable("its host code builds, and CANN builds the rest only when it is verified");
    return std::nullopt;
}

}  // namespace evokernel
