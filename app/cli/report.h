#pragma once

#include "app/cli/command.h"
#include "core/experiment/results.h"

// What `report` and `experiment` share: a report in the terminal, as a page and as a spreadsheet.
namespace evokernel::cli {

struct ReportFlags {
    std::string html;
    std::string csv;
    std::string subject;
    bool details = false;
    fs::path folder;  ///< if set, it gets the page and the spreadsheet that no flag names
};

Command& with_report_flags(Command& command, ReportFlags& flags);

/// Gives the page's file, if it wrote one.
fs::path publish(const Results& results, const ReportFlags& flags, bool as_json);

}  // namespace evokernel::cli
