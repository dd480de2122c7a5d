#include "core/compiler/print/code.h"

#include "core/base/text.h"

namespace evokernel::compiler {

void Code::append_line(std::string_view line) {
    text_ += fmt::format("{:{}}{}\n", "", line.empty() ? 0 : depth_ * 4, line);
}

void Code::close(std::string_view after) {
    --depth_;
    line("}}{}", after);
}

void Code::close_blocks(std::size_t count) {
    while (count-- > 0) close();
}

void Code::open_loop(std::string_view index, std::string_view extent, std::string_view step,
                     std::string_view type) {
    open("for ({0} {1} = 0; {1} < {2}; {3})", type, index, extent,
         step.empty() ? fmt::format("++{}", index) : fmt::format("{} += {}", index, step));
}

void Code::append(const Code& block) {
    for (const auto line : split(block.text(), '\n')) append_line(line);
}

void Code::call(std::string_view before, const std::vector<std::string>& parts, std::string_view after) {
    constexpr std::size_t kLineWidth = 110;
    auto text = fmt::format("{}(", before);
    for (const auto& part : parts) {
        if (&part != parts.data()) text += ", ";
        if (depth_ * 4 + text.size() + part.size() + after.size() + 1 > kLineWidth) {
            append_line(text.substr(0, text.find_last_not_of(' ') + 1));
            text = "        ";
        }
        text += part;
    }
    line("{}){}", text, after);
}

void Code::open_function(std::string_view before, const std::vector<std::string>& parameters) {
    call(before, parameters, " {");
    ++depth_;
}

}  // namespace evokernel::compiler
