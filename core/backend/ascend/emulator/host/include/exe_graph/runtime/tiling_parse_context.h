#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "platform/platform_infos_def.h"

namespace gert {

class TilingParseContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const char* GetCompiledJson() const { return "{}"; }
    fe::PlatFormInfos* GetPlatformInfo() const { return &evokernel_host::platform(); }
    template <class T>
    T* GetCompiledInfo() {
        return static_cast<T*>(evokernel_call.compile_info);
    }
};

}  // namespace gert
