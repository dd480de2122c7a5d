#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "graph/ascend_string.h"
#include "securec.h"

namespace optiling {
class TilingDef;
}

namespace evokernel_host {

/// One member of a tiling structure, as the macros declare it.
struct TilingField {
    const char* name;
    char kind;             ///< 'i', 'u', 'f', 'b' for bool, or 's' for a structure
    std::size_t bytes;     ///< of one element
    std::size_t count;     ///< 0 unless it is an array
    std::ptrdiff_t place;  ///< from the start of its TilingDef, so that a copy stays valid
};

template <class T>
constexpr char kind_of() {
    if (std::is_same_v<T, bool>) return 'b';
    if (std::is_floating_point_v<T>) return 'f';
    return std::is_signed_v<T> ? 'i' : 'u';
}

struct TilingLayout;
bool register_tiling(const char* name, optiling::TilingDef* (*make)());

}  // namespace evokernel_host

namespace optiling {

/// Saves its fields in the layout of a plain C structure with the same members.
class TilingDef {
public:
    TilingDef(const TilingDef& other);
    TilingDef& operator=(const TilingDef& other);
    virtual ~TilingDef();

    void SaveToBuffer(void* pdata, size_t capacity);
    size_t GetDataSize() const;
    const char* GetTilingClassName() const { return evokernel_name_; }

    /// The fields are then saved to `dataPtr` without a call of SaveToBuffer.
    void SetDataPtr(void* dataPtr) { evokernel_mirror_ = dataPtr; }

protected:
    TilingDef(const char* name, const char* file);

    bool evokernel_declare(const char* name, char kind, size_t bytes, size_t count, const void* place);
    void evokernel_finish();

private:
    friend struct evokernel_host::TilingLayout;

    const char* evokernel_name_;
    const char* evokernel_file_;
    std::vector<evokernel_host::TilingField> evokernel_fields_;
    void* evokernel_mirror_ = nullptr;
};

}  // namespace optiling

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BEGIN_TILING_DATA_DEF(class_name)                                      \
    class class_name : public ::optiling::TilingDef {                          \
    public:                                                                    \
        class_name() : TilingDef(#class_name, __FILE__) {}                     \
        explicit class_name(void* place) : class_name() { SetDataPtr(place); } \
        ~class_name() override { evokernel_finish(); }

#define TILING_DATA_FIELD_DEF(data_type, field_name)                                                     \
public:                                                                                                  \
    void set_##field_name(data_type field_name) { field_name##_ = field_name; }                          \
    data_type get_##field_name() const { return field_name##_; }                                         \
                                                                                                         \
private:                                                                                                 \
    data_type field_name##_ = 0;                                                                         \
    bool field_name##_declared_ = evokernel_declare(#field_name, ::evokernel_host::kind_of<data_type>(), \
                                                    sizeof(data_type), 0, &field_name##_);

#define TILING_DATA_FIELD_DEF_ARR(arr_type, arr_size, field_name)                                       \
public:                                                                                                 \
    void set_##field_name(arr_type* field_name) {                                                       \
        std::memmove(field_name##_, field_name, sizeof field_name##_);                                  \
    }                                                                                                   \
    arr_type* get_##field_name() { return field_name##_; }                                              \
                                                                                                        \
private:                                                                                                \
    arr_type field_name##_[arr_size] = {};                                                              \
    bool field_name##_declared_ = evokernel_declare(#field_name, ::evokernel_host::kind_of<arr_type>(), \
                                                    sizeof(arr_type), arr_size, field_name##_);

#define TILING_DATA_FIELD_DEF_STRUCT(struct_type, field_name) \
public:                                                       \
    struct_type field_name;                                   \
                                                              \
private:                                                      \
    bool field_name##_declared_ =                             \
        evokernel_declare(#field_name, 's', 0, 0, static_cast<const ::optiling::TilingDef*>(&field_name));

#define END_TILING_DATA_DEF \
    }                       \
    ;

#define REGISTER_TILING_DATA_CLASS(op_type, class_name)                                                      \
    [[maybe_unused]] static const bool op_type##class_name##_registered = ::evokernel_host::register_tiling( \
        #op_type, []() -> ::optiling::TilingDef* { return new class_name; });
// NOLINTEND(bugprone-macro-parentheses)
