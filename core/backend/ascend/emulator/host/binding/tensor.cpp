#include <algorithm>
#include <deque>
#include <ostream>

#include "stand_in/functions.h"

using evokernel_binding::call_python;
using evokernel_binding::to_value;
using evokernel_binding::Value;

namespace {

constexpr std::array kTypeNames{"uint8",   "int8",    "int16",   "int32", "int64",
                                "float16", "float32", "float64", "bool",  "bfloat16"};

const char* name_of(c10::ScalarType type) { return kTypeNames.at(static_cast<size_t>(type)); }

}  // namespace

namespace evokernel_binding {

Value type_value(c10::optional<c10::ScalarType> type) {
    return text_value(Value::Type, type ? name_of(*type) : "");
}

aclValue* keep(Value value) {
    static std::deque<aclValue> kept;
    return &kept.emplace_back(aclValue{std::move(value)});
}

Value boxed(Value value) { return {.kind = Value::Boxed, .items = {std::move(value)}}; }

void require_on_device(const at::Tensor& tensor) {
    if (tensor.defined() && tensor.is_cpu())
        throw std::runtime_error(
            "EXEC_NPU_CMD was given a tensor in the host's memory. Make it with an input's options()");
}

}  // namespace evokernel_binding

namespace c10 {

TensorOptions TensorOptions::dtype(ScalarType type) const {
    auto changed = *this;
    changed.given_type = type;
    return changed;
}

TensorOptions TensorOptions::device(Device device) const {
    auto changed = *this;
    changed.given_device = device;
    return changed;
}

std::ostream& operator<<(std::ostream& stream, const IntArrayRef& sizes) {
    stream << '[';
    for (const auto& size : sizes) stream << (&size == sizes.begin() ? "" : ", ") << size;
    return stream << ']';
}
std::ostream& operator<<(std::ostream& stream, ScalarType type) { return stream << name_of(type); }
std::ostream& operator<<(std::ostream& stream, Device device) {
    return stream << (device.is_cpu() ? "cpu" : "npu:0");
}

}  // namespace c10

namespace at {

struct Tensor::State {
    Value handle;
    Device device;
    ScalarType type{};
    std::vector<int64_t> sizes;
    std::vector<int64_t> strides;
    std::vector<uint8_t> lent;   ///< by data_ptr
    std::vector<uint8_t> known;  ///< what Python has of that
};

Tensor::Tensor(const Value& handle, Device device)
    : state_(std::make_shared<State>(State{handle.as(Value::Tensor), device})) {
    refresh();
}

Tensor::State& Tensor::state() const {
    if (!defined()) throw std::runtime_error("an undefined tensor is used");
    return *state_;
}

void Tensor::refresh() const {
    using evokernel_binding::from_value;
    state().type =
        static_cast<ScalarType>(std::ranges::find(kTypeNames, ask("dtype").text) - kTypeNames.begin());
    state().sizes = from_value<std::vector<int64_t>>(ask("Tensor.size"));
    state().strides = from_value<std::vector<int64_t>>(ask("Tensor.stride"));
}

Value Tensor::handle() const {
    if (!defined()) return {};
    if (state_->lent != state_->known)
        call_python("write", {state_->handle, to_value(state_->known = state_->lent)});
    return state_->handle;
}

void* Tensor::data_ptr() const {
    const auto bytes = evokernel_binding::from_value<std::vector<uint8_t>>(ask("read"));
    state().lent.assign(bytes.begin(), bytes.end());  // earlier pointers stay good
    state().known = bytes;
    return state().lent.data();
}
IntArrayRef Tensor::sizes() const { return IntArrayRef::viewing(state().sizes); }
IntArrayRef Tensor::strides() const { return IntArrayRef::viewing(state().strides); }
ScalarType Tensor::scalar_type() const { return state().type; }
Device Tensor::device() const { return state().device; }

Tensor Tensor::to(const TensorOptions& options, bool /*non_blocking*/, bool copy) const {
    const Tensor result(options.given_type ? ask("Tensor.to", options) : handle(),
                        options.given_device.value_or(device()));
    return copy ? result.clone() : result;
}

Tensor make_tensor(const char* name, std::vector<Value> arguments, const TensorOptions& options) {
    if (options.given_type) arguments.push_back(to_value(options));
    return {call_python(name, std::move(arguments)), options.device()};
}

Tensor empty(const IntArrayRef& size, const TensorOptions& options, optional<MemoryFormat> /*format*/) {
    return make_tensor("torch.empty", {to_value(size)}, options);
}
Tensor full(const IntArrayRef& size, const Scalar& fill_value, const TensorOptions& options) {
    return make_tensor("torch.full", {to_value(size), fill_value.value}, options);
}
Tensor zeros(const IntArrayRef& size, const TensorOptions& options) { return full(size, 0.0, options); }
Tensor ones(const IntArrayRef& size, const TensorOptions& options) { return full(size, 1.0, options); }
Tensor scalar_tensor(const Scalar& s, const TensorOptions& options) {
    return full({}, s, options.dtype(options.dtype()));
}

Tensor empty_like(const Tensor& self, const TensorOptions& options, optional<MemoryFormat> /*format*/) {
    return empty(self.sizes(), TensorOptions(options.given_type.value_or(self.dtype()))
                                   .device(options.given_device.value_or(self.device())));
}
Tensor full_like(const Tensor& self, const Scalar& fill_value, const TensorOptions& options) {
    return empty_like(self, options).fill_(fill_value);
}
Tensor zeros_like(const Tensor& self, const TensorOptions& options) { return full_like(self, 0, options); }
Tensor ones_like(const Tensor& self, const TensorOptions& options) { return full_like(self, 1, options); }

std::vector<Tensor> broadcast_tensors(const TensorList& tensors) {
    return evokernel_binding::from_value<std::vector<Tensor>>(
        call_python("torch.broadcast_tensors", to_value(tensors).items));
}

std::vector<int64_t> infer_size(const IntArrayRef& a, const IntArrayRef& b) {
    return evokernel_binding::from_value<std::vector<int64_t>>(
        call_python("torch.broadcast_shapes", {to_value(a), to_value(b)}));
}

int64_t maybe_wrap_dim(int64_t dim, int64_t rank) {
    if (dim < -rank || dim >= rank) throw std::runtime_error("Dimension out of range");
    return dim < 0 ? dim + rank : dim;
}

}  // namespace at
