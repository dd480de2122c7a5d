#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "core/base/descriptor.h"
#include "core/base/files.h"

namespace evokernel {

struct Command {
    std::vector<std::string> arguments;    ///< the first is the program's full path
    std::vector<std::string> environment;  ///< NAME=value; nothing is inherited
    fs::path directory = "/";
    std::vector<int> descriptors;  ///< the child sees these after its streams: 4, 5, ... for a Process
};

struct Pipe {
    Pipe();

    Descriptor reader;
    Descriptor writer;
};

/// Appends what `source` has ready, unless `sink` has reached `limit`, and closes it at its end.
void drain(Descriptor& source, std::string& sink, std::size_t limit = std::string::npos);

/// A child process in a session of its own. Its whole group ends with this object.
class Child {
public:
    Child() = default;

    /// It sees `streams` as its descriptors 0, 1, 2 and so on.
    Child(const Command& command, std::vector<int> streams);
    Child(Child&& other) noexcept { *this = std::move(other); }
    Child& operator=(Child&& other) noexcept;
    ~Child() { end(); }

    /// 0 once the group has been ended.
    pid_t session() const { return id_; }

    /// The exit status, or 128 plus the signal; nothing while it runs.
    std::optional<int> status() const;

    void end();

private:
    pid_t id_ = 0;
    int last_status_ = 0;
};

/// Runs a command on our own terminal, where Ctrl+C reaches it, and gives its status.
int run_on_terminal(const Command& command);

}  // namespace evokernel
