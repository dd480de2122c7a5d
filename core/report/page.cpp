#include <cmath>

#include "core/report/views.h"

namespace evokernel::report {
namespace {

constexpr auto kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.4 system-ui, sans-serif; max-width: 76em; margin: 2em auto; padding: 0 1em; }
section, details { overflow-x: auto; margin: 1.5em 0; }
h2, summary { font-size: 1.15em; font-weight: 600; margin: 0; }
p { margin: 0.3em 0; opacity: 0.75; }
table { border-collapse: collapse; }
th, td { padding: 0.25em 0.7em; text-align: left; border-bottom: 1px solid #8884; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
figure { display: inline-block; vertical-align: top; width: 35em; max-width: 100%; margin: 0 2em 1.5em 0; }
figure span { display: inline-block; margin-right: 1em; font-size: 0.9em; }
svg text { fill: currentColor; font-size: 12px; }
</style>
)";

/// Okabe and Ito's, which the colour-blind can tell apart. Dashes take over when they run out.
constexpr std::array kColours{"#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"};
constexpr std::array kDashes{"none", "7 4", "2 3"};

/// With more lines, their intervals would hide each other.
constexpr std::size_t kMostBands = 4;

constexpr double kLeft = 64;
constexpr double kRight = 545;
constexpr double kTop = 10;
constexpr double kBottom = 260;

std::string escaped(const std::string& name) {
    auto text = printable(name);
    for (const auto& [from, to] : {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
        text = replace_all(std::move(text), from, to);
    return text;
}

std::string html_of(const Table& table) {
    auto text = fmt::format("<p>{}</p>\n<table>\n", escaped(table.note));
    for (const auto& row : table.rows) {
        text += "<tr>";
        for (std::size_t column = 0; column < row.size(); ++column) {
            const bool is_number = std::ranges::any_of(
                table.rows, [&](const auto& each) { return each[column].number.has_value(); });
            text += fmt::format("<{0}{1}>{2}</{0}>", &row == &table.rows.front() ? "th" : "td",
                                is_number ? R"( class="number")" : "", escaped(row[column].text));
        }
        text += "</tr>\n";
    }
    return table.is_detail
               ? fmt::format("<details><summary>{}</summary>\n{}</table></details>\n", table.title, text)
               : fmt::format("<section><h2>{}</h2>\n{}</table></section>\n", table.title, text);
}

class Axes {
public:
    explicit Axes(const Plot& plot) : plot_(plot), top_(plot.logarithmic ? 1 : 100) {
        for (const auto& series : plot.series) {
            for (const auto& point : series.points) {
                last_ = std::max(last_, point.x);
                if (plot.logarithmic) top_ = std::max(top_, std::ceil(std::log10(point.high)));
            }
        }
    }

    double x(double attempt) const { return std::lerp(kLeft, kRight, (attempt - 1) / (last_ - 1)); }
    double y(double value) const { return at_height(plot_.logarithmic ? std::log10(value) : value); }
    std::string place(double attempt, double value) const {
        return fmt::format("{:.1f},{:.1f} ", x(attempt), y(value));
    }

    std::string grid() const {
        std::string text;
        for (int height = 0; height <= top_; height += plot_.logarithmic ? 1 : 25) {
            text += fmt::format(
                R"(<path d="M{0} {1:.1f}H{2}" stroke="#8884"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4}</text>)",
                kLeft, at_height(height), kRight, kLeft - 6,
                plot_.logarithmic ? fmt::format("{:g}x", std::pow(10, height)) : std::to_string(height));
        }
        for (int attempt = 1; attempt <= last_; attempt += static_cast<int>(std::ceil(last_ / 15)))
            text += fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x(attempt),
                                kBottom + 16, attempt);
        return text +
               fmt::format(
                   R"svg(<text x="{}" y="{}" text-anchor="middle">{}</text><text transform="translate(10 {}) rotate(-90)" text-anchor="middle">{}</text>)svg",
                   (kLeft + kRight) / 2, kBottom + 34, plot_.x_label, (kTop + kBottom) / 2, plot_.y_label);
    }

private:
    double at_height(double height) const {
        return std::lerp(kBottom, kTop, std::clamp(height / top_, 0.0, 1.0));
    }

    const Plot& plot_;
    double top_;
    double last_ = 2;
};

std::string html_of(const Plot& plot) {
    const Axes axes(plot);
    auto drawing = axes.grid();
    std::string legend;
    for (const auto& [name, points, arm] : plot.series) {
        const auto* colour = kColours[arm % kColours.size()];
        const auto pen = fmt::format(
            R"(fill="none" stroke="{}" stroke-width="2" stroke-linecap="round" stroke-dasharray="{}")",
            colour, kDashes[arm / kColours.size() % kDashes.size()]);
        std::string line = axes.place(points.front().x, points.front().y);  // so that one point draws a dot
        std::string band;
        for (const auto& point : points) {
            line += axes.place(point.x, point.y);
            band.insert(0, axes.place(point.x, point.low)).append(axes.place(point.x, point.high));
        }
        if (plot.series.size() <= kMostBands)
            drawing += fmt::format(R"(<polygon points="{}" fill="{}" opacity="0.12"/>)", band, colour);
        drawing += fmt::format("\n<polyline points=\"{}\" {}><title>{}</title></polyline>", line, pen,
                               escaped(name));
        legend += fmt::format(R"(<span><svg width="28" height="8"><path d="M1 4H27" {}/></svg> {}</span>)",
                              pen, escaped(name));
    }
    return fmt::format(
        "<figure><h2>{0}</h2>\n<svg viewBox=\"0 0 560 300\" role=\"img\" "
        "aria-label=\"{0}\">{1}</svg>\n{2}</figure>\n",
        plot.title, drawing, legend);
}

}  // namespace

std::string to_html(const Report& report) {
    auto page = kHead + fmt::format("<title>{0}</title>\n<h1>{0}</h1>\n", escaped(report.options.title));
    std::string details;
    for (const auto& table : tables_of(report)) (table.is_detail ? details : page) += html_of(table);
    if (report.summaries.empty()) page += "<p>There are no attempts yet.</p>\n";
    for (const auto& plot : plots_of(report)) page += html_of(plot);
    return page + details + "</html>\n";
}

}  // namespace evokernel::report
