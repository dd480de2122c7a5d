#include <QAbstractTextDocumentLayout>
#include <QApplication>
#include <QDesktopServices>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextBrowser>

#include "core/base/paths.h"
#include "ui/panels/panels.h"
#include "ui/widgets/job.h"

namespace evokernel::ui {
namespace {

constexpr auto kFirstPage = "docs/workbench.md";

/// As a Markdown viewer names a heading.
QString anchor_of(const QString& heading) {
    static const QRegularExpression other(R"([^\w\- ])");
    return heading.toLower().remove(other).replace(' ', '-');
}

fs::path manual_file(const QUrl& page) { return paths::manual() / page.path().mid(1).toStdString(); }

/// With room round its headings, and its pictures shrunk to `width`.
std::shared_ptr<QTextDocument> read_page(const QUrl& page, int width) {
    const std::shared_ptr<QTextDocument> document(new QTextDocument,
                                                  [](QTextDocument* spent) { spent->deleteLater(); });
    document->setUndoRedoEnabled(false);
    document->setDocumentMargin(14);
    document->setMarkdown(qt(read_file(manual_file(page))));
    for (auto block = document->begin(); block.isValid(); block = block.next()) {
        auto format = block.blockFormat();
        if (format.headingLevel() == 0) continue;
        format.setTopMargin(14);
        format.setBottomMargin(6);
        QTextCursor(block).setBlockFormat(format);
    }
    for (const auto& format : document->allFormats()) {
        if (!format.isImageFormat()) continue;
        const QUrl name(format.toImageFormat().name());
        const QImage picture(qt(manual_file(page.resolved(name)).string()));
        document->addResource(
            QTextDocument::ImageResource, name,
            picture.width() > width ? picture.scaledToWidth(width, Qt::SmoothTransformation) : picture);
    }
    document->moveToThread(qApp->thread());
    return document;
}

/// The manual, from the Markdown files that are installed with the program.
class Manual : public QTextBrowser {
public:
    Manual() {
        setObjectName("manual");
        setFrameShape(QFrame::NoFrame);
        setOpenLinks(false);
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

    void show_page() {
        if (visited_.isEmpty()) visited_.append(QUrl(QString("/") + kFirstPage));
        job_.start(
            [this, page = visited_.back(), width = std::max(viewport()->width() - 50, 200)](
                const Job::Tell& tell, const std::stop_token&) {
                tell([this, read = read_page(page, width)] {
                    setDocument(read.get());
                    page_ = read;
                    go_to_heading_();
                });
            },
            [this](const QString& message) { setPlainText("The manual cannot be read. " + message); });
    }

    ~Manual() override { setDocument(nullptr); }

private:
    void go_to_heading() {
        for (auto block = document()->begin(); block.isValid(); block = block.next()) {
            if (block.blockFormat().headingLevel() == 0 ||
                anchor_of(block.text()) != visited_.back().fragment())
                continue;
            // A page is laid out bit by bit, and cannot scroll further than that has come.
            const auto top = document()->documentLayout()->blockBoundingRect(block).top();
            verticalScrollBar()->setMaximum(std::max(qRound(top), verticalScrollBar()->maximum()));
            setTextCursor(QTextCursor(block));
            return verticalScrollBar()->setValue(qRound(top));
        }
    }

    std::shared_ptr<QTextDocument> page_;
    Act go_to_heading_ = debounce(*this, 0, [this] { go_to_heading(); });
    Job job_{*this};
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
