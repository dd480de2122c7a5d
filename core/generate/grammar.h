#pragma once

#include <string>
#include <vector>

namespace evokernel {

/// In GBNF: a reply that has a summary, some of `items` as used, and a few steps of these `words` for
/// `stages`.
std::string schedule_grammar(const std::vector<std::string>& words, const std::vector<std::string>& stages,
                             const std::vector<std::string>& items);

}  // namespace evokernel
