#pragma once

#include <QTextBrowser>

#include "ui/widgets/widgets.h"

namespace evokernel::ui {

/// Headed paragraphs and links. Text goes in through a cursor, so none of it is ever read as markup.
class Page : public QTextBrowser {
public:
    explicit Page(const QString& name, const QString& placeholder = {});

    /// Empties the page. What follows is laid out and scrolled to the top by `finish`.
    void begin();
    void finish();

    /// Starts a paragraph. Nothing is added if both are empty.
    void add(const QString& heading, const QString& text, const QColor& colour = {});
    void add_lead(const QString& text);
    void add_aside(const QString& text);
    void add_code(std::string_view code);

    /// These continue the paragraph.
    void append_text(const QString& text);
    void append_code(const QString& text);
    void append_link(const QString& text, Act follow);

private:
    void start_paragraph();

    QTextCursor cursor_;
    std::vector<Act> links_;
};

}  // namespace evokernel::ui
