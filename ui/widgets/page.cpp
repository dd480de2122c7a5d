#include "ui/widgets/page.h"

#include <QScrollBar>

namespace evokernel::ui {
namespace {

/// More than this would hold the window up while it was laid out.
constexpr std::size_t kLongestCode = 6000;

}  // namespace

Page::Page(const QString& name, const QString& placeholder) {
    setObjectName(name);
    setAccessibleName(name);
    setPlaceholderText(placeholder);
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    setMinimumHeight(2 * fontMetrics().height());
    document()->setDocumentMargin(6);
    // Queued, since following a link may rewrite the page that is handling the click.
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
        QMetaObject::invokeMethod(this, links_.at(url.fragment().toUInt()), Qt::QueuedConnection);
    });
}

void Page::begin() {
    clear();
    links_.clear();
    cursor_ = QTextCursor(document());
    cursor_.beginEditBlock();
}

void Page::finish() {
    cursor_.endEditBlock();
    moveCursor(QTextCursor::Start);
    verticalScrollBar()->setValue(0);
}

void Page::start_paragraph() {
    QTextBlockFormat format;
    format.setBottomMargin(3);
    if (cursor_.atStart())
        cursor_.setBlockFormat(format);
    else
        cursor_.insertBlock(format, {});
}

void Page::add(const QString& heading, const QString& text, const QColor& colour) {
    if (heading.isEmpty() && text.isEmpty()) return;
    start_paragraph();
    QTextCharFormat format;
    format.setFontWeight(QFont::Bold);
    if (colour.isValid()) format.setForeground(colour);
    if (!heading.isEmpty()) cursor_.insertText(heading + "  ", format);
    append_text(text);
}

void Page::add_lead(const QString& text) {
    start_paragraph();
    QTextCharFormat format;
    format.setFontPointSize(font().pointSizeF() * 1.1);
    cursor_.insertText(text, format);
}

void Page::add_aside(const QString& text) {
    if (text.isEmpty()) return;
    start_paragraph();
    QTextCharFormat format;
    format.setForeground(colours().muted);
    cursor_.insertText(QString(text).replace('\n', QChar::LineSeparator), format);
}

void Page::add_code(std::string_view code) {
    if (code.empty()) return;
    start_paragraph();
    QTextCharFormat format;
    format.setFont(code_font());
    cursor_.insertText(qt(abridge(trim(code), kLongestCode)).replace('\n', QChar::LineSeparator), format);
}

void Page::append_text(const QString& text) {
    cursor_.insertText(QString(text).replace('\n', QChar::LineSeparator), QTextCharFormat());
}

void Page::append_code(const QString& text) {
    QTextCharFormat format;
    format.setFont(code_font());
    format.setForeground(colours().muted);
    cursor_.insertText(text, format);
}

void Page::append_link(const QString& text, Act follow) {
    QTextCharFormat format;
    format.setAnchor(true);
    format.setAnchorHref(QString("link:#%1").arg(links_.size()));
    format.setForeground(colours().accent);
    format.setFontUnderline(true);
    links_.push_back(std::move(follow));
    cursor_.insertText(text, format);
}

}  // namespace evokernel::ui
