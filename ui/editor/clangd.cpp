#include "ui/editor/clangd.h"

#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QUrl>

#include "core/backend/emulator.h"
#include "core/backend/target.h"
#include "core/backend/task_header.h"
#include "core/base/paths.h"
#include "core/base/text.h"
#include "ui/widgets/text.h"

namespace evokernel::ui {
namespace {

/// A kernel of parts includes itself, which clangd does not follow. So it is shown this twin, which includes
/// the kernel.
constexpr auto kTwin = "twin.cpp";

void put_file(const QString& path, const std::string& text) {
    if (QFile file(path); file.open(QIODevice::WriteOnly)) file.write(text.data(), std::ssize(text));
}

QJsonArray flags_for(const Target& target) {
    QJsonArray flags{"-xc++", "-w", "-ferror-limit=0"};
    for (const auto& flag : target.compile_flags) {
        if (flag.starts_with("-std") || flag.starts_with("-march") || flag.starts_with("-D"))
            flags.append(qt(flag));
    }
    for (const auto& folder : target.include_folders) flags.append("-I" + qt(folder.string()));
    return flags;
}

}  // namespace

Clangd::~Clangd() { stop(); }

bool Clangd::serves(const std::string& target) {
    return find_target(target).accelerator == nullptr && paths::find_on_path("clangd");
}

void Clangd::stop() {
    if (process_) process_->disconnect(this);
    if (process_) process_->kill();
    if (process_) process_->waitForFinished();
    process_.reset();
}

void Clangd::start(const Problem& problem) {
    stop();
    problem_ = problem.id;
    source_.clear();
    received_.clear();
    folder_.emplace();
    put_file(folder_->filePath("task.h"), task_header(problem));
    process_ = std::make_unique<QProcess>();
    process_->setStandardErrorFile(QProcess::nullDevice());
    connect(process_.get(), &QProcess::readyRead, this, &Clangd::read);
    connect(process_.get(), &QProcess::stateChanged, this, [this](QProcess::ProcessState state) {
        if (state == QProcess::NotRunning) answer({});
    });
    // Its own folder for flags keeps it from any that lie further up.
    process_->start("clangd", {"--enable-config=false", "--background-index=false", "--clang-tidy=false",
                               "--pch-storage=memory", "-j=1", "--compile-commands-dir=" + folder_->path()});
    const QJsonObject options{{"fallbackFlags", flags_for(find_target(problem.target))}};
    send({{"id", 0},
          {"method", "initialize"},
          {"params", QJsonObject{{"capabilities", QJsonObject()}, {"initializationOptions", options}}}});
}

void Clangd::send(QJsonObject message) {
    message["jsonrpc"] = "2.0";
    const auto text = QJsonDocument(message).toJson(QJsonDocument::Compact);
    process_->write("Content-Length: " + QByteArray::number(text.size()) + "\r\n\r\n" + text);
}

void Clangd::read() {
    received_ += process_->readAll();
    for (qsizetype end = 0; (end = received_.indexOf("\r\n\r\n")) >= 0;) {
        const auto length = QString(received_.left(end)).section(':', 1).section('\r', 0, 0).toLongLong();
        if (received_.size() < end + 4 + length) return;
        const auto message = QJsonDocument::fromJson(received_.mid(end + 4, length)).object();
        received_.remove(0, end + 4 + length);
        if (!message.contains("method") && message["id"] == asked_) answer(message["result"]);
    }
}

void Clangd::answer(const QJsonValue& result) {
    if (const auto then = std::exchange(then_, {})) then(result);
}

void Clangd::ask(const QString& method, const Question& question, Answer then) {
    then_ = std::move(then);
    if (!process_ || process_->state() == QProcess::NotRunning || problem_ != question.problem.id)
        start(question.problem);
    const auto& target = find_target(question.problem.target);
    const auto uri = QUrl::fromLocalFile(folder_->filePath(kTwin)).toString(QUrl::FullyEncoded);
    ++asked_;
    if (const auto former = std::exchange(source_, question.source); former != source_) {
        const auto text = target.emulator == nullptr ? source_ : target.emulator->to_cpp(source_);
        put_file(folder_->filePath(qt(target.candidate_file())), text);
        const auto twin = qt(replace_all(text, "__FILE_NAME__", '"' + target.candidate_file() + '"'));
        const QJsonObject document{{"uri", uri}, {"languageId", "cpp"}, {"version", asked_}, {"text", twin}};
        send({{"method", "textDocument/didOpen"}, {"params", QJsonObject{{"textDocument", document}}}});
    }
    const QJsonObject position{{"line", question.line}, {"character", question.column}};
    send({{"id", asked_},
          {"method", "textDocument/" + method},
          {"params", QJsonObject{{"textDocument", QJsonObject{{"uri", uri}}}, {"position", position}}}});
}

void Clangd::find_definition(const Question& question, const std::function<void(const SourceLine&)>& then) {
    const auto kernel = find_target(question.problem.target).candidate_file();
    ask("definition", question, [this, then, kernel](const QJsonValue& result) {
        if (result.toArray().isEmpty()) return then({});
        const auto place = result[0];
        const QFileInfo file(QUrl(place["uri"].toString()).toLocalFile());
        const bool is_own = file.canonicalPath() == QFileInfo(folder_->path()).canonicalFilePath();
        then({file.fileName() == kTwin ? kernel : (is_own ? file.fileName() : file.filePath()).toStdString(),
              place["range"]["start"]["line"].toInt() + 1});
    });
}

void Clangd::find_signatures(const Question& question, const std::function<void(const QStringList&)>& then) {
    ask("signatureHelp", question, [then](const QJsonValue& result) {
        QStringList signatures;
        const auto listed = result["signatures"].toArray();
        for (const QJsonValue each : listed) signatures.append(each["label"].toString());
        then(signatures);
    });
}

}  // namespace evokernel::ui
