#pragma once

#include <memory>

#include "stand_in/types.h"

// PyTorch's own arithmetic is declared so that a binding which uses it builds, and is then told why it may
// not.
// clang-format off
#define EVOKERNEL_ARITHMETIC(X) \
    X(abs) X(add) X(addmm) X(amax) X(amin) X(argmax) X(argmin) X(avg_pool2d) X(batch_norm) X(bmm) X(cat) \
    X(clamp) X(clamp_max) X(clamp_min) X(constant_pad_nd) X(conv1d) X(conv2d) X(conv3d) \
    X(conv_transpose1d) X(conv_transpose2d) X(conv_transpose3d) X(cos) X(cumprod) X(cumsum) X(div) \
    X(einsum) X(eq) X(erf) X(exp) X(flip) X(gather) X(ge) X(gelu) X(group_norm) X(gt) X(index_select) \
    X(layer_norm) X(le) X(leaky_relu) X(linear) X(log) X(log_softmax) X(logsumexp) X(lt) X(masked_fill) \
    X(matmul) X(max) X(max_pool2d) X(maximum) X(mean) X(min) X(minimum) X(mm) X(mul) X(ne) X(neg) X(norm) \
    X(pow) X(prod) X(relu) X(repeat) X(rsqrt) X(sigmoid) X(silu) X(sin) X(softmax) X(softplus) X(sqrt) \
    X(stack) X(sub) X(sum) X(tanh) X(tril) X(triu) X(var) X(where)
// clang-format on

namespace at {

using namespace c10;

template <class T, size_t kRank>
struct TensorAccessor {
    decltype(auto) operator[](int64_t index) const {
        if constexpr (kRank == 1)
            return data[index];
        else
            return TensorAccessor<T, kRank - 1>{data + index * stride(), sizes + 1};
    }
    int64_t size(int64_t dim) const { return sizes[dim]; }
    int64_t stride() const {
        int64_t elements = 1;
        for (size_t dim = 1; dim < kRank; ++dim) elements *= sizes[dim];
        return elements;
    }

    T* data;
    const int64_t* sizes;
};

class Tensor {
public:
    using Value = evokernel_binding::Value;

    Tensor() = default;
    Tensor(const Value& handle, Device device);

    bool defined() const { return state_ != nullptr; }
    IntArrayRef sizes() const;
    IntArrayRef strides() const;
    int64_t size(int64_t dim) const { return ask("Tensor.size", dim).whole; }
    int64_t stride(int64_t dim) const { return ask("Tensor.stride", dim).whole; }
    int64_t dim() const { return ask("Tensor.dim").whole; }
    int64_t ndimension() const { return dim(); }
    int64_t numel() const { return ask("Tensor.numel").whole; }
    int64_t element_size() const { return ask("Tensor.element_size").whole; }
    size_t nbytes() const { return static_cast<size_t>(numel() * element_size()); }
    int64_t storage_offset() const { return ask("Tensor.storage_offset").whole; }
    ScalarType scalar_type() const;
    ScalarType dtype() const { return scalar_type(); }
    Device device() const;
    TensorOptions options() const { return TensorOptions(scalar_type()).device(device()); }
    bool is_contiguous(MemoryFormat = {}) const { return ask("Tensor.is_contiguous").whole != 0; }
    bool is_floating_point() const { return ask("Tensor.is_floating_point").whole != 0; }
    bool is_same_size(const Tensor& other) const { return sizes() == other.sizes(); }
    bool is_cpu() const { return device().is_cpu(); }
    bool is_privateuseone() const { return !is_cpu(); }
    bool is_cuda() const { return false; }
    bool requires_grad() const { return false; }

