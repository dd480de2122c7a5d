#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace evokernel_host {

/// One parameter of a kernel's template, and the values that it may take.
struct TemplateValues {
    enum Kind { Number, Unsigned, Type, Flag, KernelType, SharedKernelType, Ignored };

    template <class... Values>
    TemplateValues(const char* parameter, Kind sort, uint64_t width, Values... given)
        : name(parameter), kind(sort), bits(width), values{static_cast<uint64_t>(given)...} {}

    const char* name;
    Kind kind;
    uint64_t bits;
    std::vector<uint64_t> values;  ///< those of an Unsigned start with how they are listed
};

bool declare_template(std::initializer_list<TemplateValues> parameters);
bool select_templates(std::initializer_list<std::initializer_list<TemplateValues>> selections);

/// All ones unless the arguments are among those selected.
uint64_t template_key(const std::vector<uint64_t>& arguments);

template <class... Arguments>
uint64_t template_key_of(Arguments... arguments) {
    return template_key({static_cast<uint64_t>(arguments)...});
}

}  // namespace evokernel_host

#define EMU_VALUES(name, kind, ...) \
    ::evokernel_host::TemplateValues(name, ::evokernel_host::TemplateValues::kind, __VA_ARGS__)

#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    [[maybe_unused]] static const bool type##_is_declared = ::evokernel_host::declare_template({__VA_ARGS__})
#define ASCENDC_TPL_DTYPE_DECL(name, ...) EMU_VALUES(#name, Number, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) EMU_VALUES(#name, Number, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) EMU_VALUES(#name, Type, 8, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) EMU_VALUES(#name, Flag, 1, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, ...) EMU_VALUES(#name, Unsigned, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) EMU_VALUES(#name, SharedKernelType, 8, __VA_ARGS__)

#define ASCENDC_TPL_SEL(...)                                   \
    [[maybe_unused]] static const bool kAreTemplatesSelected = \
        ::evokernel_host::select_templates({__VA_ARGS__})
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) EMU_VALUES(#name, Unsigned, 0, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) EMU_VALUES("", KernelType, 0, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) EMU_VALUES("", Ignored, 0)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) EMU_VALUES("", Ignored, 0)

#define GET_TPL_TILING_KEY(...) ::evokernel_host::template_key_of(__VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
