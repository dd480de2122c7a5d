#include "core/llm/event_stream.h"

#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/domain/json.h"
#include "core/llm/faults.h"

namespace evokernel::llm {
namespace {

constexpr std::size_t kEventLimit = 64 << 20;

}  // namespace

bool EventStream::add(std::string_view bytes) {
    for (auto end = bytes.find('\n'); end != std::string_view::npos && !is_over_; end = bytes.find('\n')) {
        line_ += bytes.substr(0, end);
        bytes.remove_prefix(end + 1);
        read_line(std::exchange(line_, {}));
    }
    line_ += bytes;
    if (line_.size() + data_.size() + document_.size() > kEventLimit)
        throw Fault{.message = "the server sent an event of over " + format_bytes(kEventLimit)};
    return !is_over_;
}

void EventStream::finish() {
    if (!is_over_) read_line(std::exchange(line_, {}));
    if (has_events_ || is_over_ || !data_.empty() || document_.empty() || deliver(document_)) return;
    if (document_.starts_with('{')) throw Fault{.message = "the reply broke off before its end"};
    throw Fault{CallFailure::Kind::Lasting, "this is not a model's reply, so check the `url`: " + document_};
}

void EventStream::read_line(std::string_view line) {
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    line = trim(line);
    const auto name = line.substr(0, line.find(':'));
    const auto value = trim(line.substr(std::min(name.size() + 1, line.size())));
    if (line.empty()) {
        // To skip an event that cannot be read would leave a hole in the code.
        if (!data_.empty()) throw Fault{.message = "the server sent an event that is not JSON: " + data_};
        is_error_event_ = false;
    } else if (name == "data") {
        read_data(value);
    } else if (name == "event") {
        is_error_event_ = value == "error";
    } else if (!name.empty() && name != "id" && name != "retry") {
        if (document_.empty() && deliver(line)) return;
        if (has_events_ && line.starts_with('{')) throw Fault{.message = "the reply broke off inside a line"};
        document_ += line;
    }
}

void EventStream::read_data(std::string_view data) {
    if (data == "[DONE]" && data_.empty()) {
        is_over_ = true;
    } else if (!data.empty()) {
        data_ += data;
        if (deliver(data_)) data_.clear();
    }
}

bool EventStream::deliver(std::string_view text) {
    auto event = parse_input(text);
    if (!event.is_object()) return false;
    if (is_error_event_ && !event.contains("error")) event = {{"error", std::move(event)}};
    has_events_ = true;
    is_over_ = !handle_(event);
    return true;
}

}  // namespace evokernel::llm
