#include <QDesktopServices>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "core/base/paths.h"
#include "ui/panels/panels.h"

namespace evokernel::ui {
namespace {

constexpr auto kFirstPage = "docs/workbench.md";

/// As a Markdown viewer names a heading.
QString anchor_of(const QString& heading) {
    static const QRegularExpression other(R"([^\w\- ])");
    return heading.toLower().remove(other).replace(' ', '-');
}

/// The manual, from the Markdown files that are installed with the program.
class Manual : public QTextBrowser {
public:
    Manual() {
        setObjectName("manual");
        setFrameShape(QFrame::NoFrame);
        setOpenLinks(false);
        document()->setDocumentMargin(14);
        connect(
            this, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& link) {
                link.isRelative() ? open(visited_.back().resolved(link))
                                  : void(QDesktopServices::openUrl(link));
            },
            Qt::QueuedConnection);
    }

    void open(const QUrl& page) {
        visited_.append(page);
        show_page();
    }

    void go_back() {
        if (visited_.size() > 1) visited_.removeLast();
        show_page();
    }

    void show_page() try {
        if (visited_.isEmpty()) visited_.append(QUrl(QString("/") + kFirstPage));
        setMarkdown(qt(read_file(file_of(visited_.back()))));
        polish();
    } catch (const std::runtime_error& error) {
        setPlainText("The manual cannot be read: " + qt(error.what()));
    }

    /// Pictures are shrunk to the page.
    QVariant loadResource(int, const QUrl& name) override {
        const QImage picture(qt(file_of(visited_.back().resolved(name)).string()));
        const int room = std::max(viewport()->width() - 50, 200);
        return picture.width() > room ? picture.scaledToWidth(room, Qt::SmoothTransformation) : picture;
    }

private:
    static fs::path file_of(const QUrl& page) { return paths::manual() / page.path().mid(1).toStdString(); }

    /// Gives the headings room, and goes to the one that is wanted.
    void polish() {
        QTextCursor cursor(document());
        cursor.beginEditBlock();
        int wanted = 0;
        for (auto block = document()->begin(); block.isValid(); block = block.next()) {
            auto format = block.blockFormat();
            if (format.headingLevel() == 0) continue;
            format.setTopMargin(14);
            format.setBottomMargin(6);
            QTextCursor(block).setBlockFormat(format);
            if (anchor_of(block.text()) == visited_.back().fragment()) wanted = block.position();
        }
        cursor.endEditBlock();
        if (wanted == 0) return;
        cursor.setPosition(wanted);
        setTextCursor(cursor);
        verticalScrollBar()->setValue(verticalScrollBar()->value() + cursorRect().top());
    }

    QList<QUrl> visited_;  ///< each from the manual's folder
};

}  // namespace

QWidget* make_help_page(Session& session) {
    auto* page = new QWidget;
    auto* manual = new Manual;
    const auto link = [=](const QString& name, const QString& text, const QString& address) {
        return make_button(make_action(*page, name, text, "", "", [=] { manual->open(QUrl(address)); }));
    };
    stack(*page,
          {make_row({make_button(make_action(*page, "help_back", "← Back", "Alt+Left", "",
                                             [=] { manual->go_back(); })),
                     link("help_contents", "Contents", "/README.md#manual"),
                     link("help_tutorial", "Tutorial", "/docs/tutorial.md"),
                     link("help_glossary", "Glossary", "/README.md#glossary"), nullptr}),
           manual},
          manual);
    const auto wanted = std::make_shared<QUrl>();
    const auto stale = refresh_lazily(
        *page, [=] { wanted->isEmpty() ? manual->show_page() : manual->open(std::exchange(*wanted, {})); });
    session.on<PanelWanted>(page, [=](const auto& asked) {
        if (asked.name != "help" || asked.file.empty()) return;
        *wanted = QUrl(qt("/" + asked.file));
        stale();
    });
    return page;
}

}  // namespace evokernel::ui
