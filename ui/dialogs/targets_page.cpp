#include "core/execute/remote/hosts.h"
#include "core/pool/doctor.h"
#include "ui/dialogs/settings_pages.h"
#include "ui/models/table_model.h"
#include "ui/widgets/job.h"

namespace evokernel::ui {
namespace {

QString sign_of(Health health) {
    return health == Health::Good      ? "✓"
           : health == Health::Warning ? "⚠"
           : health == Health::Missing ? "–"
                                       : "✗";
}

/// What `evokernel doctor` finds on this machine and on the user's hosts.
class TargetsPage : public SettingsPage {
public:
    explicit TargetsPage(Session& session) : session_(session) {
        where_->addItem("This machine", QStringList{"local"});
        try {
            for (const auto& host : read_hosts())
                where_->addItem("The host " + qt(host.name), QStringList{qt(host.name)});
        } catch (const Error& error) {
            remark_->setText(qt(error.what()));
        }
        if (where_->count() > 1) where_->addItem("All of them", QStringList());
        where_->setMinimumContentsLength(20);
        stack(
            *this,
            {make_row(
                 {where_, make_push_button("check_targets", "&Check", [this] { examine_chosen(); }), nullptr,
                  make_file_button(hosts_file(), "# Your hosts. The manual's page on hosts lists the keys.\n",
                                   *remark_)},
                 6),
             table_, remark_},
            table_);
        connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
                [this](const QModelIndex& current) {
                    if (current.isValid()) remark_->setText(model_->row(current.row()).cells.back().tip);
                });
    }

private:
    void examine_chosen() {
        DoctorOptions options{.allow_no_sandbox = session_.configuration().options.allow_no_sandbox};
        for (const auto& host : where_->currentData().toStringList())
            options.hosts.push_back(host.toStdString());
        rows_.clear();
        model_->replace({});
        remark_->setText("Checking…");
        job_.start(
            [this, options](const Job::Tell& tell, const std::stop_token& stop) {
                const auto diagnosis = examine(
                    options, [&](const Checkup& checkup) { tell([this, checkup] { add(checkup); }); }, stop);
                tell([this,
                      text = qformat("{} Every command and its output is in {}.",
                                     diagnosis.is_well() ? "All is well." : "Select a row for its remedy.",
                                     diagnosis.transcript.string())] { remark_->setText(text); });
            },
            [this](const QString& message) { remark_->setText(message); });
    }

    void add(const Checkup& checkup) {
        rows_.push_back({{{sign_of(checkup.health) + " " + qt(name_of(checkup.health))},
                          {qt(checkup.subject)},
                          {qt(checkup.item)},
                          {qt(checkup.detail).simplified(), std::nullopt,
                           qt(abridge(checkup.detail, 400) + "\n" + checkup.remedy).trimmed()}},
                         0,
                         checkup.health == Health::Failed,
                         checkup.health == Health::Missing});
        model_->replace(rows_);
    }

    Session& session_;
    std::vector<TableModel::Row> rows_;
    QComboBox* where_ = make_choice("check_where", {});
    TableModel* model_ = new TableModel({"State", "Where", "What", "Found"});
    QTableView* table_ = make_table("checkups", model_, {10, 22, 12, 0});
    QLabel* remark_ =
        make_remark("check_result", "Check what is installed for each target, and what is missing.");
    Job job_{*this};
};

}  // namespace

SettingsPage* make_targets_page(Session& session) { return new TargetsPage(session); }

}  // namespace evokernel::ui
