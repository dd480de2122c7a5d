#pragma once

#include <functional>
#include <utility>

#include "stand_in/conversions.h"

namespace evokernel_binding {

/// A function that the binding offers to Python.
struct Offer {
    using Call = std::function<Value(const std::vector<Value>&)>;

    void add_argument(const char* name, const std::optional<Value>& given);

    std::size_t arity = 0;
    Call call;
    std::vector<std::string> names;
    std::vector<std::optional<Value>> defaults;
};

Offer& add_offer(const std::string& name, std::size_t arity, const Offer::Call& call);

template <class Result, class... Parameters, std::size_t... kIndex>
Value apply(const std::function<Result(Parameters...)>& function, const std::vector<Value>& values,
            std::index_sequence<kIndex...> /*indices*/) {
    std::tuple<std::decay_t<Parameters>...> arguments{
        from_value<std::decay_t<Parameters>>(values[kIndex])...};
    if constexpr (std::is_void_v<Result>) {
        function(std::get<kIndex>(arguments)...);
        return {};
    } else {
        return to_value(function(std::get<kIndex>(arguments)...));
    }
}

template <class Result, class... Parameters>
Offer& offer(const std::string& name, std::function<Result(Parameters...)> function) {
    return add_offer(name, sizeof...(Parameters), [function](const std::vector<Value>& values) {
        return apply(function, values, std::index_sequence_for<Parameters...>{});
    });
}

}  // namespace evokernel_binding

namespace pybind11 {

struct arg {  // NOLINT(readability-identifier-naming)
    explicit arg(const char* text) : name(text) {}
    template <class T>
    arg& operator=(const T& value) {
        given = evokernel_binding::to_value(value);
        return *this;
    }

    const char* name;
    std::optional<evokernel_binding::Value> given;
};

inline std::nullopt_t none() { return std::nullopt; }

class module_ {  // NOLINT(readability-identifier-naming)
public:
    template <class Function, class... Extras>
    module_& def(const char* name, Function function, const Extras&... extras) {
        [[maybe_unused]] auto& made = evokernel_binding::offer(name, std::function(function));
        (note(made, extras), ...);
        return *this;
    }
    std::string& doc() { return doc_; }

private:
    static void note(evokernel_binding::Offer& /*offer*/, const char* /*description*/) {}
    static void note(evokernel_binding::Offer& offer, const arg& argument) {
        offer.add_argument(argument.name, argument.given);
    }

    std::string doc_;
};

using module = module_;

}  // namespace pybind11

namespace py = pybind11;

namespace torch {

/// Its functions are found under `torch.ops`.
class Library {
public:
    explicit Library(const char* name) : name_(name) {}

    Library& def(const char* /*schema*/) { return *this; }
    template <class Function>
    Library& def(const std::string& schema, Function function) {
        return impl(schema.substr(0, schema.find('(')), function);
    }
    template <class Function>
    Library& impl(const std::string& name, Function function) {
        evokernel_binding::offer(name_ + "." + name, std::function(function));
        return *this;
    }

private:
    std::string name_;
};

}  // namespace torch

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EVOKERNEL_PASTE(a, b) a##b
#define EVOKERNEL_BLOCK(number, Type, made, variable)                    \
    static void EVOKERNEL_PASTE(evokernel_block, number)(Type&);         \
    static const bool EVOKERNEL_PASTE(evokernel_ran, number) = [] {      \
        Type argument made;                                              \
        return EVOKERNEL_PASTE(evokernel_block, number)(argument), true; \
    }();                                                                 \
    void EVOKERNEL_PASTE(evokernel_block, number)(Type & variable)
// NOLINTEND(bugprone-macro-parentheses)

#define PYBIND11_MODULE(name, variable) EVOKERNEL_BLOCK(__COUNTER__, ::pybind11::module_, {}, variable)
#define TORCH_LIBRARY(name, variable) EVOKERNEL_BLOCK(__COUNTER__, ::torch::Library, {#name}, variable)
#define TORCH_LIBRARY_FRAGMENT TORCH_LIBRARY
#define TORCH_LIBRARY_IMPL(name, key, variable) TORCH_LIBRARY(name, variable)
#define TORCH_FN(function) (function)