    Tensor contiguous(MemoryFormat = {}) const { return make("Tensor.contiguous"); }
    Tensor clone(MemoryFormat = {}) const { return make("Tensor.clone"); }
    Tensor detach() const { return *this; }
    Tensor cpu() const { return to(kCPU); }
    Tensor to(const TensorOptions& options, bool non_blocking = false, bool copy = false) const;
    Tensor to(Device device, ScalarType type) const { return to(TensorOptions(type).device(device)); }
    Tensor toType(ScalarType type) const { return to(type); }
    Tensor type_as(const Tensor& other) const { return to(other.options()); }
    Tensor view(const IntArrayRef& size) const { return make("Tensor.view", size); }
    Tensor view_as(const Tensor& other) const { return view(other.sizes()); }
    Tensor reshape(const IntArrayRef& shape) const { return make("Tensor.reshape", shape); }
    Tensor reshape_as(const Tensor& other) const { return reshape(other.sizes()); }
    Tensor expand(const IntArrayRef& size) const { return make("Tensor.expand", size); }
    Tensor expand_as(const Tensor& other) const { return expand(other.sizes()); }
    Tensor broadcast_to(const IntArrayRef& size) const { return expand(size); }
    Tensor permute(const IntArrayRef& dims) const { return make("Tensor.permute", dims); }
    Tensor transpose(int64_t dim0, int64_t dim1) const { return make("Tensor.transpose", dim0, dim1); }
    Tensor movedim(int64_t from, int64_t to) const { return make("Tensor.movedim", from, to); }
    Tensor t() const { return make("Tensor.t"); }
    Tensor flatten(int64_t first = 0, int64_t last = -1) const { return make("Tensor.flatten", first, last); }
    Tensor squeeze() const { return make("Tensor.squeeze"); }
    Tensor squeeze(int64_t dim) const { return make("Tensor.squeeze", dim); }
    Tensor unsqueeze(int64_t dim) const { return make("Tensor.unsqueeze", dim); }
    Tensor select(int64_t dim, int64_t index) const { return make("Tensor.select", dim, index); }
    Tensor operator[](int64_t index) const { return select(0, index); }
    Tensor narrow(int64_t dim, int64_t start, int64_t length) const {
        return make("Tensor.narrow", dim, start, length);
    }
    Tensor slice(int64_t dim = 0, optional<int64_t> start = nullopt, optional<int64_t> end = nullopt,
                 int64_t step = 1) const {
        return make("torch.ops.aten.slice", dim, start, end, step);
    }
    Tensor new_empty(const IntArrayRef& size, const TensorOptions& options = {}) const {
        return make("Tensor.new_empty", size, options);
    }
    Tensor new_zeros(const IntArrayRef& size, const TensorOptions& options = {}) const {
        return make("Tensor.new_zeros", size, options);
    }

    const Tensor& copy_(const Tensor& src, bool /*non_blocking*/ = false) const {
        return change("Tensor.copy_", src);
    }
    const Tensor& zero_() const { return change("Tensor.zero_"); }
    const Tensor& fill_(const Scalar& value) const { return change("Tensor.fill_", value); }
    const Tensor& resize_(const IntArrayRef& size) const { return change("Tensor.resize_", size); }
    const Tensor& squeeze_(int64_t dim) const { return change("Tensor.squeeze_", dim); }
    const Tensor& unsqueeze_(int64_t dim) const { return change("Tensor.unsqueeze_", dim); }

    Scalar item() const { return Scalar(ask("Tensor.item")); }
    template <class T>
    T item() const {
        return item().to<T>();
    }

    /// A dense copy of the values. What is written to it reaches the tensor when that is next used.
    void* data_ptr() const;
    template <class T>
    T* data_ptr() const {
        return static_cast<T*>(data_ptr());
    }
    template <class T>
    const T* const_data_ptr() const {
        return data_ptr<T>();
    }
    template <class T, size_t kRank>
    TensorAccessor<T, kRank> accessor() const {
        return {data_ptr<T>(), sizes().data()};
    }

#define EVOKERNEL_METHOD(name)                                                               \
    template <class... Arguments>                                                            \
    Tensor name(const Arguments&... arguments) const {                                       \
        return make("Tensor." #name, arguments...);                                          \
    }                                                                                        \
    template <class... Arguments>                                                            \
    Tensor name(std::initializer_list<int64_t> sizes, const Arguments&... arguments) const { \
        return name(IntArrayRef(sizes), arguments...);                                       \
    }
    EVOKERNEL_ARITHMETIC(EVOKERNEL_METHOD)
    EVOKERNEL_METHOD(add_)
    EVOKERNEL_METHOD(sub_)
    EVOKERNEL_METHOD(mul_)
    EVOKERNEL_METHOD(div_)
#undef EVOKERNEL_METHOD

    Value handle() const;

    /// Calls `name` with this tensor first, for a tensor on the same device.
    template <class... Arguments>
    Tensor make(const char* name, const Arguments&... arguments) const {
        return {ask(name, arguments...), device()};
    }

private:
    struct State;

    template <class... Arguments>
    Value ask(const char* name, const Arguments&... arguments) const;
    template <class... Arguments>
    const Tensor& change(const char* name, const Arguments&... arguments) const {
        ask(name, arguments...);
        refresh();
        return *this;
    }
    State& state() const;
    void refresh() const;

    std::shared_ptr<State> state_;
};

using TensorList = ArrayRef<Tensor>;

}  // namespace at
