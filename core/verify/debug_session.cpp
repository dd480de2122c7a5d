#include "core/verify/debug_session.h"

#include <charconv>

namespace evokernel {
namespace {

constexpr std::uint64_t kMostCoreBytes = 1 << 24;

void read_memory(const DeviceLine& fields, std::string& memory) {
    const auto digits = fields.text(2);
    auto place = fields.whole(1);
    for (std::size_t at = 0; at + 2 <= digits.size() && place < memory.size(); at += 2) {
        unsigned byte = 0;
        std::from_chars(&digits[at], &digits[at + 2], byte, 16);
        memory[place++] = static_cast<char>(byte);
    }
}

}  // namespace

DebugSession::DebugSession(std::unique_ptr<BuiltSpecimen> built) : built_(std::move(built)) {
    if (find_target(built_->call.target).emulator == nullptr)
        throw InputError("only a kernel on the emulator can be paused");
    begin("survey -1 0");
    const auto answer = process_->converse("call");
    failure_ = answer.failure;
    state_.trial = built_->trial.name;
    for (const auto& fields : answer.said) {
        if (fields.kind() == "site") {
            stacks_.push_back(process_->lines().stack_at(fields.site(1)));
            own_lines_.push_back(process_->lines().own_line(stacks_.back()));
        } else if (fields.kind() == "visit") {
            state_.visits.push_back(
                {static_cast<int>(fields.whole(1)), fields.text(2), fields.whole(3), fields.whole(4)});
            state_.calls = std::max(state_.calls, fields.whole(4));
        }
    }
    if (state_.calls == 0)
        throw InputError("{}", failure_.empty() ? "it makes no call at which to pause" : failure_);
    process_.reset();
}

void DebugSession::begin(const std::string& words) try {
    process_.reset();
    process_.emplace(built_->verification, built_->library);
    process_->set_up(built_->trial);
    process_->converse("inspect " + words);
} catch (const Rejection& rejection) {
    throw InputError("{}", rejection.what());
}

void DebugSession::restart() {
    std::string words = "debug";
    std::map<std::string, std::size_t> numbers;
    for (const auto& line : own_lines_)
        words += fmt::format(" {}", numbers.emplace(line.place(), numbers.size()).first->second);
    begin(words);
    take(process_->converse("call"));
}

void DebugSession::go(std::uint64_t last_call, const std::string& words) {
    take(process_->converse(fmt::format("go {} {}", last_call, words)));
}

void DebugSession::run_to(std::uint64_t call) {
    call = std::clamp<std::uint64_t>(call, 1, state_.calls);
    if (!process_ || call < state_.call) restart();
    if (call > state_.call) go(call, "break any");
}

void DebugSession::take(const KernelProcess::Answer& answer) {
    if (answer.last != "paused") {
        process_.reset();
        throw InputError("it did not run as it did before. {}", answer.failure);
    }
    DebugState state{.calls = state_.calls, .trial = state_.trial, .visits = std::move(state_.visits)};
    const auto line_at = [&lines = process_->lines()](const CodeSite& site) {
        return lines.own_line(lines.stack_at(site));
    };
    for (const auto& fields : answer.said) {
        const auto kind = fields.kind();
        if (kind == "call" && fields.whole(3) < stacks_.size()) {
            state.call = fields.whole(1);
            state.name = fields.text(2);
            state.stack = stacks_[fields.whole(3)];
            state.line = own_lines_[fields.whole(3)];
            state.previous_call = fields.whole(4);
            state.pass = static_cast<int>(fields.whole(5));
            state.visit = std::min<std::size_t>(fields.whole(6), state.visits.size() - 1);
        } else if (kind == "pipe") {
            state.pipes.emplace_back(fields.text(1), fields.number(2));
        } else if (kind == "space") {
            state.buffers.push_back({fields.text(1), fields.whole(2), fields.whole(3)});
            state.unwritten = static_cast<char>(fields.whole(4));
            state.memory.resize(std::min(fields.whole(2) + fields.whole(3), kMostCoreBytes), state.unwritten);
        } else if (kind == "buffer") {
            state.buffers.push_back(
                {fields.text(1), fields.whole(2), fields.whole(3), line_at(fields.site(4))});
        } else if (kind == "memory") {
            read_memory(fields, state.memory);
        } else if (kind == "queue") {
            state.queues.push_back({fields.text(1), fields.text(2), static_cast<int>(fields.whole(3)),
                                    fields.text(5), line_at(fields.site(4))});
        } else if (kind == "flag") {
            state.flags.push_back({fields.text(1), line_at(fields.site(2))});
        }
    }
    std::ranges::stable_partition(state.buffers, [](const auto& buffer) { return buffer.made_at.line > 0; });
    if (state.call == state.calls)
        state.remark = failure_.empty() ? "This is the last call of the run."
                                        : "This is the last call before a " + failure_;
    state_ = std::move(state);
}

/// A breakpoint on a line that makes no call holds at the next that does.
std::string DebugSession::places_of(const std::vector<SourceLine>& breakpoints) const {
    std::string words;
    for (const auto& wanted : breakpoints) {
        SourceLine nearest{wanted.file, INT_MAX};
        for (const auto& stack : stacks_) {
            for (const auto& [file, line] : stack) {
                if (file == wanted.file && line >= wanted.line) nearest.line = std::min(nearest.line, line);
            }
        }
        for (std::size_t place = 0; place < stacks_.size(); ++place) {
            const auto& stack = stacks_[place];
            const auto frame = std::ranges::find(stack, nearest);
            if (frame != stack.end())
                words += fmt::format(" {} {:d}", place, frame < std::ranges::find(stack, own_lines_[place]));
        }
    }
    return words;
}

DebugState DebugSession::start(const std::vector<SourceLine>& breakpoints) {
    run_to(1);
    const auto places = places_of(breakpoints);
    const bool is_at_one = std::ranges::count(breakpoints, state_.line) > 0;
    if ((!places.empty() || !failure_.empty()) && !is_at_one && state_.calls > 1)
        go(state_.calls, "break any" + places);
    if (places.empty() && !breakpoints.empty())
        state_.remark = "No breakpoint is at a line that this run comes to. " + state_.remark;
    return state_;
}

DebugState DebugSession::move(const DebugMove& move) {
    using enum DebugMove::Kind;
    const auto visit_ends = state_.visits.at(state_.visit).last_call;
    if (move.kind == ToCall) {
        run_to(move.call);
    } else if (move.kind == Back) {
        run_to(state_.previous_call != 0 ? state_.previous_call : state_.call - 1);
    } else if (move.kind != Continue && state_.call == visit_ends) {
        run_to(state_.call + 1);
    } else if (state_.call < state_.calls) {
        run_to(state_.call);
        const bool stays = (move.stays_on_core || move.kind != Continue) && state_.call < visit_ends;
        go(stays ? visit_ends : state_.calls,
           fmt::format("{} {}{}",
                       move.kind == Call   ? "call"
                       : move.kind == Line ? "line"
                                           : "break",
                       stays ? "own" : "any", places_of(move.breakpoints)));
        if (state_.call == visit_ends && state_.remark.empty())
            state_.remark = "This is the last call of this core's block.";
    }
    return state_;
}

DebugState DebugSession::go_to_writer(const TensorByte& byte) {
    begin(fmt::format("survey {} {}", byte.tensor, byte.byte));
    std::uint64_t writer = 0;
    std::optional<std::uint64_t> source;
    for (std::size_t part = 0; part <= byte.after_part.value_or(0); ++part) {
        for (const auto& fields :
             process_->converse(byte.after_part ? fmt::format("part {}", part) : "call").said) {
            if (fields.kind() == "wrote") std::tie(writer, source) = std::pair(fields.whole(1), std::nullopt);
            if (fields.kind() == "from") source = fields.whole(1);
        }
    }
    process_.reset();
    if (writer == 0)
        throw InputError("no call writes that element. Look at the bounds of the loops and copies");
    run_to(writer);
    state_.remark = "This call is the last to write that element.";
    auto state = state_;
    state.source = source;
    return state;
}

}  // namespace evokernel
