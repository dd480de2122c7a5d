#include "app/cli/command.h"
#include "app/cli/output.h"
#include "core/backend/language/language.h"
#include "core/backend/language/submission.h"
#include "core/compiler/schedule/step.h"
#include "core/pool/verifiers.h"
#include "core/task/task_files.h"

namespace evokernel::cli {
namespace {

constexpr auto kSourceLevel = "source";
constexpr auto kScheduleLevel = "schedule";

struct CompileFlags {
    std::string steps;
    std::string level = kSourceLevel;
};

/// The file's steps, and then those of --steps, which keep their own lines' numbers in a message.
class GivenSteps {
public:
    GivenSteps(const std::string& file, const std::string& more) : file_(file), more_(more) {
        if (!file.empty() && !is_schedule_file(file))
            throw InputError("{} is not a schedule, whose file's name ends in .schedule", file);
        if (!file.empty()) text_ = read_submission(file).text() + "\npart *\n";
        file_lines_ = static_cast<int>(std::ranges::count(text_, '\n'));
        text_ += more;
    }

    const std::string& text() const { return text_; }

    InputError error_for(const compiler::Refusal& refusal) const {
        if (refusal.line <= file_lines_ || more_.empty()) return InputError("{}: {}", file_, refusal.what());
        const std::string_view message = refusal.what();
        return InputError("--steps: line {}{}", refusal.line - file_lines_,
                          message.substr(message.find(',')));
    }

private:
    std::string file_;
    std::string more_;
    std::string text_;
    int file_lines_ = 0;
};

std::string text_at(const std::string& level, const compiler::Compiler& compiler, const Schedule& schedule) {
    if (level == kSourceLevel) return compiler.source_for(schedule).text();
    if (level == kScheduleLevel) return compiler.outline_of(schedule, true).steps;
    return compiler.text_of(parse_name<compiler::Level>(level), schedule);
}

Problem outlined(const Arguments& arguments) {
    const auto file = arguments.task_file();
    auto options = arguments.options_for(arguments.target_or("ascend-emu"));
    options.fit = options.fit.value_or(find_target(options.target).default_fit);
    hardware_for({.target = options.target, .chip = options.chip});  // refuses an unknown chip
    const Progress progress;
    progress.set_activity("Exporting it with PyTorch");
    return Verifiers({arguments.engine.allow_no_sandbox}, arguments.stop)
        .here()
        .outline(read_task(file, options.passed), options);
}

ExitStatus compile(const Arguments& arguments, const CompileFlags& flags) {
    const GivenSteps given(arguments.candidate, flags.steps);
    try {
        compiler::read_steps(given.text());  // before PyTorch is waited for
        const auto problem = outlined(arguments);
        const Schedule schedule{given.text()};
        const auto compiler = compiler_for(problem);
        const auto text = text_at(flags.level, compiler, schedule);
        // A step for a later level may be the very one that the user is looking up a name for.
        const bool is_early = flags.level == name_of(compiler::Level::Lowered) ||
                              flags.level == name_of(compiler::Level::Stages);
        std::vector<std::string> notes;
        for (const auto& [step, reason] :
             (is_early ? compiler::Outline() : compiler.outline_of(schedule)).idle)
            notes.push_back(fmt::format("`{}` applied nowhere: {}", step, reason));
        if (flags.level == kSourceLevel)
            notes.push_back(
                fmt::format("This kernel is unchecked: it has not been built or run. Its sizes: {}",
                            problem.describe_sizes()));
        for (const auto& note : notes) Progress().note(note);
        if (!arguments.json) print_text(text);
        if (arguments.json)
            print_json({{"task", problem.task.name},
                        {"target", problem.target},
                        {"sizes", problem.sizes},
                        {"level", flags.level},
                        {"text", text},
                        {"checked", false},
                        {"notes", notes}});
        return ExitStatus::Done;
    } catch (const compiler::Refusal& refusal) {
        throw given.error_for(refusal);
    } catch (const compiler::Unsupported& cause) {
        throw InputError("{}", cause.what());
    }
}

}  // namespace

void declare_compile(Command& program) {
    const auto flags = std::make_shared<CompileFlags>();
    auto levels = names_of<compiler::Level>();
    levels.insert(levels.end(), {kScheduleLevel, kSourceLevel});
    program.add("compile", "Print the kernel that a schedule gives, without running it", compile, flags)
        .task()
        .text("SCHEDULE", "", program.arguments().candidate, "A file that ends in .schedule")
        .text("--steps", "TEXT", flags->steps, "More steps, with semicolons between them")
        .choice(
            "--level", levels, [flags](const std::string& level) { flags->level = level; },
            "What to print (default: source)")
        .problem_flags();
}

}  // namespace evokernel::cli
