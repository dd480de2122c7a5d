#pragma once

#include "ui/models/table_model.h"
#include "ui/session/session.h"
#include "ui/widgets/chart.h"

namespace evokernel::ui {

/// One call's time by part and by resource, and its place under the roofline.
class BreakdownView : public QSplitter {
public:
    explicit BreakdownView(Session& session);

    /// Each is of one size, or null.
    void show_latency(const Latency* latency, const Latency* other, const QString& other_name);

private:
    void show_selected_part();

    Session& session_;
    TableModel* parts_model_ = new TableModel;
    TableModel* shares_model_ = new TableModel;
    QTableView* parts_ = make_table("profile_parts", parts_model_);
    QTableView* shares_ = make_table("profile_shares", shares_model_);
    Chart* roofline_ = new Chart("roofline");
};

}  // namespace evokernel::ui
