#include <nlohmann/json.hpp>

#include <stdexcept>

#include "core/backend/ascend/emulator/host/registry.h"
#include "register/op_def_registry.h"

namespace evokernel_host {

using Json = nlohmann::json;
using ops::FollowType;
using ops::OpParamDef;

struct Definition {
    explicit Definition(const ops::OpDef& source) : source_(source) {
        add(source.inputs_, source.core_.config_.inputs_);
        add(source.outputs_, source.core_.config_.outputs_);
    }

    Json describe() const {
        const auto& functions = functions_of(source_.type_.c_str());
        Json json{{"type", source_.type_},
                  {"inputs", Json::array()},
                  {"outputs", Json::array()},
                  {"attributes", Json::array()},
                  {"variants", variants()},
                  {"chips", source_.core_.chips_},
                  {"has_tiling", functions.tiling != nullptr},
                  {"infers_shape", functions.infer_shape != nullptr}};
        for (int index = 0; const auto& tensor : tensors_) {
            const bool is_input = std::cmp_less(index, source_.inputs_.size());
            const bool is_value = tensor.is_value_ || std::ranges::count(functions.value_inputs, index) > 0;
            json[is_input ? "inputs" : "outputs"].push_back({{"name", tensor.name_},
                                                             {"optional", tensor.need_ == ops::OPTIONAL},
                                                             {"dynamic", tensor.need_ == ops::DYNAMIC},
                                                             {"scalar", tensor.is_scalar_},
                                                             {"read_by_host", is_value},
                                                             {"zeroed", tensor.starts_zeroed_},
                                                             {"shaped_by_kernel", tensor.kernel_gives_shape_},
                                                             {"strided", tensor.strided_}});
            ++index;
        }
        for (const auto& attribute : source_.attributes_) {
            json["attributes"].push_back({{"name", attribute.name_},
                                          {"kind", attribute.kind_},
                                          {"required", attribute.is_required_},
                                          {"default", Json::parse(attribute.default_)}});
        }
        return json;
    }

private:
    /// A chip's own configuration replaces the general one.
    void add(const std::list<OpParamDef>& general, const std::list<OpParamDef>& for_chip) {
        for (const auto& tensor : general) {
            const auto own = std::ranges::find(for_chip, tensor.name_, &OpParamDef::name_);
            tensors_.push_back(own == for_chip.end() ? tensor : *own);
        }
    }

    [[noreturn]] void refuse(const OpParamDef& tensor, const std::string& reason) const {
        throw std::runtime_error("the definition of " + source_.type_ + ": `" + tensor.name_ + "` " + reason);
    }

    static bool follows(const OpParamDef& tensor, FollowType what) {
        return tensor.follows_ == what || tensor.follows_ == FollowType::ALL;
    }

    std::size_t index_followed_by(const OpParamDef& tensor) const {
        const auto found = std::ranges::find(tensors_, tensor.followed_, &OpParamDef::name_);
        if (found >= tensors_.begin() + (&tensor - tensors_.data()))
            refuse(tensor, "follows no earlier input");
        return static_cast<std::size_t>(found - tensors_.begin());
    }

    /// Lists that are given with DataType and Format are read side by side, and must be equally long.
    std::size_t column_count() const {
        std::size_t columns = 0;
        for (const auto& tensor : tensors_) {
            if (tensor.types_.empty() && !follows(tensor, FollowType::DTYPE))
                refuse(tensor, "has no DataType");
            for (const auto count : {tensor.crosses_types_ ? 0 : tensor.types_.size(),
                                     tensor.crosses_formats_ ? 0 : tensor.formats_.size()}) {
                if (count != 0 && columns != 0 && count != columns) {
                    refuse(tensor,
                           "lists " + std::to_string(count) + " types or formats, where those before list " +
                               std::to_string(columns) + ". Every DataType and Format needs the same number");
                }
                columns = std::max(columns, count);
            }
        }
        return std::max<std::size_t>(columns, 1);
    }

    /// Each gives a type and a format for every input and output.
    Json variants() const {
        constexpr std::size_t kMost = 4096;
        auto all = Json::array();
        for (std::size_t column = 0; column < column_count(); ++column) {
            std::vector<Json> started{Json::array()};
            for (const auto& tensor : tensors_) {
                std::vector<Json> longer;
                for (const auto& variant : started) extend(variant, tensor, column, longer);
                if (longer.size() > kMost) refuse(tensor, "makes too many combinations of types");
                started = std::move(longer);
            }
            for (auto& variant : started) all.push_back(std::move(variant));
        }
        return all;
    }

    void extend(const Json& variant, const OpParamDef& tensor, std::size_t column,
                std::vector<Json>& longer) const {
        std::vector<ge::DataType> types = tensor.types_;
        if (follows(tensor, FollowType::DTYPE))
            types = {type_named(variant[index_followed_by(tensor)]["type"].get<std::string>())};
        else if (!tensor.crosses_types_)
            types = {types[column]};
        const auto format =
            tensor.formats_.empty() ? ge::FORMAT_ND : tensor.formats_[tensor.crosses_formats_ ? 0 : column];
        for (const auto type : types)
            longer.emplace_back(variant).push_back({{"type", torch_name(type)}, {"format", format}});
    }

    const ops::OpDef& source_;
    std::vector<OpParamDef> tensors_;  ///< the inputs, then the outputs
};

namespace {

std::list<ops::OpDef>& operators() {
    static std::list<ops::OpDef> all;
    return all;
}

}  // namespace

bool register_operator(const ops::OpDef& definition) {
    operators().push_back(definition);
    return true;
}

Json describe_operators() {
    auto all = Json::array();
    for (const auto& source : operators()) all.push_back(Definition(source).describe());
    return all;
}

}  // namespace evokernel_host
