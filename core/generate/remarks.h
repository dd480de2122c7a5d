#pragma once

#include <optional>

#include "core/llm/chat.h"

// What a reply says besides its code.
namespace evokernel {

struct Remarks {
    std::optional<std::string> used;  ///< the line that names the items which helped
    std::string lesson;
    std::string base;    ///< the name of the kernel that it changes
    std::string answer;  ///< the name of a kernel that is to stand for it

    static Remarks in(std::string_view reply);
};

/// The calls that a reply writes out. One that takes an answer gets all since the call before.
std::vector<ToolCall> calls_in_text(std::string_view reply);

/// A reply with its API's calls written out, so that `calls_in_text` finds them again.
std::string with_calls_in_text(const ChatReply& reply);

/// "Attempt 3" and "`#3`" are "#3", and "Try #2" is "try 2". Other names only lose their quotes.
std::string kernel_name(std::string_view written);

}  // namespace evokernel
