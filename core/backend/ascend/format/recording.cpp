#include "core/backend/ascend/format/recording.h"

#include <fmt/format.h>

#include <charconv>

#include "core/backend/ascend/launch_syntax.h"
#include "core/backend/language/blanks.h"
#include "core/backend/task_header.h"
#include "core/base/paths.h"
#include "core/execute/sandbox.h"

namespace evokernel {
namespace {

std::int64_t number_in(std::string_view text) {
    std::int64_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

LaunchRecording parse_recording(std::string_view text) {
    LaunchRecording recording{.workspace_bytes = number_in(text)};
    for (const auto line : split(text, '\n')) {
        const auto fields = split(line, '\t');
        if (fields.size() >= 2)
            recording.launches.push_back(
                {std::string(fields[0]), number_in(fields[1]), {fields.begin() + 2, fields.end()}});
    }
    return recording;
}

std::string recorded_launch(std::string kernel, const std::string& configuration) {
    std::ranges::replace_if(kernel, [](char c) { return c == '\n' || c == '\t'; }, ' ');
    return fmt::format(R"x(::evokernel_recorder::launch(R"({})", {}))x", trim(kernel), configuration);
}

}  // namespace

LaunchRecording record_launches(const Tools& tools, const Problem& problem, const std::string& source,
                                const std::vector<std::string>& names) {
    const TemporaryFolder work(paths::scratch());
    const auto& folder = work.path();
    const Blanks blanks{{"names", "\"" + join(names, "\", \"") + "\""},
                        {"inputs", std::to_string(problem.inputs.size())}};
    for (const std::string name : {"recorder.h", "recorder.cpp"})
        write_file(folder / name, fill_blanks("project/fixed/" + name, blanks));
    write_file(folder / "task.h", task_header(problem));
    write_file(folder / "native.cpp", replace_launches(source, recorded_launch));

    return run_recorder(tools, folder, {"-std=c++20", "-include", "recorder.h", "native.cpp", "recorder.cpp"},
                        {paths::shared("emulator")});
}

LaunchRecording run_recorder(const Tools& tools, const fs::path& folder, const Words& options,
                             const std::vector<fs::path>& includes) {
    // Nothing calls the kernels now, so the linker drops them, and with them the need for the emulator.
    const Words common{"-w", "-fno-exceptions", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections",
                       "-o", "recorder"};
    const auto done = tools.compile(folder, options + common, includes).and_then([&] {
        return tools.run(folder, {folder / "recorder"}, {});
    });
    if (!done) throw InputError("its launches cannot be made into an operator project: {}", done.error());
    auto recording = parse_recording(read_job_file(folder / "launches"));
    if (recording.launches.empty())
        throw InputError("it launches no kernel, so there is no operator to make");
    return recording;
}

}  // namespace evokernel
