#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "core/backend/accelerator.h"
#include "core/backend/ascend/project/launcher.h"
#include "core/backend/ascend/project/names.h"
#include "core/backend/ascend/project/plan_writer.h"
#include "core/domain/tensor.h"

namespace evokernel {
namespace {

constexpr auto kAclPrelude = R"(#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>
#include "acl/acl.h"
using Numbers = std::vector<int64_t>;
static void check(int status, const char* what) {
    if (status == 0) return;
    const char* recent = aclGetRecentErrMsg();
    std::fprintf(stderr, "%s failed with status %d. %s\n", what, status, recent ? recent : "");
    std::abort();
}
// The bytes stay until the process ends, which is after a few calls.
template <class T>
static T* values(std::vector<uint8_t> bytes) {
    bytes.push_back(0);
    return reinterpret_cast<T*>((new std::vector<uint8_t>(bytes))->data());
}
static aclTensor* tensor(void* data, aclDataType type, Numbers shape, Numbers strides) {
    return aclCreateTensor(shape.data(), shape.size(), type, strides.data(), 0, ACL_FORMAT_ND, shape.data(), shape.size(), data);
}
)";

DType type_of(const Json& tensor) { return parse_name<DType>(tensor.at("type").get<std::string>()); }

/// Nothing unless its elements lie one after another.
std::optional<std::int64_t> dense_bytes(const Json& tensor) {
    const Shape shape = tensor.at("shape");
    const auto dense = dense_strides(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] != 1 && tensor.at("strides").at(axis) != dense[axis]) return std::nullopt;
    }
    return element_count(shape) * element_bytes(type_of(tensor));
}

Unavailable lacking(std::string_view what) {
    return Unavailable("not built for the device: {}, which only the emulator does for an operator project",
                       what);
}

std::string attribute(const std::string& kind, const Json& value) {
    const auto values = [&](const char* type) {
        return fmt::format("values<{}>({{{}}})", type,
                           fmt::join(value.at("bytes").get<std::vector<int>>(), ", "));
    };
    if (kind == "str") return values("char");
    const auto [type, name] = kind.ends_with("int")     ? std::pair("int64_t", "Int")
                              : kind.ends_with("float") ? std::pair("float", "Float")
                                                        : std::pair("bool", "Bool");
    if (!kind.starts_with("list")) return "*" + values(type);
    return fmt::format("aclCreate{}Array({}, {})", name, values(type), std::uint64_t(value.at("count")));
}

class AclWriter final : public PlanWriter {
public:
    AclWriter(const Json& plan, Json definitions, std::string_view constants)
        : PlanWriter(plan), definitions_(std::move(definitions)), constants_(constants) {}

private:
    std::string copy(const Json& step) const override {
        const auto& from = step.at("copy");
        const auto& to = step.at("to");
        const auto bytes = dense_bytes(to);
        if (!bytes || dense_bytes(from) != bytes || type_of(from) != type_of(to))
            throw lacking("its model or binding transposes, broadcasts or converts a tensor");
        return transfer(address(to), address(from), *bytes, "DEVICE_TO_DEVICE");
    }

    std::string constant(const Json& step) const override {
        const auto& to = step.at("to");
        const Count start = step.at("constant");
        if (!step.at("is_fill").get<bool>())
            return transfer(address(to), fmt::format("evokernel_constants + {}", start),
                            dense_bytes(to).value_or(0), "HOST_TO_DEVICE");
        const auto element = constants_.substr(start, static_cast<std::size_t>(element_bytes(type_of(to))));
        if (element.find_first_not_of('\0') != std::string_view::npos)
            throw lacking("its model or binding fills a tensor with something other than zeros");
        return fmt::format("    check(aclrtMemsetAsync({0}, {1}, 0, {1}, stream), \"a fill\");\n",
                           address(to), dense_bytes(to).value_or(0));
    }

    /// The arguments are the inputs, the attributes, and the outputs that are not inputs too.
    std::string launch(const Json& step) override {
        const auto& definition = definitions_.at(step["launch"].get<std::size_t>());
        if (std::ranges::count(step.at("are_lists"), Json(true)) > 0)
            throw lacking("its operator takes a list of tensors");
        std::vector<std::string> arguments;
        std::set<std::string> inputs;
        std::size_t position = 0;
        for (const auto& input : definition.at("inputs")) {
            if (input.value("scalar", false) || input.value("read_by_host", false))
                throw lacking("an input is a value for the host");
            inputs.insert(input.at("name").get<std::string>());
            arguments.push_back(tensor(step.at("tensors").at(position++)));
        }
        for (std::size_t i = 0; i < definition.at("attributes").size(); ++i)
            arguments.push_back(
                attribute(definition["attributes"][i].at("kind"), step.at("attributes").at(i)));
        for (const auto& output : definition.at("outputs")) {
            const auto& instances = step.at("tensors").at(position++);
            if (!inputs.contains(output.at("name"))) arguments.push_back(tensor(instances));
        }
        // The real tiling function runs again, and may ask for a little more than it did of the stand-ins.
        operator_bytes_ =
            std::max(operator_bytes_, 2 * (Count(step.at("workspace_bytes")) + kSystemWorkspaceBytes));
        return fmt::format(
            R"(    check(aclnn{0}GetWorkspaceSize({1}, &bytes, &executor), "aclnn{0}GetWorkspaceSize");
    check(bytes > workspace_bytes(nullptr) - kOperators, "making room for the workspace of {0}");
    check(aclnn{0}(at(workspace, kOperators), bytes, executor, stream), "aclnn{0}");
)",
            identifier_from(definition.at("type").get<std::string>()), join(arguments, ", "));
    }

    static std::string transfer(const std::string& to, const std::string& from, std::int64_t bytes,
                                const char* kind) {
        return fmt::format(
            "    check(aclrtMemcpyAsync({0}, {2}, {1}, {2}, ACL_MEMCPY_{3}, stream), \"a copy\");\n", to,
            from, bytes, kind);
    }

    std::string tensor(const Json& instances) const {
        if (instances.empty()) return "nullptr";
        const auto& view = instances.at(0);
        if (!dense_bytes(view)) throw lacking("its operator is given a strided tensor");
        const Shape shape = view.at("shape");
        return fmt::format("tensor({0}, ACL_{1}, {{{2}}}, {{{3}}})", address(view),
                           type_names(name_of(type_of(view))).graph.substr(3), fmt::join(shape, ", "),
                           fmt::join(dense_strides(shape), ", "));
    }

    Json definitions_;
    std::string_view constants_;
};

}  // namespace

std::string acl_launcher(const Json& plan, const HostDescription& host, std::string_view constants) {
    AclWriter writer(plan, Json::parse(host.json).at("operators"), constants);
    std::string headers;
    for (const auto& each : host.operators)
        headers += fmt::format("#include \"aclnn_{}.h\"\n", snake_case(each.type));
    return headers + kAclPrelude +
           writer.entry_points(plan.at("steps"),
                               "    uint64_t bytes = 0;\n    aclOpExecutor* executor = nullptr;\n");
}

}  // namespace evokernel
