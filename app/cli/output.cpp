#include "app/cli/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "core/base/terminal.h"
#include "core/domain/authorship.h"
#include "core/domain/latencies.h"
#include "core/service/explanation.h"
#include "core/workspace/lock_lending.h"

namespace evokernel::cli {
namespace {

std::size_t columns_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

/// As it is stored, with each part's share of the time.
Json latency_json(Json latency) {
    if (latency.is_null()) return latency;
    auto& parts = latency["profile"]["parts"];
    double whole = 0;
    for (const auto& part : parts) whole += part.value("microseconds", 0.0);
    for (auto& part : parts) part["share"] = part.value("microseconds", 0.0) / whole;
    return latency;
}

}  // namespace

void print_line(std::string_view text) { fmt::print("{}\n", printable(text)); }

void print_text(std::string_view text) { fmt::print("{}", printable(text)); }

void print_json(const Json& object) { fmt::print("{}\n", printable_json(dump(object, 2))); }

ExitStatus print_done(const Arguments& arguments, const Json& object, std::string_view text) {
    arguments.json ? print_json(object) : print_line(text);
    return ExitStatus::Done;
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const auto& row : rows) {
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(row[i]));
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t i = 0; i < row.size(); ++i)
            line += replace_all(row[i], "\n", " ") + std::string(widths[i] + 2 - columns_of(row[i]), ' ');
        print_line(line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

void print_verdict(const Verdict& verdict) {
    print_line(describe_outcome(verdict));
    const auto print_gate = [](std::string_view name, const Gate& gate) {
        print_line(fmt::format("  {:<13}{}{}{}", name, name_of(gate.status), gate.message.empty() ? "" : ": ",
                               replace_all(gate.message, "\n", "\n    ")));
    };
    print_gate("anti-hack", verdict.anti_hack);
    print_line("  audit        " + describe_audit(verdict.audit));
    print_gate("compile", verdict.compile);
    print_gate("correctness", verdict.correctness);
    if (verdict.latency) {
        print_line("  latency      " +
                   replace_all(describe_latency(*verdict.latency), "\n", "\n               "));
        print_line("  standing     " + describe_standing(verdict));
    }
    if (const auto& modelled = verdict.modelled)
        print_line(fmt::format("  emulator     {} modelled, at the same sizes",
                               format_duration(modelled->microseconds)));
    if (!verdict.host.empty()) print_line("  host         " + verdict.host);
    for (const auto& warning : verdict.warnings) print_line("  warning      " + warning);
}

void print_steering(const Attempt& attempt, const ProblemRecord& record) {
    if (!attempt.interventions.empty()) print_line("Steered by " + describe_interventions(attempt));
    if (attempt.redoes > 0) print_line(describe_redo(attempt, record.attempts.at(attempt.redoes - 1)));
}

Json varying_json(const Problem& problem) {
    auto object = Json::object();
    for (const auto& [name, values, weights] : problem.varying) object[name] = values;
    return object;
}

Json entry_json(const PoolEntry& entry) {
    auto object = encode(entry);
    for (const auto* worded : {"admission", "merit", "detail", "use", "effect", "changes"})
        object.erase(worded);
    object.update({{"kind", describe_kind(entry)}, {"reason", reason_of(entry)}});
    return object;
}

Json attempt_json(const Attempt& attempt) {
    auto steering = Json::array();
    for (const auto& [kind, detail] : attempt.interventions)
        steering.push_back({{"kind", name_of(kind)}, {"detail", detail}});
    const auto& verdict = attempt.verdict;
    const auto stored = encode(verdict);
    const auto& latency = verdict.latency;
    return {
        {"commit", attempt.commit},
        {"parent", or_null(attempt.parent)},
        {"task", attempt.task},
        {"target", attempt.target},
        {"problem", attempt.problem},
        {"number", attempt.number},
        {"stage", name_of(attempt.stage)},
        {"author", attempt.author.name},
        {"summary", attempt.candidate.summary},
        {"outcome", name_of(verdict.outcome())},
        {"check", name_of(verdict.settings.check)},
        {"shrunken", verdict.is_shrunken},
        {"at_written_sizes", or_null(verdict.is_shrunken, [&] { return stored["at_written_sizes"]; })},
        {"audit", name_of(verdict.audit.status)},
        {"audit_message", verdict.audit.message},
        {"findings", stored["findings"]},
        {"mismatch", stored["mismatch"]},
        {"steering", steering},
        {"redoes", or_null(attempt.redoes)},
        {"failed_part", or_null(verdict.failed_part)},
        {"wrong_part", or_null(verdict.wrong_part)},
        {"usage", encode(attempt.usage)},
        {"repeats", or_null(attempt.repeats)},
        {"retimes", or_null(attempt.retimes)},
        {"gates",
         {{"anti_hack", stored["anti_hack"]},
          {"compile", stored["compile"]},
          {"correctness", stored["correctness"]}}},
        {"latency_us", or_null(microseconds_of(latency))},
        {"latency_kind", or_null(latency.has_value(), [&] { return name_of(latency->kind); })},
        {"latency", latency_json(stored["latency"])},
        {"comparison", stored["comparison"]},
        {"new_best", verdict.is_new_best()},
        {"reward", or_null(attempt.reward, &Reward::raw)},
        {"sandbox", verdict.sandbox},
        {"host", or_null(verdict.host)},
        {"modelled_us", or_null(verdict.modelled, &Latency::microseconds)},
        {"warnings", verdict.warnings},
    };
}

Json tried_json(const TriedAttempt& tried) {
    auto object = attempt_json(tried.attempt);
    object.update({{"commit", nullptr}, {"number", nullptr}, {"output", tried.output}});
    return object;
}

Json parts_json(const Attempt& attempt, const ProblemRecord& record) {
    auto list = Json::array();
    for (const auto& part : parts_of(attempt, record.problem, record.attempts)) {
        list.push_back({{"name", part.name},
                        {"operators", part.operators},
                        {"share", or_null(part.share)},
                        {"author", part.author},
                        {"steps", part.steps}});
    }
    return list;
}

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::note(std::string_view text) {
    set_activity("");
    std::fflush(stdout);  // both may go to one file
    fmt::print(stderr, "{}\n", printable(text));
}

void Progress::set_activity(std::string_view text) const {
    if (!is_terminal_) return;
    winsize window{};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    const auto line = text.empty() ? "" : printable(text) + "...";
    fmt::print(stderr, "\r\x1b[K{}", line.substr(0, window.ws_col > 1 ? window.ws_col - 1U : 79));
}

void Progress::follow(const Event& event) {
    if (const auto* activity = std::get_if<events::Activity>(&event)) set_activity(activity->text);
    if (const auto* noted = std::get_if<events::Note>(&event)) note(noted->text);
    if (const auto* added = std::get_if<events::ProblemAdded>(&event)) {
        const auto& problem = added->record.problem;
        note(fmt::format("{}: sizes {}", problem.label(), problem.describe_sizes()));
        for (const auto& warning : problem.warnings)
            note(fmt::format("{}: warning: {}", problem.label(), warning));
    }
}

Descriptor borrow_workspace(const Arguments& arguments) {
    return borrow_writer_lock(arguments.engine.workspace, arguments.stop, [] {
        Progress().note(
            "waiting for the window to finish the attempt in hand, which may need a reply from you");
    });
}

}  // namespace evokernel::cli
