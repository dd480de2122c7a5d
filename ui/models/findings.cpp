#include "ui/models/findings.h"

#include <QRegularExpression>

#include "core/base/text.h"
#include "ui/widgets/text.h"

namespace evokernel::ui {

std::vector<Finding> findings_in(const Verdict& verdict) {
    static const QRegularExpression diagnostic(R"((?:^|: )([\w./-]+\.\w+):(\d+):(?:\d+:)? (?!note:| )(.*)$)",
                                               QRegularExpression::MultilineOption);
    auto findings = verdict.findings;
    for (const auto& match : diagnostic.globalMatch(qt(verdict.feedback()))) {
        Finding finding{.file = match.captured(1).toStdString(),
                        .line = match.captured(2).toInt(),
                        .message = match.captured(3).toStdString()};
        finding.is_warning = finding.message.starts_with("warning");
        const auto is_same = [&](const Finding& known) {
            return known.line == finding.line && contains(finding.message, known.message);
        };
        if (std::ranges::none_of(findings, is_same)) findings.push_back(std::move(finding));
    }
    std::erase_if(findings, [](const Finding& finding) { return finding.line <= 0; });
    return findings;
}

bool names_file(std::string_view name, std::string_view file) {
    const auto ends_with_path = [](std::string_view whole, std::string_view tail) {
        return whole == tail || (whole.ends_with(tail) && whole[whole.size() - tail.size() - 1] == '/');
    };
    return ends_with_path(name, file) || ends_with_path(file, name);
}

}  // namespace evokernel::ui
