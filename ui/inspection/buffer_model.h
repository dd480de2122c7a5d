#pragma once

#include <QAbstractTableModel>

#include "core/domain/inspection.h"

namespace evokernel::ui {

/// One buffer of a paused core as elements of a type, a block of 32 bytes to a row.
class BufferModel : public QAbstractTableModel {
public:
    static QStringList type_names();

    /// What differs from the same buffer at the last call stands out.
    void show_buffer(const DebugState& state, const DebugState::Buffer* buffer, const QString& type);

    QModelIndex index_of(std::uint64_t byte) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::string bytes_;
    std::string before_;
    std::tuple<std::size_t, std::uint64_t, std::uint64_t> place_;  ///< the visit, the start and the length
    std::uint64_t call_ = 0;
    char unwritten_ = 0;
    DType type_ = DType::Float32;
};

}  // namespace evokernel::ui
