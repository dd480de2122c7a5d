// A candidate's file: its encoding, its tokens and launches, and the forms of an operator project.

#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/export/project/callable_kernels.h"
#include "core/export/project/six_string_text.h"
#include "core/target/launch_syntax.h"
#include "core/target/project/names.h"
#include "core/target/project/reading.h"
#include "tests/fuzz/fuzzer.h"

void fuzz(std::string_view input) {
    using namespace evokernel;
    const auto text = decode_text(input);
    if (!text) return;
    rewrite_launches(*text);
    kernel_entries(*text);
    const CallableKernels kernels(*text);
    for (const auto& files : {six_string_files(*text), split_files(*text)}) {
        if (!files) continue;
        for (const auto& [path, source] : *files)
            require(!path.starts_with('/') && !contains("/" + path + "/", "/../"),
                    "a file stays in its project");
        require(six_string_files(six_string_text(ProjectLayout(*files))).has_value(),
                "a six-string file reads back");
    }
}
