#include "core/backend/ascend/msprof.h"

#include "core/execute/sandbox.h"

namespace evokernel {
namespace {

constexpr auto kDuration = "Task Duration(us)";
constexpr auto kBankConflicts = "bank conflicts (%)";

struct Metric {
    const char* name;
    std::vector<const char*> columns;  ///< of the vector and the cube cores; the busier kind counts
    double scale = 1;
};

const std::vector<Metric> kPipeMetrics{{"scalar", {"aiv_scalar_ratio", "aic_scalar_ratio"}},
                                       {"vector", {"aiv_vec_ratio"}},
                                       {"copy_in", {"aiv_mte2_ratio", "aic_mte2_ratio"}},
                                       {"copy_out", {"aiv_mte3_ratio", "aic_fixpipe_ratio"}},
                                       {"cube", {"aic_cube_ratio"}}};

const std::vector<Metric> kFigureMetrics{
    {"a core's reads (GB/s)", {"aiv_gm_to_ub_bw(GB/s)"}},
    {"a core's writes (GB/s)", {"aiv_ub_to_gm_bw(GB/s)"}},
    {kBankConflicts, {"aiv_vec_bank_cflt_ratio", "aiv_vec_bankgroup_cflt_ratio"}, 100},
    {"vector unit waiting (%)", {"aiv_vec_wait_ratio"}, 100}};

/// One launch's files, which lie in a folder of their own.
class Launch {
public:
    explicit Launch(const fs::path& folder) {
        for (const auto& entry : fs::directory_iterator(folder)) {
            if (entry.path().extension() != ".csv") continue;
            const auto name = entry.path().filename().string();
            const auto text = read_job_file(entry.path());
            for (const auto& reading : readings_in(text, kDuration)) microseconds += reading.at(kDuration);
            const auto blocks = readings_in(text, "block_id");
            readings_.insert(readings_.end(), blocks.begin(), blocks.end());
            if (!name.starts_with("PipeUtilization")) continue;
            has_pipes = !blocks.empty();
            // A cube core stands for the two vector cores that go with it.
            core_microseconds = std::max(total(blocks, "aiv_time(us)"), 2 * total(blocks, "aic_time(us)"));
        }
    }

    void add_to(std::map<std::string, double>& sums, const std::vector<Metric>& metrics) const {
        for (const auto& [name, columns, scale] : metrics) {
            std::optional<double> most;
            for (const auto* column : columns) {
                const auto count =
                    std::ranges::count_if(readings_, [&](const auto& line) { return line.contains(column); });
                if (count > 0)
                    most = std::max(most.value_or(0), total(readings_, column) / static_cast<double>(count));
            }
            if (most) sums[name] += *most * scale * microseconds;
        }
    }

    double microseconds = 0;
    double core_microseconds = 0;
    bool has_pipes = false;

private:
    static double total(const std::vector<CsvRow>& readings, const char* column) {
        double sum = 0;
        for (const auto& reading : readings) sum += reading.contains(column) ? reading.at(column) : 0;
        return sum;
    }

    std::vector<CsvRow> readings_;
};

std::pair<const char*, const char*> diagnose(Profile profile) {
    auto& share = profile.shares;
    const double copies = std::max(share["copy_in"], share["copy_out"]);
    const double arithmetic = std::max(share["vector"], share["cube"]);
    if (share["scalar"] > std::max({0.5, copies, arithmetic}))
        return {
            "scalar",
            "The scalar unit is the busiest pipe. Move element-wise loops to vector calls on long tiles."};
    if (share["memory"] > 0.75)
        return {"memory", "The device's memory is near its limit. Fuse passes, so that fewer bytes move."};
    if (share["cores"] < 0.6)
        return {"cores", "Many cores are idle. Launch a block for each core, with equal parts of the work."};
    if (arithmetic > 0.5 && arithmetic >= copies) {
        return {
            "compute",
            profile.figures[kBankConflicts] > 15
                ? "Arithmetic is the limit, and its operands share banks. Offset the buffers from each other."
                : "Arithmetic is the limit. Make fewer and longer calls, and use cheaper ones."};
    }
    if (copies > 0.6)
        return {"memory", "A copy pipe is the limit. Copy 16 KiB or more at once, and each byte once."};
    return {"waiting", "The pipes wait for each other. Give each queue two buffers, and use larger tiles."};
}

}  // namespace

tl::expected<Profile, std::string> read_msprof_folder(const fs::path& folder, const Hardware& hardware,
                                                      double bytes) {
    Profile profile;
    double microseconds = 0;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        if (!entry.path().filename().string().starts_with("OpBasicInfo")) continue;
        const Launch launch(entry.path().parent_path());
        if (!launch.has_pipes)
            return tl::unexpected<std::string>("msprof wrote no PipeUtilization for a kernel");
        microseconds += launch.microseconds;
        launch.add_to(profile.shares, kPipeMetrics);
        launch.add_to(profile.figures, kFigureMetrics);
        profile.shares["cores"] += launch.core_microseconds / hardware.cores;
    }
    if (microseconds <= 0)
        return tl::unexpected<std::string>("msprof wrote no OpBasicInfo with a Task Duration(us)");
    if (hardware.memory_bytes_per_second > 0)
        profile.shares["memory"] = bytes / hardware.memory_bytes_per_second * 1e6;
    for (auto* sums : {&profile.shares, &profile.figures}) {
        for (auto& [name, sum] : *sums) sum /= microseconds;
    }
    profile.figures["kernel time (us)"] = microseconds;
    std::tie(profile.bottleneck, profile.diagnosis) = diagnose(profile);
    return profile;
}

}  // namespace evokernel
