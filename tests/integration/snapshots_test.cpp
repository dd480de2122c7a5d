// What the built-in generator writes for each sample is kept in tests/snapshots, so that any change to it
// shows as a diff. EVOKERNEL_UPDATE_SNAPSHOTS=1 rewrites those files.
#include <gtest/gtest.h>

#include "core/backend/language/language.h"
#include "core/base/environment.h"
#include "core/base/hash.h"
#include "core/base/paths.h"
#include "core/compiler/ir/unsupported.h"
#include "core/domain/parted_source.h"
#include "core/memory/seed_memory.h"
#include "tests/support/agreement.h"
#include "tests/support/random_schedule.h"

namespace evokernel::testing {
namespace {

/// The same on every machine.
Hardware snapshot_hardware(const Target& target) {
    auto hardware = target.hardware;
    if (target.name != "cpu") return hardware;
    hardware.name = "a processor with AVX2";
    hardware.cores = 8;
    hardware.vector_lanes = 8;
    hardware.vector_registers = 16;
    hardware.local_bytes = 1 << 20;
    hardware.shared_cache_bytes = 32 << 20;
    return hardware;
}

/// Each helper as one line. A change to it shows in its own file.
std::string without_helpers(const Source& source) {
    auto parted = PartedSource::read(source.text()).value();
    for (auto& helper : parted.helpers) helper.text.clear();
    parted.schedule.clear();
    return replace_all(replace_all(parted.text(), "\n\n\n", "\n"), "\n\n//// HELPER", "\n//// HELPER");
}

std::string kernel_or_refusal(const compiler::Compiler& compiler, const Schedule& schedule) {
    try {
        return without_helpers(compiler.source_for(schedule));
    } catch (const compiler::Unsupported& refusal) {
        return fmt::format("// {}\n", refusal.what());
    }
}

/// The tuned schedule, spelled out, and its kernel, under a hash of the plain one and of each that a recipe
/// makes.
std::string snapshot_of(const Problem& problem, const Target& target) {
    static const auto memory = read_seed_memory();
    const auto compiler = compiler_for(problem, snapshot_hardware(target));
    const auto steps = compiler.outline_of(tuned_schedule()).steps;
    std::string text;
    const auto note = [&](const std::string& name, const Schedule& schedule) {
        if (compiler.outline_of(schedule).steps != steps)
            text += fmt::format("// {}: {}\n", name,
                                content_hash({kernel_or_refusal(compiler, schedule)}).substr(0, 12));
    };
    note("plain", {});
    for (const auto& item : memory) {
        if (item.recipe && item.serves(target.name)) note(item.id, tuned_schedule(item.recipe->steps));
    }
    return fmt::format("{}\n{}\n{}", text, compiler.outline_of(tuned_schedule(), true).steps,
                       kernel_or_refusal(compiler, tuned_schedule()));
}

/// At sizes too large to run here, random schedules still pass the checkers.
void expect_sound_at_random(const Problem& problem) {
    SCOPED_TRACE(problem.label());
    const auto more = environment_variable("EVOKERNEL_RANDOM_GRAPHS");
    const auto compiler = compiler_for(problem, snapshot_hardware(find_target(problem.target)));
    Random random(stable_hash(problem.label()));
    for (auto count = more.empty() ? 1 : std::stoi(more); count > 0; --count)
        expect_sound(compiler, random_schedule(compiler, random));
}

void expect_snapshots(const std::string& sample, std::optional<DType> dtype) {
    const auto text = read_file(paths::shared("resources") / "tasks" / (sample + ".py"));
    auto problem =
        lab().oracle.outline({sample, text}, {.target = "cpu", .fit = Fit::None, .dtype = dtype}, true);
    const auto stem = dtype ? fmt::format("{}-{}", sample, name_of(*dtype)) : sample;
    for (const auto* name : {"cpu", "ascend-emu", "cuda"}) {
        problem.target = name;
        const auto file =
            paths::shared("resources").parent_path() / "tests/snapshots" / name / (stem + ".txt");
        expect_sound_at_random(problem);
        const auto snapshot = snapshot_of(problem, find_target(name));
        if (!environment_variable("EVOKERNEL_UPDATE_SNAPSHOTS").empty()) write_file(file, snapshot);
        EXPECT_EQ(fs::exists(file) ? read_file(file) : "", snapshot)
            << file << " differs. If that is meant, run this with EVOKERNEL_UPDATE_SNAPSHOTS=1";
    }
}

TEST(Snapshots, OfEverySample) {
    for (const auto& file : fs::directory_iterator(paths::shared("resources") / "tasks")) {
        if (file.path().extension() == ".py") expect_snapshots(file.path().stem(), std::nullopt);
    }
}

TEST(Snapshots, InSixteenBits) {
    for (const auto* sample : {"softmax", "linear_gelu"}) {
        for (const auto dtype : {DType::Float16, DType::BFloat16}) expect_snapshots(sample, dtype);
    }
}

}  // namespace
}  // namespace evokernel::testing
