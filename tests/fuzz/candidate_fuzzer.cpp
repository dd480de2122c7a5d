// A candidate's file: its encoding, its tokens and launches, and the forms of an operator project.

#include "core/backend/ascend/callable_kernels.h"
#include "core/backend/ascend/format/format.h"
#include "core/backend/ascend/launch_syntax.h"
#include "core/backend/ascend/project/names.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "tests/fuzz/fuzzer.h"

void fuzz(std::string_view input) {
    using namespace evokernel;
    const auto text = decode_text(input);
    if (!text) return;
    rewrite_launches(*text);
    kernel_entries(*text);
    const CallableKernels kernels(*text);
    for (const auto& project : {six_string_project(*text), OperatorProject::from_text(*text)}) {
        if (!project) continue;
        for (const auto& [path, source] : project->files())
            require(!path.starts_with('/') && !contains("/" + path + "/", "/../"),
                    "a file stays in its project");
        require(six_string_project(six_string_text(*project)).has_value(), "a six-string file reads back");
    }
}
