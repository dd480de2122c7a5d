#pragma once

#include "core/base/toml.h"
#include "core/llm/model_settings.h"

// The keys that a table of model settings may have. Only the two files that read TOML include this.
namespace evokernel::llm {

/// A list of texts. Throws InputError.
std::vector<std::string> texts_of(const toml::node& node);

/// Sets what `table` gives, apart from the keys in `others`. Throws InputError.
void apply_table(const toml::table& table, ModelSettings& settings,
                 const std::vector<std::string>& others = {});

}  // namespace evokernel::llm
