// A model's reply, against a native file and against a project.

#include "core/generate/folding.h"
#include "core/generate/remarks.h"
#include "core/generate/reply.h"
#include "tests/fuzz/fuzzer.h"

void fuzz(std::string_view input) {
    evokernel::Remarks::in(input);
    evokernel::calls_in_text(input);
    evokernel::signatures_of(input);
    for (const auto* base : {"", "#include \"task.h\"\nvoid run() {\n    int a = 1;\n    int b = 2;\n}\n",
                             "//// FILE op_host/a.cpp\nint a;\n//// FILE op_kernel/a.cpp\nint b;\n"}) {
        const auto reading = evokernel::read_reply(input, evokernel::Source::from_text(base));
        require(reading.is_cut_off || !reading.complaint.empty() || !reading.candidate.source.empty(),
                "a reply gives a kernel or a complaint");
    }
}
