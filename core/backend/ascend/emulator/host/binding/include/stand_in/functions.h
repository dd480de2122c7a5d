#pragma once

#include "stand_in/conversions.h"

namespace at {

Tensor empty(const IntArrayRef& size, const TensorOptions& options = {},
             optional<MemoryFormat> format = nullopt);
Tensor full(const IntArrayRef& size, const Scalar& fill_value, const TensorOptions& options = {});
Tensor zeros(const IntArrayRef& size, const TensorOptions& options = {});
Tensor ones(const IntArrayRef& size, const TensorOptions& options = {});
Tensor scalar_tensor(const Scalar& s, const TensorOptions& options = {});
Tensor empty_like(const Tensor& self, const TensorOptions& options = {},
                  optional<MemoryFormat> format = nullopt);
Tensor full_like(const Tensor& self, const Scalar& fill_value, const TensorOptions& options = {});
Tensor zeros_like(const Tensor& self, const TensorOptions& options = {});
Tensor ones_like(const Tensor& self, const TensorOptions& options = {});
std::vector<Tensor> broadcast_tensors(const TensorList& tensors);
std::vector<int64_t> infer_size(const IntArrayRef& a, const IntArrayRef& b);
int64_t maybe_wrap_dim(int64_t dim, int64_t rank);

/// Calls one of PyTorch's functions that make a tensor.
Tensor make_tensor(const char* name, std::vector<evokernel_binding::Value> arguments,
                   const TensorOptions& options);

template <class T>
Tensor tensor(const T& values, const TensorOptions& options = {}) {
    return make_tensor("torch.tensor", {evokernel_binding::to_value(values)}, options);
}
template <class T>
Tensor tensor(std::initializer_list<T> values, const TensorOptions& options = {}) {
    return tensor(std::vector<T>(values), options);
}

inline Tensor reshape(const Tensor& self, const IntArrayRef& shape) { return self.reshape(shape); }
inline Tensor permute(const Tensor& self, const IntArrayRef& dims) { return self.permute(dims); }
inline Tensor transpose(const Tensor& self, int64_t dim0, int64_t dim1) { return self.transpose(dim0, dim1); }
inline Tensor broadcast_to(const Tensor& self, const IntArrayRef& size) { return self.expand(size); }

#define EVOKERNEL_FUNCTION(name)                                                                            \
    template <class... Arguments>                                                                           \
    Tensor name(const Tensor& self, const Arguments&... arguments) {                                        \
        return self.make("torch.ops.aten." #name, arguments...);                                            \
    }                                                                                                       \
    template <class... Arguments>                                                                           \
    Tensor name(std::initializer_list<Tensor> all, const Arguments&... arguments) {                         \
        using evokernel_binding::to_value;                                                                  \
        return make_tensor("torch.ops.aten." #name, {to_value(all), to_value(arguments)...}, kPrivateUse1); \
    }
EVOKERNEL_ARITHMETIC(EVOKERNEL_FUNCTION)
#undef EVOKERNEL_FUNCTION

#define EVOKERNEL_OPERATOR(symbol, name)                              \
    inline Tensor operator symbol(const Tensor& a, const Tensor& b) { \
        return a.make("Tensor.__" #name "__", b);                     \
    }                                                                 \
    inline Tensor operator symbol(const Tensor& a, const Scalar& b) { \
        return a.make("Tensor.__" #name "__", b);                     \
    }                                                                 \
    inline Tensor operator symbol(const Scalar& a, const Tensor& b) { \
        return b.make("Tensor.__r" #name "__", a);                    \
    }
EVOKERNEL_OPERATOR(+, add)
EVOKERNEL_OPERATOR(-, sub)
EVOKERNEL_OPERATOR(*, mul)
EVOKERNEL_OPERATOR(/, truediv)
#undef EVOKERNEL_OPERATOR

}  // namespace at
