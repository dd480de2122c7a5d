#pragma once

#include "core/report/report.h"

// A report laid out for the terminal, a page, a spreadsheet or the window. All text is plain.
namespace evokernel::report {

struct Cell {
    std::string text;
    std::optional<double> number;
    std::optional<Estimate> estimate;  ///< if the number has an interval
};

struct Table {
    std::string title;
    std::string note;
    std::vector<std::vector<Cell>> rows;  ///< the first is the heading
    std::size_t keys = 1;                 ///< the columns that name a row: the arm, and perhaps one more
    bool is_detail = false;               ///< long, so shown only on request
};

struct Point {
    double x = 0;
    double y = 0;
    double low = 0;
    double high = 0;
};

struct Series {
    std::string name;
    std::vector<Point> points;
    std::size_t arm = 0;  ///< its place in the report, so that it looks the same in every plot
};

struct Plot {
    std::string title;
    std::string x_label;
    std::string y_label;
    bool logarithmic = false;  ///< its y axis, which otherwise runs from 0 to 100
    std::vector<Series> series;
};

/// Those that have any row, or any point.
std::vector<Table> tables_of(const Report& report);
std::vector<Plot> plots_of(const Report& report);

/// A page that needs no other file, and has no script.
std::string to_html(const Report& report);

/// A line for each number of each table.
std::string to_csv(const Report& report);
std::string to_json(const Report& report);

}  // namespace evokernel::report
