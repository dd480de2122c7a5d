#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace evokernel::compiler {

/// Source text, indented as its blocks open and close.
class Code {
public:
    template <class... Arguments>
    void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        append_line(fmt::format(format, std::forward<Arguments>(arguments)...));
    }
    template <class... Arguments>
    void open(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        append_line(fmt::format(format, std::forward<Arguments>(arguments)...) + " {");
        ++depth_;
    }
    void close(std::string_view after = "");
    void close_blocks(std::size_t count);
    /// `for (type index = 0; index < extent; index += step)`, where an empty step is 1.
    void open_loop(std::string_view index, std::string_view extent, std::string_view step = "",
                   std::string_view type = "int64_t");
    void append(const Code& block);

    /// Writes `before(parts...)after`, on several lines if one would be long.
    void call(std::string_view before, const std::vector<std::string>& parts, std::string_view after);
    void open_function(std::string_view before, const std::vector<std::string>& parameters);

    const std::string& text() const { return text_; }

private:
    void append_line(std::string_view line);

    std::string text_;
    std::size_t depth_ = 0;
};

}  // namespace evokernel::compiler
