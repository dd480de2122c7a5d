#pragma once

#include <QJsonObject>
#include <QProcess>
#include <QTemporaryDir>

#include "core/domain/problem.h"
#include "core/domain/verdict.h"

namespace evokernel::ui {

/// Asks clangd about a kernel of one file. It starts at the first question, and only ever reads the kernel.
class Clangd : public QObject {
public:
    struct Question {
        const Problem& problem;
        std::string source;
        int line = 0;  ///< from 0, as is the column
        int column = 0;
    };

    ~Clangd() override;

    /// Whether it is installed, and has the headers of this target's kernels.
    static bool serves(const std::string& target);

    // A question replaces the one before it. Where clangd knows nothing, or fails, the answer is empty.

    /// The file is the kernel's, "task.h", or a header's whole path.
    void find_definition(const Question& question, const std::function<void(const SourceLine&)>& then);
    void find_signatures(const Question& question, const std::function<void(const QStringList&)>& then);

private:
    using Answer = std::function<void(const QJsonValue&)>;

    void ask(const QString& method, const Question& question, Answer then);
    void start(const Problem& problem);
    void stop();
    void send(QJsonObject message);
    void read();
    void answer(const QJsonValue& result);

    std::unique_ptr<QProcess> process_;
    std::optional<QTemporaryDir> folder_;
    std::string problem_;
    std::string source_;
    QByteArray received_;
    int asked_ = 0;
    Answer then_;
};

}  // namespace evokernel::ui
