#pragma once

#include <string>
#include <vector>

#include "core/base/files.h"

namespace evokernel::cli {

/// A CSV file as a spreadsheet saves it: with commas, semicolons, tabs or bars, and perhaps a title.
struct TableFile {
    struct Row {
        std::size_t number = 0;  ///< as a spreadsheet shows it
        std::vector<std::string> cells;
    };
    char separator = ',';
    std::vector<Row> above;           ///< the header
    std::vector<std::string> header;  ///< in lower case
    std::vector<Row> rows;            ///< none is empty

    /// The header is the first row that has the cell `column`. Throws InputError.
    static TableFile read(const fs::path& file, std::string_view column);
};

}  // namespace evokernel::cli
