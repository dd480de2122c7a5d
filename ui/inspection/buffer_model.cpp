#include "ui/inspection/buffer_model.h"

#include <QFloat16>

#include <bit>

#include "ui/widgets/text.h"
#include "ui/widgets/theme.h"

namespace evokernel::ui {
namespace {

constexpr int kBlockBytes = 32;

template <class Number>
Number number_in(std::string_view bytes) {
    Number number{};
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
}

QString element_text(std::string_view bytes, DType type) {
    const auto real = [](float value) { return qformat("{:.5g}", value); };
    switch (type) {
        case DType::Float32: return real(number_in<float>(bytes));
        case DType::Float16: return real(std::bit_cast<qfloat16>(number_in<std::uint16_t>(bytes)));
        case DType::BFloat16:
            return real(std::bit_cast<float>(std::uint32_t{number_in<std::uint16_t>(bytes)} << 16));
        case DType::Int64: return QString::number(number_in<std::int64_t>(bytes));
        case DType::Int32: return QString::number(number_in<std::int32_t>(bytes));
        case DType::Int16: return QString::number(number_in<std::int16_t>(bytes));
        case DType::Int8: return QString::number(number_in<std::int8_t>(bytes));
        default: return QString::number(number_in<std::uint8_t>(bytes));
    }
}

}  // namespace

QStringList BufferModel::type_names() {
    return {"float32", "float16", "bfloat16", "int64", "int32", "int16", "int8", "uint8"};
}

void BufferModel::show_buffer(const DebugState& state, const DebugState::Buffer* buffer,
                              const QString& type) {
    beginResetModel();
    const bool is_inside = buffer != nullptr && buffer->start <= state.memory.size();
    auto bytes = is_inside ? state.memory.substr(buffer->start, buffer->bytes) : "";
    bytes.resize((bytes.size() + kBlockBytes - 1) / kBlockBytes * kBlockBytes, state.unwritten);
    const auto place = std::tuple(state.visit, is_inside ? buffer->start : 0, bytes.size());
    if (place != place_ || state.call != call_) before_ = place == place_ ? bytes_ : bytes;
    bytes_ = std::move(bytes);
    place_ = place;
    call_ = state.call;
    unwritten_ = state.unwritten;
    type_ = parse_name<DType>(type.toStdString());
    endResetModel();
}

QModelIndex BufferModel::index_of(std::uint64_t byte) const {
    return index(static_cast<int>(byte / kBlockBytes),
                 static_cast<int>(byte % kBlockBytes / element_bytes(type_)));
}

int BufferModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(bytes_.size() / kBlockBytes);
}

int BufferModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(kBlockBytes / element_bytes(type_));
}

QVariant BufferModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto width = element_bytes(type_);
    const auto start = std::int64_t{index.row()} * kBlockBytes + index.column() * width;
    const auto bytes = std::string_view(bytes_).substr(start, width);
    // One or two bytes may well have that pattern by chance.
    const auto word = std::string_view(bytes_).substr(start / 4 * 4, std::max<std::int64_t>(width, 4));
    const bool is_unwritten = word.find_first_not_of(unwritten_) == std::string_view::npos;
    if (role == Qt::DisplayRole) return is_unwritten ? "·" : element_text(bytes, type_);
    if (role == Qt::ToolTipRole && is_unwritten) return "It holds what memory holds before it is written";
    if (role == Qt::TextAlignmentRole) return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role == Qt::BackgroundRole && bytes != std::string_view(before_).substr(start, width))
        return colours().tint(colours().warning, 0.25);
    return {};
}

QVariant BufferModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role != Qt::DisplayRole) return {};
    return orientation == Qt::Horizontal ? qformat("+{}", section) : QString::number(section * columnCount());
}

}  // namespace evokernel::ui
