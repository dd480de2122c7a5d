#include "core/verify/comparison.h"
#include "core/verify/elements.h"
#include "core/verify/on_device.h"
#include "core/verify/placed_tensor.h"
#include "core/verify/specimen.h"

namespace evokernel {
namespace {

/// Each takes 17 bytes to show.
constexpr std::int64_t kMostShownElements = 1 << 25;

ComparedTensor compared(const TensorSpec& spec, Bytes actual, const Expectation& expected, std::byte poison) {
    ComparedTensor tensor{.spec = spec};
    with_elements(spec.dtype, actual, [&]<class T>(auto elements, T) {
        tensor.actual.reserve(elements.size());
        for (const auto element : elements)
            tensor.actual.push_back(static_cast<double>(static_cast<T>(element)));
        const auto right = elements_of<T>(expected.value);
        tensor.expected.assign(right.begin(), right.end());
    });
    tensor.states.resize(tensor.actual.size());
    find_mismatch(spec, actual, expected, poison, nullptr, &tensor.states);
    return tensor;
}

class TensorReader {
public:
    TensorReader(BuiltSpecimen& built, std::size_t first_output, std::optional<std::size_t> part)
        : built_(built), arena_(built.verification.arena), first_output_(first_output), part_(part) {}

    void add_output(std::size_t output) {
        if (output >= built_.call.outputs.size() || !has_room_for(built_.call.outputs[output])) return;
        const auto& spec = built_.call.outputs[output];
        auto& tensor = tensors.emplace_back(
            compared(spec, arena_.output(output), built_.trial.outputs[output], arena_.poison()));
        tensor.start = {first_output_ + output, 0, part_};
        tensor.byte_strides.resize(spec.shape.size());
        std::int64_t stride = element_bytes(spec.dtype);
        for (auto axis = spec.shape.size(); axis-- > 0; stride *= spec.shape[axis])
            tensor.byte_strides[axis] = stride;
    }

    void add_intermediate(const GivenTensor& given) {
        const auto placed = PlacedTensor::of(given, built_.call.sizes, arena_.workspace());
        if (!placed || !has_room_for(placed->spec)) return;
        const auto values =
            built_.oracle.intermediates(built_.specimen.problem, built_.trial, {placed->spec});
        const auto expected = values.of(0);
        if (!expected) return;
        auto& tensor = tensors.emplace_back(
            compared(placed->spec, placed->dense_copy(arena_.workspace()), *expected, arena_.poison()));
        tensor.start = {first_output_ + built_.call.outputs.size(), placed->offset, part_};
        for (const auto stride : placed->strides)
            tensor.byte_strides.push_back(stride * element_bytes(given.dtype));
    }

    std::vector<ComparedTensor> tensors;

private:
    bool has_room_for(const TensorSpec& spec) {
        const auto count = element_count(spec.shape);
        if (count > room_) return false;
        room_ -= count;
        return true;
    }

    BuiltSpecimen& built_;
    const Arena& arena_;
    std::size_t first_output_;
    std::optional<std::size_t> part_;
    std::int64_t room_ = kMostShownElements;
};

}  // namespace

ComparedTensors compared_tensors(BuiltSpecimen& built, const std::string& part) try {
    const DeviceLock lock(built.verification.sandbox, built.call, built.verification.stop);
    KernelProcess process(built.verification, built.library);
    const auto first_output = built.call.inputs.size() + (process.has_prepared_weights() ? 1 : 0);
    const auto source = PartedSource::read(built.specimen.source.text()).value_or(PartedSource());
    const auto place = static_cast<std::size_t>(
        std::ranges::find(source.parts, part, &PartedSource::Part::name) - source.parts.begin());
    const bool is_by_parts = place < source.parts.size() && contains(source.run, "run_part");
    TensorReader reader(built, first_output, is_by_parts ? std::optional(place) : std::nullopt);
    if (is_by_parts) {
        process.set_up(built.trial);
        for (std::size_t each = 0; each <= place; ++each) process.call_part(each);
        for (const auto& given : source.given) {
            if (given.part != part) continue;
            given.output ? reader.add_output(*given.output) : reader.add_intermediate(given);
        }
    } else {
        process.call(built.trial);
        for (std::size_t output = 0; output < built.call.outputs.size(); ++output) reader.add_output(output);
    }
    if (reader.tensors.empty())
        throw InputError("it leaves no tensor that PyTorch has too, of up to {} elements",
                         kMostShownElements);
    return {place < source.parts.size() ? part : "", built.trial.name, std::move(reader.tensors)};
} catch (const Rejection& rejection) {
    throw InputError("{}", rejection.what());
}

}  // namespace evokernel
