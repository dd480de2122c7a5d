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

    /// Whether some of `source` may have to be compiled again, for another kind of core.
    virtual bool has_halves(std::string_view source) const = 0;

    /// Compiles that half of `file`, which `options` name, and gives what the main build must add for it.
    virtual tl::expected<Words, std::string> build_other_half(const Tools& tools, const fs::path& file,
                                                              const Words& options) const = 0;

    /// What the device's own compiler would refuse in `file`, which the host's has accepted; or why that
    /// could not be checked.
    virtual tl::expected<std::vector<Finding>, std::string> refused_on_device(const Tools& tools,
                                                                              const fs::path& file) const = 0;

    /// Whether the device has something of this name, and the emulator does not.
    virtual bool lacks(std::string_view name) const = 0;

    /// If the compiler's first error is about something that the device has and the emulator lacks: that, and
    /// whatever else of the kind `source` uses.
    virtual std::optional<std::string> lack_behind(const BuildFailure& failure,
                                                   std::string_view source) const = 0;
};

}  // namespace evokernel
