#pragma once

#include "core/backend/failures.h"
#include "core/backend/tools.h"
#include "core/domain/hardware.h"

namespace evokernel {

/// A model of a device, which the runner loads as a library. Its kernels are built by the host's compiler.
class Emulator {
public:
    struct Model {
        Hardware hardware;
        std::string settings;  ///< for the library
        std::int64_t memory_bytes = 0;
    };

    virtual ~Emulator() = default;

    virtual fs::path library() const = 0;

    /// No name means the usual chip. Throws InputError if there is no such chip.
    virtual Model model_of(std::string_view chip) const = 0;

    /// The same for every spelling of one chip.
    virtual std::string chip_key(std::string_view chip) const = 0;

    /// What the host's compiler is given. Lines keep their numbers.
    virtual std::string to_cpp(const std::string& source) const = 0;

    /// What the device's own compiler would refuse in `file`, which the host's has accepted; or why that
    /// could not be checked.
    virtual tl::expected<std::vector<Finding>, std::string> refused_on_device(const Tools& tools,
                                                                              const fs::path& file) const = 0;

    /// What the compiler's first error is about, if the device has that and the emulator lacks it.
    virtual std::optional<std::string> lack_behind(const BuildFailure& failure) const = 0;
};

}  // namespace evokernel
