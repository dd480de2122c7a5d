#pragma once

#include <QAbstractItemModel>

#include "ui/session/session.h"

namespace evokernel::ui {

/// Problems, each with its attempts.
class AttemptsModel : public QAbstractItemModel {
public:
    enum Column { Name, Result, Columns };

    /// Of a task: a line on how it stands, and the share of its budget that is spent.
    static constexpr int kStandingRole = Qt::UserRole;
    static constexpr int kProgressRole = Qt::UserRole + 1;

    AttemptsModel(const Session& session, QObject* parent);

    /// Lists the rows that the session has gained. The model does so by itself, but perhaps after others
    /// hear.
    void catch_up();

    static Place place_of(const QModelIndex& index);
    QModelIndex index_of(Place place, int column = Name) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& = {}) const override { return Columns; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void refresh(int problem);
    QVariant problem_data(int problem, int column, int role) const;
    QString distinction_of(const Problem& problem) const;
    QString standing_of(int problem) const;

    const Session& session_;
    std::vector<int> listed_;  ///< how many attempts the views know of, for each problem that they know
};

}  // namespace evokernel::ui
