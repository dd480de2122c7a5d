#include "ui/inspection/breakdown_view.h"

#include "ui/widgets/cells.h"

namespace evokernel::ui {
namespace {

double share_of(const Profile& profile, const std::string& name) {
    return profile.shares.contains(name) ? profile.shares.at(name) : 0;
}

/// Each roof is what the kernel would reach if that resource were all in use.
void draw_roofline(Chart& chart, const Latency& latency) {
    const auto& profile = latency.profile;
    const double microseconds = latency.microseconds;
    const double memory = share_of(profile, "memory");
    const double compute =
        std::max({share_of(profile, "compute"), share_of(profile, "vector"), share_of(profile, "cube")});
    chart.setVisible(profile.flops > 0 && profile.bytes > 0 && memory > 0 && compute > 0);
    if (chart.isHidden()) return;
    const QPointF kernel(profile.flops / profile.bytes, profile.flops / microseconds / 1e3);
    const double peak = kernel.y() / compute;
    const double bandwidth = kernel.y() / kernel.x() / memory;
    const double ridge = peak / bandwidth;
    const double least = std::min(ridge, kernel.x()) / 4;
    const auto label = [](double value) {
        return value >= 1000 ? qformat("{:g}k", value / 1000) : qformat("{:g}", value);
    };
    chart.draw({{qformat("{} roofline, by FLOP per byte", name_of(latency.kind)),
                 Chart::Style::Line,
                 colours().muted,
                 {{least, least * bandwidth}, {ridge, peak}, {4 * std::max(ridge, kernel.x()), peak}}},
                {"", Chart::Style::Dots, colours().accent, {kernel}}},
               {"", true, false, label}, {"GFLOP/s", true, false, label});
}

TableModel::Cell share_cell(double share) { return {qformat("{:.0f}%", 100 * share), share}; }
TableModel::Cell time_cell(double microseconds) { return {qt(format_duration(microseconds)), microseconds}; }

/// Parts that only the other kernel has come last.
std::vector<TableModel::Row> part_rows(const Latency& latency, const Latency* other) {
    const auto time_in = [](const Latency* kernel, const std::string& part) -> std::optional<double> {
        if (kernel == nullptr) return std::nullopt;
        const auto found = std::ranges::find(kernel->profile.parts, part, &PartTime::name);
        return found == kernel->profile.parts.end() ? std::nullopt : std::optional(found->microseconds);
    };
    double total = 0;
    for (const auto& part : latency.profile.parts) total += part.microseconds;
    std::vector<TableModel::Row> rows;
    const auto add = [&](const QString& name, double own, double share, std::optional<double> others) {
        rows.push_back({{{name}, time_cell(own), share_cell(share)}, 0, rows.empty()});
        if (others)
            rows.back().cells.insert(rows.back().cells.end(),
                                     {time_cell(*others), {qformat("{:.2f}x", own / *others)}});
    };
    add("the whole call", latency.microseconds, 1,
        other == nullptr ? std::nullopt : std::optional(other->microseconds));
    for (const auto& [name, microseconds] : latency.profile.parts)
        add(qt(name), microseconds, microseconds / total, time_in(other, name));
    if (other == nullptr) return rows;
    for (const auto& [name, microseconds] : other->profile.parts) {
        if (!time_in(&latency, name))
            rows.push_back({{{qt(name)}, {}, {}, time_cell(microseconds)}, 0, false, true});
    }
    return rows;
}

std::vector<TableModel::Row> share_rows(const Profile& profile, const Latency* other) {
    std::vector<TableModel::Row> rows;
    for (const auto& [name, share] : profile.shares) {
        rows.push_back({{{qt(name)}, share_cell(share)}});
        if (other != nullptr) rows.back().cells.push_back(share_cell(share_of(other->profile, name)));
    }
    for (const auto& [name, figure] : profile.figures) {
        rows.push_back({{{qt(name)}, {qformat("{:.4g}", figure)}}});
        if (other != nullptr && other->profile.figures.contains(name))
            rows.back().cells.push_back({qformat("{:.4g}", other->profile.figures.at(name))});
    }
    return rows;
}

}  // namespace

BreakdownView::BreakdownView(Session& session) : QSplitter(Qt::Vertical), session_(session) {
    addWidget(parts_);
    addWidget(make_splitter(Qt::Horizontal, shares_, roofline_, {380, 260}));
    setSizes({200, 260});
    add_share_bars(*parts_, 2);
    for (const int column : {1, 2}) add_share_bars(*shares_, column);
    on_opened(*parts_, [this](int row) {
        session_.parts.select(row == 0 ? "" : parts_model_->row(row).cells.front().text.toStdString());
    });
    session.on<PartSelected>(this, [this] { show_selected_part(); });
}

void BreakdownView::show_latency(const Latency* latency, const Latency* other, const QString& other_name) {
    QStringList by_part{"Part", "Time", "Share"};
    QStringList by_resource{"Resource", "In use"};
    if (other != nullptr) {
        by_part += {"In " + other_name, "Time over " + other_name + "'s"};
        by_resource += "In " + other_name;
    }
    parts_model_->replace(by_part,
                          latency == nullptr ? std::vector<TableModel::Row>() : part_rows(*latency, other));
    shares_model_->replace(by_resource, share_rows(latency == nullptr ? Profile() : latency->profile, other));
    set_column_widths(*parts_->horizontalHeader(),
                      other == nullptr ? std::vector{24, 11, 0} : std::vector{20, 11, 0, 11, 16});
    set_column_widths(*shares_->horizontalHeader(),
                      other == nullptr ? std::vector{0, 14} : std::vector{0, 11, 11});
    draw_roofline(*roofline_, latency == nullptr ? Latency() : *latency);
    show_selected_part();
}

void BreakdownView::show_selected_part() {
    const auto found = parts_model_->match(parts_model_->index(0, 0), Qt::DisplayRole,
                                           qt(session_.parts.selected_name()), 1, Qt::MatchExactly);
    parts_->setCurrentIndex(found.value(0));
}

}  // namespace evokernel::ui
