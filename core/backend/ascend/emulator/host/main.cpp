#include <dlfcn.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <iostream>
#include <list>
#include <stdexcept>

#include "core/backend/ascend/emulator/host/registry.h"
#include "register/op_impl_registry.h"

// Loads an operator project's host code, and runs one of its functions.
//
//   evokernel-operator-host LIBRARY CHIP_FAMILY describe|infer|tile ANSWER_FILE [CALL_FILE]
//
// Both files hold JSON. A refusal is printed, and gives status 1.
namespace evokernel_host {
namespace {

using Json = nlohmann::json;
using Bytes = std::vector<std::uint8_t>;

constexpr std::size_t kTilingCapacity = 64 << 10;

template <class T>
Items<T> items_of(std::vector<T>& all) {
    return {all.data(), all.size()};
}

/// A call, with the memory that its contexts point into.
class LoadedCall {
public:
    explicit LoadedCall(const Json& json)
        : type_(json.at("type").get<std::string>()), functions_(functions_of(type_.c_str())) {
        platform().evokernel_vector_cores = json.at("vector_cores");
        platform().evokernel_shared_cache_bytes = json.at("shared_cache_bytes");
        for (const auto& instances : json.at("inputs")) {
            input_places_.push_back({inputs_.size(), instances.size()});
            for (const auto& tensor : instances) inputs_.push_back(tensor_from(tensor));
        }
        for (const auto& tensor : json.at("outputs")) outputs_.push_back(tensor_from(tensor));
        call_ = {type_.c_str(), items_of(inputs_), items_of(input_places_), items_of(outputs_)};
        for (const auto& attribute : json.at("attributes")) {
            void* value = keep(attribute.at("bytes"));
            if (attribute.contains("count"))
                value = &lists_.emplace_back(gert::ContinuousVector{attribute["count"], value});
            call_.attributes.evokernel_values.push_back(value);
        }
    }

    Json infer() {
        run<gert::InferShapeContext>(functions_.infer_shape, "shape inference");
        run<gert::InferDataTypeContext>(functions_.infer_type, "type inference");
        auto outputs = Json::array();
        for (const auto& tensor : outputs_) {
            const auto& shape = tensor.GetOriginShape();
            const auto* sizes = &shape[0];
            outputs.push_back(
                {{"shape", std::vector(sizes, sizes + std::min(shape.GetDimNum(), gert::Shape::kMaxDimNum))},
                 {"type", torch_name(tensor.GetDataType())}});
        }
        return outputs;
    }

    Json tile() {
        Bytes data(kTilingCapacity);
        call_.tiling.evokernel_data = reinterpret_cast<char*>(data.data());
        call_.tiling.evokernel_capacity = data.size();
        if (functions_.make_compile_info != nullptr) call_.compile_info = functions_.make_compile_info();
        run<gert::TilingParseContext>(functions_.parse, "TilingParse");
        run<gert::TilingContext>(functions_.tiling, "tiling function");
        data.resize(std::min(call_.tiling.GetDataSize(), data.size()));
        return {{"data", data},
                {"key", call_.tiling_key},
                {"blocks", call_.blocks},
                {"zeroes_outputs", call_.needs_atomic},
                {"workspace_bytes", call_.workspace_count == 0 ? 0 : call_.workspace_bytes[0]}};
    }

private:
    template <class Context>
    void run(ge::graphStatus (*function)(Context*), const std::string& name) {
        Context context(call_);
        if (function != nullptr && function(&context) != ge::GRAPH_SUCCESS)
            throw std::runtime_error("the " + name + " of " + type_ + " did not return GRAPH_SUCCESS");
    }

    /// With zeros after it, since a value is often read as a wider type than it has.
    void* keep(const Json& bytes) {
        auto& kept = memory_.emplace_back(bytes.get<Bytes>());
        kept.resize(kept.size() + sizeof(std::max_align_t));
        return kept.data();
    }

    gert::Tensor tensor_from(const Json& json) {
        auto* const on_device = reinterpret_cast<void*>(0x1000);  // never mapped
        gert::Tensor tensor;
        for (const std::int64_t size : json.at("shape")) tensor.MutableOriginShape().AppendDim(size);
        tensor.MutableStorageShape() = tensor.GetOriginShape();
        tensor.evokernel_description = {type_named(json.at("type").get<std::string>()), {json.at("format")}};
        tensor.evokernel_placement = json.contains("bytes") ? gert::kOnHost : gert::kOnDeviceHbm;
        tensor.evokernel_data = json.contains("bytes") ? keep(json["bytes"]) : on_device;
        return tensor;
    }

    std::string type_;
    std::vector<gert::Tensor> inputs_;
    std::vector<gert::AnchorInstanceInfo> input_places_;
    std::vector<gert::Tensor> outputs_;
    Call call_{};
    const Functions& functions_;
    std::list<Bytes> memory_;
    std::list<gert::ContinuousVector> lists_;
};

Json answer(const std::vector<std::string>& arguments) {
    platform().evokernel_family = arguments.at(2);
    if (dlopen(arguments.at(1).c_str(), RTLD_NOW) == nullptr) throw std::runtime_error(dlerror());
    if (arguments.at(3) == "describe")
        return {{"operators", describe_operators()},
                {"tilings", describe_tilings()},
                {"templates", describe_templates()}};
    LoadedCall call(Json::parse(std::ifstream(arguments.at(5))));
    return arguments[3] == "infer" ? call.infer() : call.tile();
}

}  // namespace
}  // namespace evokernel_host

int main(int count, char** words) {
    try {
        const std::vector<std::string> arguments(words, words + count);
        const auto text =
            evokernel_host::answer(arguments).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
        return std::ofstream(arguments.at(4)) << text ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
