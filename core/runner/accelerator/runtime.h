#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

// A vendor's run-time library, loaded by name, so that none is needed to build this.
namespace evokernel::runner {

/// Ends the process. `line` is one of the protocol's: "fault ..." or "broken ...".
struct Failure {
    std::string line;
};

/// Its calls throw Failure. It uses the first device that is visible, and never resets it.
class Runtime {
public:
    struct Timing {
        double device_us = 0;
        double whole_call_us = 0;  ///< 0 where the way of timing hides it
    };
    using Work = std::function<void(void* stream)>;

    using Opener = std::unique_ptr<Runtime> (*)(const std::string& library);

    /// Each backend's file adds its own, before `main`.
    static bool add(const char* kind, Opener opener) noexcept;

    /// From "KIND:LIBRARY".
    static std::unique_ptr<Runtime> open(const std::string& name);

    virtual ~Runtime() = default;

    /// Null if there is no room.
    virtual char* allocate(std::size_t bytes) = 0;
    virtual void release(void* memory) = 0;
    virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
    virtual void download(void* to, const void* from, std::size_t bytes) = 0;
    virtual void fill(void* memory, char value, std::size_t bytes) = 0;

    /// Overwrites `flush` to empty the cache, then times `work` until all that it started has ended.
    virtual Timing time(const Work& work, void* flush, std::size_t flush_bytes) = 0;

    /// From within the work, notes when all that it has started so far ends, and does not wait for that.
    virtual void mark() = 0;

    /// The microseconds from the start of the work that was last timed to each of its marks.
    virtual std::vector<double> take_marks() = 0;

    /// Lines of "NAME NUMBER".
    virtual std::string describe() = 0;
};

/// A library's functions, called by name.  Most return a status, which is 0 for success.
class Library {
public:
    explicit Library(const std::string& file);

    template <class Result = int, class... Arguments>
    Result call(const char* name, Arguments... arguments) const {
        return reinterpret_cast<Result (*)(Arguments...)>(find(name))(arguments...);
    }

    /// Tries to open a device for a while, since our last process on it may still be ending.
    int open_device(const char* name) const;

    bool has(const char* name) const;

private:
    void* find(const char* name) const;

    void* handle_;
};

}  // namespace evokernel::runner
