#pragma once

#include <tuple>

#include "stand_in/tensor.h"

// NOLINTBEGIN(readability-identifier-naming)
/// What the helper's conversions give, for EXEC_NPU_CMD.
struct aclValue {
    evokernel_binding::Value value;
};
using aclTensor = aclValue;
using aclScalar = aclValue;
using aclIntArray = aclValue;
using aclBoolArray = aclValue;
using aclFloatArray = aclValue;
using aclTensorList = aclValue;
using aclScalarList = aclValue;
// NOLINTEND(readability-identifier-naming)

namespace evokernel_binding {

template <template <class...> class Template, class T>
constexpr bool is_a = false;
template <template <class...> class Template, class... Parts>
constexpr bool is_a<Template, Template<Parts...>> = true;

Value text_value(Value::Kind kind, std::string_view text);
Value type_value(c10::optional<c10::ScalarType> type);

template <class T>
Value to_value(const T& source) {
    if constexpr (std::is_same_v<T, at::Tensor>) {
        return source.handle();
    } else if constexpr (std::is_same_v<std::remove_cv_t<std::remove_pointer_t<T>>, aclValue>) {
        return source != nullptr ? source->value : Value{};
    } else if constexpr (std::is_same_v<T, std::nullptr_t> || std::is_same_v<T, std::nullopt_t>) {
        return {};
    } else if constexpr (std::is_convertible_v<T, c10::Scalar>) {
        return c10::Scalar(source).value;
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        return text_value(Value::Text, source);
    } else if constexpr (std::is_convertible_v<T, c10::TensorOptions>) {
        return type_value(c10::TensorOptions(source).given_type);
    } else if constexpr (is_a<std::optional, T>) {
        return source ? to_value(*source) : Value{};
    } else if constexpr (is_a<std::tuple, T> || is_a<std::pair, T>) {
        return std::apply([](const auto&... items) { return list_of({to_value(items)...}); }, source);
    } else {
        Value list = list_of({});
        for (const auto& item : source) list.items.push_back(to_value(item));
        return list;
    }
}

template <class T>
T from_value(const Value& value) {
    if constexpr (std::is_same_v<T, at::Tensor>) {
        return {value.as(Value::Tensor), c10::kPrivateUse1};
    } else if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(value.as(Value::Int).whole);
    } else if constexpr (std::is_floating_point_v<T>) {
        // pybind11 takes whatever Python can make a float of.
        if (value.kind == Value::Tensor) return from_value<at::Tensor>(value).item<T>();
        return static_cast<T>(value.as(Value::Float).real);
    } else if constexpr (std::is_same_v<T, c10::Scalar>) {
        return T(value.as(Value::Float));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        return value.as(Value::Text).text.c_str();
    } else if constexpr (is_a<std::optional, T>) {
        return value.kind == Value::None ? T() : T(from_value<typename T::value_type>(value));
    } else {
        std::vector<typename T::value_type> items;
        for (const auto& item : value.as(Value::List).items)
            items.push_back(from_value<typename T::value_type>(item));
        return items;
    }
}

/// Throws if a tensor is in the host's memory, where a kernel cannot reach it.
void require_on_device(const at::Tensor& tensor);

/// Lives as long as the binding.
aclValue* keep(Value value);
Value boxed(Value value);

template <class T>
Value to_argument(const T& argument) {
    if constexpr (std::is_same_v<T, at::Tensor>) require_on_device(argument);
    const auto value = to_value(argument);
    const bool is_scalar = std::is_same_v<T, c10::Scalar> || std::is_same_v<T, std::optional<c10::Scalar>>;
    return is_scalar && value.kind != Value::None ? boxed(value) : value;
}

template <class... Arguments>
void execute(const char* function, const Arguments&... arguments) {
    call_python("execute", {to_value(function), to_argument(arguments)...});
}

}  // namespace evokernel_binding

template <class... Arguments>
at::Tensor::Value at::Tensor::ask(const char* name, const Arguments&... arguments) const {
    static_cast<void>(state());
    return evokernel_binding::call_python(name, {handle(), evokernel_binding::to_value(arguments)...});
}
