#include "core/llm/filter_program.h"

#include <fcntl.h>
#include <poll.h>

#include <array>
#include <csignal>

#include "core/base/child.h"
#include "core/base/environment.h"
#include "core/llm/waiting.h"

namespace evokernel::llm {
namespace {

constexpr std::size_t kErrorsKept = 16 << 10;
constexpr int kPollMilliseconds = 20;
constexpr double kSecondsToTidyUp = 0.25;
constexpr double kSecondsToDrain = 1;

/// The user's program may tidy up before it is killed.
class PoliteChild : public Child {
public:
    PoliteChild(const Command& command, std::vector<int> streams) : Child(command, std::move(streams)) {}
    PoliteChild(const PoliteChild&) = delete;

    ~PoliteChild() {
        kill(-session(), SIGTERM);
        const double deadline = steady_seconds() + kSecondsToTidyUp;
        while (!status() && steady_seconds() < deadline) poll(nullptr, 0, kPollMilliseconds);
    }
};

void give_to(Descriptor& sink, std::string_view& left) {
    const auto count = write(sink.get(), left.data(), left.size());
    if (count > 0) left.remove_prefix(static_cast<std::size_t>(count));
    if (left.empty()) sink = Descriptor();
}

}  // namespace

FilterResult run_filter(std::vector<std::string> arguments, std::string_view input, double timeout,
                        const std::function<void(std::string_view)>& show_output,
                        const std::stop_token& stop) {
    // Our copy of the input's reader stays open, so that a child that stops reading raises no SIGPIPE here.
    Pipe in;
    Pipe out;
    Pipe errors;
    const PoliteChild child({std::move(arguments), whole_environment(), "."},
                            {in.reader.get(), out.writer.get(), errors.writer.get()});
    out.writer = Descriptor();
    errors.writer = Descriptor();
    fcntl(in.writer.get(), F_SETFL, O_NONBLOCK);

    FilterResult result;
    double deadline = steady_seconds() + timeout;
    while (!result.status || out.reader || errors.reader) {
        if (stop.stop_requested()) throw Cancelled();
        const bool is_late = steady_seconds() > deadline;
        std::array<pollfd, 3> pipes{
            {{in.writer.get(), POLLOUT, 0}, {out.reader.get(), POLLIN, 0}, {errors.reader.get(), POLLIN, 0}}};
        poll(pipes.data(), pipes.size(), kPollMilliseconds);
        if (pipes[0].revents != 0) give_to(in.writer, input);
        if (pipes[1].revents != 0) {
            const auto known = result.output.size();
            drain(out.reader, result.output);
            show_output(std::string_view(result.output).substr(known));
        }
        if (pipes[2].revents != 0) drain(errors.reader, result.errors);
        if (result.errors.size() > kErrorsKept) result.errors.erase(0, result.errors.size() - kErrorsKept);
        if (is_late || result.output.size() > kTextFileLimit) break;
        if (result.status) continue;
        result.status = child.status();
        // Something that it left running may hold the pipes open for ever.
        if (result.status) deadline = steady_seconds() + kSecondsToDrain;
    }
    return result;
}

}  // namespace evokernel::llm
