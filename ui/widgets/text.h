#pragma once

#include <fmt/format.h>

#include <QString>
#include <QStringList>

#include <string>
#include <string_view>
#include <vector>

namespace evokernel::ui {

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline QStringList qt(const std::vector<std::string>& texts) {
    QStringList list;
    for (const auto& text : texts) list.append(qt(text));
    return list;
}

template <class... Arguments>
QString qformat(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return qt(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// Qt reads a tool tip as markup if it looks like any, so other people's text is escaped.
inline QString tool_tip(const QString& text) {
    return text.isEmpty() ? text
                          : "<p style='white-space:pre-wrap'>" + text.left(1500).toHtmlEscaped() + "</p>";
}

/// For a menu, a tab or a button, where an ampersand would mark a shortcut.
inline QString caption(QString text) { return text.replace('&', "&&"); }

/// An engine's message, which starts in lower case, as a sentence.
inline QString sentence(std::string_view text) {
    auto written = qt(text);
    if (written.isEmpty()) return written;
    written[0] = written[0].toUpper();
    return written.back().isLetterOrNumber() ? written + "." : written;
}

}  // namespace evokernel::ui
