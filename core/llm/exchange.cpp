#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <set>

#include "core/base/descriptor.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/llm/models.h"
#include "core/llm/waiting.h"

namespace evokernel::llm {
namespace {

constexpr double kPollSeconds = 0.1;
constexpr double kQuietSeconds = 1;
constexpr double kQuietSecondsInCode = 5;

/// The kernel refuses a read lease on a file that is open for writing. Not every file system has leases.
bool is_open_for_writing(const fs::path& file) {
    const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    // A writer that came while we hold the lease would end us with SIGIO; this signal is ignored.
    if (fcntl(descriptor.get(), F_SETSIG, SIGURG) != 0) return false;
    return fcntl(descriptor.get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

bool ends_inside_code(std::string_view text) {
    const auto is_fence = [](std::string_view line) { return trim(line).starts_with("```"); };
    return std::ranges::count_if(split(text, '\n'), is_fence) % 2 == 1;
}

/// Whether `file` holds `prompt`, even if an editor has saved it again in its own way.
bool holds(const fs::path& file, const std::string& prompt) {
    if (!fs::is_regular_file(file)) return false;
    const auto bytes = read_file(file);
    if (bytes == prompt) return true;
    const auto found = decode_text(bytes);
    const auto wanted = decode_text(prompt);
    return found && wanted && trim(*found) == trim(*wanted);
}

/// Follows a reply file until it has text and has been left alone for a while.
class ReplyWatch {
public:
    ReplyWatch(fs::path file, const ChatObserver& observer) : file_(std::move(file)), observer_(observer) {}

    std::optional<std::string> finished_text() {
        std::error_code absent;
        const Version version{fs::file_size(file_, absent), fs::last_write_time(file_, absent)};
        if (absent || std::exchange(version_, version) != version || is_open_for_writing(file_))
            changed_at_ = steady_seconds();
        const double quiet = steady_seconds() - changed_at_;
        if (quiet < kQuietSeconds) return std::nullopt;
        try {
            auto text = read_text_file(file_);
            if (trim(text).empty() || (ends_inside_code(text) && quiet < kQuietSecondsInCode))
                return std::nullopt;
            return text;
        } catch (const Error& error) {
            if (std::exchange(complaint_, error.what()) != error.what())
                observer_.status(fmt::format("waiting for another reply: {}", error.what()));
            return std::nullopt;
        }
    }

private:
    using Version = std::pair<std::uintmax_t, fs::file_time_type>;

    fs::path file_;
    const ChatObserver& observer_;
    Version version_;
    double changed_at_ = steady_seconds();
    std::string complaint_;
};

/// A person, or another program, who reads prompts from a folder and saves the replies beside them.
class Exchange final : public ConfiguredModel {
public:
    Exchange(const ModelSettings& settings, fs::path folder)
        : ConfiguredModel(settings), folder_(std::move(folder)) {}

    std::optional<fs::path> reply_file(std::string_view label) const override {
        return exchange_file(folder_, label, "reply");
    }

    ChatReply complete(const ChatRequest& request, const ChatObserver& observer,
                       const std::stop_token& stop) const override {
        const auto prompt_file = exchange_file(folder_, request.label, "prompt");
        const auto reply_file = exchange_file(folder_, request.label, "reply");
        const bool has_changed = ask(request);
        observer.status(fmt::format("waiting for {}, the reply to {}{}", reply_file.string(),
                                    prompt_file.filename().string(),
                                    has_changed ? ", which has changed" : ""));
        ReplyWatch watch(reply_file, observer);
        auto text = watch.finished_text();
        for (; !text; text = watch.finished_text()) pause_for(Seconds(kPollSeconds), stop);
        if (fs::exists(prompt_file) && !holds(prompt_file, request.news())) {
            throw CallFailure(
                CallFailure::Kind::Passing,
                prompt_file.filename().string() + " was changed, so the reply is to another prompt");
        }
        observer.text(*text);
        const std::lock_guard lock(mutex_);
        answered_.insert(request.label);
        return {.text = std::move(*text)};
    }

private:
    /// Puts the prompt in place with no reply but its own, and says whether it replaced another.
    bool ask(const ChatRequest& request) const try {
        const std::lock_guard lock(mutex_);
        const auto prompt_file = exchange_file(folder_, request.label, "prompt");
        const bool is_same = holds(prompt_file, request.news());
        // Whoever asks again, having had the reply, wants another.
        const bool is_repeat = answered_.erase(request.label) > 0;
        if (is_same && !is_repeat) return false;
        const bool has_changed = !is_same && fs::exists(prompt_file);
        set_aside(request.label);
        write_file(prompt_file, request.news());
        return has_changed;
    } catch (const std::runtime_error& error) {
        throw CallFailure(CallFailure::Kind::Lasting, error.what());
    }

    /// Moves a reply, and then its prompt, to a folder where no work is lost and none is mistaken for new.
    void set_aside(const std::string& label) const {
        if (!fs::exists(exchange_file(folder_, label, "reply"))) return;
        const auto earlier = folder_ / "earlier";
        fs::create_directories(earlier);
        std::string name = label;
        for (int copy = 2; fs::exists(exchange_file(earlier, name, "reply")); ++copy)
            name = fmt::format("{}.{}", label, copy);
        for (const auto* part : {"reply", "prompt"}) {
            if (const auto file = exchange_file(folder_, label, part); fs::exists(file))
                fs::rename(file, exchange_file(earlier, name, part));
        }
    }

    fs::path folder_;
    mutable std::mutex mutex_;
    mutable std::set<std::string> answered_;
};

}  // namespace

std::unique_ptr<ChatModel> open_exchange(const ModelSettings& settings, const fs::path& folder) {
    if (fs::exists(folder) && !fs::is_directory(folder))
        throw InputError("exchange: {} is not a folder", folder.string());
    return std::make_unique<Exchange>(settings, folder);
}

}  // namespace evokernel::llm
