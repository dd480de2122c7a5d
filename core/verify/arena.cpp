#include "core/verify/arena.h"

#include <cstring>

#include "core/verify/comparison.h"
#include "core/verify/inputs_behind.h"

namespace evokernel {
namespace {

// NaN in every floating-point type, and a huge number. They alternate, since either could be a right answer.
constexpr std::byte kNotANumber{0xFF};
constexpr std::byte kHuge{0x7B};

std::vector<runner::Placement> place_all(const std::vector<TensorSpec>& tensors) {
    std::vector<runner::Placement> places;
    places.reserve(tensors.size());
    for (const auto& tensor : tensors) {
        places.push_back(runner::place(places.empty() ? 0 : places.back().end(),
                                       static_cast<std::size_t>(tensor.bytes())));
    }
    return places;
}

std::size_t end_of(const std::vector<runner::Placement>& places) {
    return places.empty() ? 0 : places.back().end();
}

std::span<std::byte> buffer_in(const Mapping& memory, const runner::Placement& place) {
    return memory.bytes().subspan(place.pages_offset + place.lead, place.bytes);
}

void fill(std::span<std::byte> bytes, std::byte value) {
    if (!bytes.empty()) std::memset(bytes.data(), static_cast<int>(value), bytes.size());
}

/// In pieces, since a large memcpy bypasses the cache, and PyTorch finds its freshly written inputs there.
void copy(Bytes from, std::span<std::byte> to) {
    constexpr std::size_t kPiece = 256 << 10;
    for (std::size_t at = 0; at < from.size(); at += kPiece)
        std::memcpy(&to[at], &from[at], std::min(kPiece, from.size() - at));
}

std::optional<std::string> overrun(const Mapping& memory, const runner::Placement& place,
                                   std::string_view name, std::byte poison) {
    const auto pages = memory.bytes().subspan(place.pages_offset, place.pages_bytes);
    const auto is_touched = [&](Bytes slack) {
        return std::ranges::count(slack, poison) != std::ssize(slack);
    };
    if (is_touched(pages.first(place.lead))) return fmt::format("it wrote before the start of {}.", name);
    if (is_touched(pages.subspan(place.lead + place.bytes)))
        return fmt::format("it wrote past the end of {} ({} bytes).", name, place.bytes);
    return std::nullopt;
}

}  // namespace

Arena::Arena(const Problem& problem)
    : input_memory_(Mapping::shared(0)),
      output_memory_(Mapping::shared(0)),
      workspace_memory_(Mapping::shared(0)),
      read_only_inputs_(input_memory_.reopen_read_only()) {
    lay_out(problem);
}

void Arena::lay_out(const Problem& call) {
    sizes_ = call.sizes;
    inputs_ = place_all(call.inputs);
    outputs_ = place_all(call.outputs);
    input_memory_.grow(end_of(inputs_));
    output_memory_.grow(end_of(outputs_));
    // So that a read beyond an input spoils the result.
    fill(input_memory_.bytes().first(end_of(inputs_)), kNotANumber);
}

std::vector<int> Arena::descriptors() const {
    return {read_only_inputs_.get(), output_memory_.descriptor(), workspace_memory_.descriptor()};
}

void Arena::reserve_workspace(std::size_t bytes) {
    workspace_ = runner::place(0, bytes);
    workspace_memory_.grow(workspace_.end());
}

void Arena::prepare(const Trial& trial) {
    if (trial.call->sizes != sizes_) lay_out(*trial.call);
    poison_ = poison_ == kNotANumber ? kHuge : kNotANumber;
    fill(workspace_memory_.bytes().first(workspace_.end()), poison_);
    fill(output_memory_.bytes().first(end_of(outputs_)), poison_);
    for (std::size_t i = 0; i < inputs_.size(); ++i)
        copy(trial.inputs[i], buffer_in(input_memory_, inputs_[i]));
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
        if (const auto input = trial.call->input_under(trial.call->outputs[i]))
            copy(trial.inputs[*input], buffer_in(output_memory_, outputs_[i]));
    }
}

void Arena::add_prepared(Bytes prepared) {
    const auto place = runner::place(end_of(inputs_), prepared.size());
    input_memory_.grow(place.end());
    const auto pages = input_memory_.bytes().subspan(place.pages_offset, place.pages_bytes);
    fill(pages.first(place.lead), kNotANumber);
    fill(pages.subspan(place.lead + place.bytes), kNotANumber);
    copy(prepared, buffer_in(input_memory_, place));
}

Bytes Arena::workspace() const { return buffer_in(workspace_memory_, workspace_); }

Bytes Arena::output(std::size_t place) const { return buffer_in(output_memory_, outputs_.at(place)); }

std::optional<std::string> Arena::workspace_overrun(std::string_view name) const {
    return overrun(workspace_memory_, workspace_, name, poison_);
}

std::optional<std::string> Arena::judge(const Trial& trial, Mismatch* details) const {
    auto fault = stray_write(*trial.call);
    for (std::size_t i = 0; !fault && i < outputs_.size(); ++i) fault = judge_output(trial, i, details);
    return fault;
}

std::optional<std::string> Arena::stray_write(const Problem& call) const {
    auto fault = workspace_overrun("the workspace");
    for (std::size_t i = 0; !fault && i < outputs_.size(); ++i)
        fault =
            overrun(output_memory_, outputs_[i], fmt::format("output `{}`", call.outputs[i].name), poison_);
    return fault;
}

std::optional<std::string> Arena::judge_output(const Trial& trial, std::size_t output,
                                               Mismatch* details) const {
    const auto& tensor = trial.call->outputs[output];
    const auto wrong = find_mismatch(tensor, this->output(output), trial.outputs[output], poison_, details);
    if (!wrong) return std::nullopt;
    const auto inputs = inputs_behind(trial, tensor, wrong->first);
    if (details != nullptr) details->inputs = inputs;
    return inputs.empty() ? wrong->text : fmt::format("{} There, {}.", wrong->text, join(inputs, "; "));
}

}  // namespace evokernel
