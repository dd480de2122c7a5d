#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "stand_in/value.h"

namespace c10 {

using std::make_optional;
using std::nullopt;
using std::optional;
using std::string_view;

template <class T>
class ArrayRef {
public:
    using value_type = T;

    ArrayRef() = default;
    ArrayRef(const T& one) : items_{one} {}
    ArrayRef(const T* first, size_t count) : items_(first, first + count) {}
    ArrayRef(const T* first, const T* last) : items_(first, last) {}
    ArrayRef(std::vector<T> items) : items_(std::move(items)) {}
    ArrayRef(const std::initializer_list<T>& items) : items_(items) {}
    template <size_t N>
    ArrayRef(const std::array<T, N>& items) : ArrayRef(items.data(), N) {}
    template <size_t N>
    ArrayRef(const T (&items)[N]) : ArrayRef(items, N) {}

    const T* data() const { return viewed().data(); }
    const T* begin() const { return data(); }
    const T* end() const { return data() + size(); }
    size_t size() const { return viewed().size(); }
    bool empty() const { return size() == 0; }
    const T& operator[](size_t index) const { return at(index); }
    const T& at(size_t index) const { return viewed().at(index); }
    const T& front() const { return at(0); }
    const T& back() const { return at(size() - 1); }
    ArrayRef slice(size_t first, size_t count) const { return {data() + first, count}; }
    ArrayRef slice(size_t first) const { return slice(first, size() - first); }
    std::vector<T> vec() const { return viewed(); }
    bool equals(const ArrayRef& other) const { return viewed() == other.viewed(); }
    friend bool operator==(const ArrayRef& a, const ArrayRef& b) { return a.equals(b); }
    friend bool operator!=(const ArrayRef& a, const ArrayRef& b) { return !a.equals(b); }

    /// The real class never owns its items, so `x.sizes().begin()` and `x.sizes().end()` are of one range.
    static ArrayRef viewing(const std::vector<T>& items) {
        ArrayRef view;
        view.shared_ = &items;
        return view;
    }

private:
    const std::vector<T>& viewed() const { return shared_ != nullptr ? *shared_ : items_; }

    std::vector<T> items_;
    const std::vector<T>* shared_ = nullptr;
};

using IntArrayRef = ArrayRef<int64_t>;
using OptionalIntArrayRef = optional<IntArrayRef>;
using DimVector = std::vector<int64_t>;
template <class T>
using List = std::vector<T>;
template <class T, unsigned = 0>
using SmallVector = std::vector<T>;

enum class ScalarType { Byte, Char, Short, Int, Long, Half, Float, Double, Bool, BFloat16 };
constexpr auto kByte = ScalarType::Byte;
constexpr auto kChar = ScalarType::Char;
constexpr auto kShort = ScalarType::Short;
constexpr auto kInt = ScalarType::Int;
constexpr auto kLong = ScalarType::Long;
constexpr auto kHalf = ScalarType::Half;
constexpr auto kFloat = ScalarType::Float;
constexpr auto kDouble = ScalarType::Double;
constexpr auto kBool = ScalarType::Bool;
constexpr auto kBFloat16 = ScalarType::BFloat16;

enum class MemoryFormat { Contiguous, Preserve };
enum Layout { kStrided };
enum class DeviceType { CPU, PrivateUse1 };
constexpr auto kCPU = DeviceType::CPU;
constexpr auto kPrivateUse1 = DeviceType::PrivateUse1;

class Device {
public:
    Device(DeviceType type, int /*index*/ = 0) : type_(type) {}
    Device(const char* name) : type_(std::string_view(name) == "cpu" ? kCPU : kPrivateUse1) {}

    DeviceType type() const { return type_; }
    int index() const { return 0; }
    bool is_cpu() const { return type_ == kCPU; }
    bool is_privateuseone() const { return !is_cpu(); }
    friend bool operator==(Device a, Device b) { return a.type_ == b.type_; }
    friend bool operator!=(Device a, Device b) { return a.type_ != b.type_; }

private:
    DeviceType type_;
};

struct TensorOptions {
    TensorOptions() = default;
    TensorOptions(ScalarType type) : given_type(type) {}
    TensorOptions(Device device) : given_device(device) {}
    TensorOptions(DeviceType device) : given_device(device) {}

    TensorOptions dtype(ScalarType type) const;
    TensorOptions device(Device device) const;
    TensorOptions layout(Layout /*layout*/) const { return *this; }
    TensorOptions memory_format(MemoryFormat /*format*/) const { return *this; }
    TensorOptions requires_grad(bool /*wanted*/) const { return *this; }
    ScalarType dtype() const { return given_type.value_or(kFloat); }
    Device device() const { return given_device.value_or(kCPU); }

    optional<ScalarType> given_type;
    optional<Device> given_device;
};

inline TensorOptions dtype(ScalarType type) { return type; }
inline TensorOptions device(Device device) { return device; }

struct Scalar {
    Scalar() : Scalar(0) {}
    explicit Scalar(evokernel_binding::Value number) : value(std::move(number)) {}
    // NOLINTNEXTLINE(modernize-use-constraints): bindings are C++17
    template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
    Scalar(T number) {
        value.kind = std::is_same_v<T, bool> ? value.Bool : std::is_integral_v<T> ? value.Int : value.Float;
        value.real = static_cast<double>(number);
        if (std::is_integral_v<T>) value.whole = static_cast<int64_t>(number);
    }

    template <class T>
    T to() const {
        return value.kind == value.Float ? static_cast<T>(value.real) : static_cast<T>(value.whole);
    }
    float toFloat() const { return to<float>(); }
    double toDouble() const { return to<double>(); }
    int toInt() const { return to<int>(); }
    int64_t toLong() const { return to<int64_t>(); }
    bool toBool() const { return to<bool>(); }

    evokernel_binding::Value value;
};

std::ostream& operator<<(std::ostream& stream, const IntArrayRef& sizes);
std::ostream& operator<<(std::ostream& stream, ScalarType type);
std::ostream& operator<<(std::ostream& stream, Device device);

}  // namespace c10
