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

/// A candidate has failed while running. It ends the verification as a verdict, never as an error.
class Rejection : public Error {
public:
    using Error::Error;
};

class TimeOut : public Rejection {
public:
    using Rejection::Rejection;
};

/// A rejection that belongs to the anti-hacking gate.
class Cheating : public Rejection {
public:
    using Rejection::Rejection;
};

/// The kernel needs something real that the emulator lacks, so there is no verdict.
class NotEmulated : public Rejection {
public:
    using Rejection::Rejection;
};

/// A candidate cannot be built or run on this machine, through no fault of its own, so it gets no verdict.
class Unavailable : public Error {
public:
    using Error::Error;
};

}  // namespace evokernel
