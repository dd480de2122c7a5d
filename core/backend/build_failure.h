#pragma once

#include "core/domain/verdict.h"

namespace evokernel {

/// A candidate, or one part of it, does not build. It ends the verification as a verdict.
class BuildFailure : public Error {
public:
    BuildFailure(std::string failed_part, std::string_view message)
        : Error("{}", message), part(std::move(failed_part)) {}
    BuildFailure(std::string failed_part, std::vector<Finding> found)
        : Error("{}", listed(found)), part(std::move(failed_part)), findings(std::move(found)) {}

    std::string part;  ///< of an operator project: "host", "device" or "binding"
    std::vector<Finding> findings;

private:
    static std::string listed(const std::vector<Finding>& found) {
        std::string text;
        for (const auto& finding : found)
            text += fmt::format("{}:{}: error: {}\n", finding.file, finding.line, finding.message);
        return std::string(trim(text));
    }
};

}  // namespace evokernel
