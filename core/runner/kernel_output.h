#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <string>

#include "core/runner/device.h"

namespace evokernel::runner {

/// Prints for a kernel, and tells the verifier where each piece came from.
class KernelOutput {
public:
    bool is_full() const { return bytes_ > kMostBytes; }

    int print(Say say, const std::string& site, const std::string& core, const char* format,
              va_list arguments) {
        std::array<char, kLongestPiece> buffer{};
        va_list copy;
        va_copy(copy, arguments);
        std::vsnprintf(buffer.data(), buffer.size(), format, copy);
        va_end(copy);
        std::string text = buffer.data();
        if (text.size() + 1 == buffer.size()) text += "...\n";
        std::ranges::replace(text, '\t', ' ');
        for (std::size_t start = 0; start < text.size();) {
            const auto end = std::min(text.find('\n', start), text.size());
            tell(say, site, core, end < text.size(), text.substr(start, end - start));
            start = end + 1;
        }
        const auto size = text.size();
        if (const auto before = bytes_.fetch_add(size); before <= kMostBytes && before + size > kMostBytes)
            tell(say, "0", "", true, "(and perhaps more, which is not kept)");
        return std::vprintf(format, arguments);
    }

private:
    static constexpr std::size_t kMostBytes = 1 << 14;
    static constexpr std::size_t kLongestPiece = 1500;

    static void tell(Say say, const std::string& site, const std::string& core, bool ends_line,
                     const std::string& text) {
        say(("printed\t" + site + "\t" + core + (ends_line ? "\t1\t" : "\t0\t") + text + "\t").c_str());
    }

    std::atomic<std::size_t> bytes_ = 0;
};

}  // namespace evokernel::runner
