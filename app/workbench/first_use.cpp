#include "app/workbench/first_use.h"

#include <unistd.h>

#include <QMessageBox>
#include <QProcess>
#include <QProgressDialog>

#include <csignal>

#include "core/base/paths.h"
#include "core/task/python_set_up.h"

namespace evokernel {
namespace {

constexpr auto kTitle = "Set up EvoKernel";

int ask(QMessageBox::Icon icon, const QString& text, QMessageBox::StandardButtons buttons,
        const QString& details = {}) {
    QMessageBox box(icon, kTitle, text, buttons);
    box.setTextFormat(Qt::PlainText);
    box.setDetailedText(details);
    return box.exec();
}

}  // namespace

void offer_set_up_in_dialog() {
    if (!needs_python_set_up({})) return;
    if (ask(QMessageBox::Question, QString::fromStdString(python_set_up_offer()),
            QMessageBox::Yes | QMessageBox::No) != QMessageBox::Yes)
        return;

    QProgressDialog progress("Installing PyTorch", "Cancel", 0, 0);
    progress.setWindowTitle(kTitle);
    progress.setMinimumWidth(560);
    QString log;
    QProcess setup;
    setup.setProcessChannelMode(QProcess::MergedChannels);
    setup.setChildProcessModifier([] { setpgid(0, 0); });  // so that pip can be stopped with it
    QObject::connect(&setup, &QProcess::readyRead, &progress, [&] {
        log += QString::fromUtf8(setup.readAll());
        progress.setLabelText("<p>" + log.trimmed().section('\n', -1).left(80).toHtmlEscaped());
    });
    QObject::connect(&setup, &QProcess::finished, &progress, &QDialog::accept);
    setup.start(QString::fromStdString(paths::program("evokernel").string()), {"setup"});
    const bool started = setup.waitForStarted();
    if (started) progress.exec();

    if (setup.state() == QProcess::Running) {
        kill(-static_cast<pid_t>(setup.processId()), SIGTERM);
        setup.waitForFinished();
    } else if (!started || setup.exitCode() != 0) {
        ask(QMessageBox::Warning, "The set-up did not finish. `evokernel setup` in a terminal tries again.",
            QMessageBox::Ok, started ? log : setup.errorString());
    }
}

}  // namespace evokernel
