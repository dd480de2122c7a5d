#include "tests/support/lab.h"

#include "core/verify/device_report.h"
#include "core/verify/kernel.h"

namespace evokernel::testing {

Problem Lab::load(const std::string& text, TaskOptions options) {
    options.fit = options.fit.value_or(Fit::Laptop);
    return oracle.load({"task", text}, options);
}

Verdict Lab::verify(const Problem& problem, const std::string& source, Check check) {
    return verifier.verify(problem, Source::from_text(source), {check}, std::nullopt);
}

std::string Lab::fault(const Problem& problem, const std::string& source, const Trials& trials) {
    const auto library = toolchain.build(problem, source);
    if (!library) return library.error();
    Verification verification{sandbox, {}, problem};
    const auto rejection = message_of<Rejection>([&] {
        KernelProcess process(verification, *library);
        check_trials(verification, process, trials);
    });
    return rejection.empty() && !verification.findings.empty() ? describe(verification.findings.front())
                                                               : rejection;
}

Lab& lab() {
    static Lab shared;
    return shared;
}

std::string task_text(std::string_view forward, std::string_view inputs, std::string_view constructor) {
    const auto colon = forward.find(':');
    return fmt::format(R"(import torch
from torch import nn
import torch.nn.functional as F

class Model(nn.Module):
    def __init__(self):
        super().__init__()
        {}

    def forward(self, {}):
        return ({})

def get_inputs():
    return [{}]
)",
                       constructor, forward.substr(0, colon), trim(forward.substr(colon + 1)), inputs);
}

}  // namespace evokernel::testing
