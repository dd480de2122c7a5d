#include <QApplication>
#include <QCommandLineParser>

#include <cstdio>

#include "app/workbench/first_use.h"
#include "core/base/text.h"
#include "core/domain/varying.h"
#include "ui/workbench.h"

namespace evokernel {
namespace {

const QList<QCommandLineOption> kCrewFlags{{"generator", "What writes the kernels.", "NAME", "builtin"},
                                           {"refiner", "Another generator for refining.", "NAME"},
                                           {"auditor", "A model for the audit.", "MODEL"},
                                           {"summariser", "A model that words experiences.", "MODEL"},
                                           {"answer", "What a model writes for Ascend.", "FORM", "native"},
                                           {"max-cost", "A cap on the cost of calls.", "X"},
                                           {"max-tokens", "A cap on their tokens.", "N"}};

std::string text_of(const QCommandLineParser& parser, const char* flag) {
    return parser.value(flag).toStdString();
}

EngineOptions engine_options(const QCommandLineParser& parser) {
    EngineOptions options{.generator = text_of(parser, "generator"),
                          .refiner = text_of(parser, "refiner"),
                          .auditor = text_of(parser, "auditor"),
                          .summariser = text_of(parser, "summariser"),
                          .answer = parse_name<AnswerForm>(text_of(parser, "answer")),
                          .allow_no_sandbox = parser.isSet("no-sandbox")};
    if (parser.isSet("max-cost")) options.max_cost = parser.value("max-cost").toDouble();
    if (parser.isSet("max-tokens")) options.max_tokens = parser.value("max-tokens").toLongLong();
    if (parser.isSet("workspace")) options.workspace = text_of(parser, "workspace");
    return options;
}

TaskOptions task_options(const QCommandLineParser& parser) {
    TaskOptions options{.eval = parser.isSet("eval"), .chip = text_of(parser, "chip")};
    if (parser.isSet("fit")) options.fit = parse_name<Fit>(text_of(parser, "fit"));
    if (parser.isSet("dtype")) options.dtype = parse_name<DType>(text_of(parser, "dtype"));
    for (const auto& size : parser.values("set"))
        options.overrides[size.section('=', 0, 0).toStdString()] = size.section('=', 1).toLongLong();
    for (const auto& size : parser.values("vary")) add_varying(size.toStdString(), options.varying);
    options.start = text_of(parser, "from");
    for (const auto& [flag, list] :
         {std::pair{"baseline", &options.baselines}, std::pair{"file", &options.passed.files},
          std::pair{"env", &options.passed.variables}, std::pair{"hide", &options.passed.hidden}}) {
        for (const auto& value : parser.values(flag)) list->push_back(value.toStdString());
    }
    return options;
}

}  // namespace
}  // namespace evokernel

// `evokernel gui` checks its arguments and starts this program, so that the command line needs no Qt.
int main(int count, char** words) try {
    using namespace evokernel;
    const QApplication application(count, words);
    QCommandLineParser parser;
    parser.addHelpOption();
    parser.addOptions({{"workspace", "The workspace's folder.", "DIR"},
                       {"target", "A target for the tasks.", "NAME"},
                       {"fit", "Shrink larger tasks to this limit.", "NAME"},
                       {"set", "Override a size.", "NAME=N"},
                       {"vary", "Let each call choose a size.", "NAME=N,N..."},
                       {"dtype", "Convert floating-point tensors.", "TYPE"},
                       {"eval", "Put the model in evaluation mode."},
                       {"chip", "The chip that ascend-emu models.", "NAME"},
                       {"from", "Your own kernel, to start from.", "CANDIDATE"},
                       {"baseline", "A file with a rival ModelNew.", "FILE"},
                       {"file", "A file that the tasks may read.", "PATH"},
                       {"env", "A variable that the tasks may see.", "NAME[=VALUE]"},
                       {"hide", "A file or variable for the tasks to go without.", "NAME"},
                       {"no-sandbox", "Go on even where no sandbox works."}});
    parser.addOptions(kCrewFlags);
    parser.addPositionalArgument("TASK...", "Tasks to add and start.");
    parser.process(application);

    auto options = task_options(parser);
    offer_set_up_in_dialog();
    ui::Workbench workbench(engine_options(parser), std::ranges::any_of(kCrewFlags, [&](const auto& flag) {
                                return parser.isSet(flag);
                            }));
    for (const auto& task : parser.positionalArguments()) {
        for (const auto& target : parser.isSet("target") ? parser.values("target") : QStringList{""}) {
            options.target = target.toStdString();
            workbench.session().post(commands::AddTask{task.toStdString(), options});
        }
    }
    if (!parser.positionalArguments().empty()) workbench.start_named_tasks();
    return QApplication::exec();
} catch (const std::exception& error) {
    std::fprintf(stderr, "evokernel-workbench: %s\n", evokernel::printable(error.what()).c_str());
    return 2;
}
