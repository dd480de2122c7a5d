#pragma once

#include <string>

#include "core/base/random.h"

namespace evokernel::testing {

/// Words whose frequencies fall off as those of prose do.
inline std::string random_words(int count, Random& random) {
    std::string text;
    for (; count > 0; --count) {
        for (auto rank = 700 + random.below(std::size_t{16} << random.below(11)); rank > 0; rank /= 26)
            text += static_cast<char>('a' + rank % 26);
        text += ' ';
    }
    return text;
}

}  // namespace evokernel::testing
