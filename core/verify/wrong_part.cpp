#include "core/verify/wrong_part.h"

#include "core/base/machine.h"
#include "core/domain/parted_source.h"
#include "core/verify/comparison.h"
#include "core/verify/placed_tensor.h"

namespace evokernel {
namespace {

// PyTorch holds all the values that are asked of it at once, and several versions of each.
constexpr std::int64_t kMemoryPerComparedByte = 32;

WrongPart blame(const std::string& part, std::string_view reason) {
    return {part, fmt::format("\nThe first wrong part is {}{}{}", part, reason.empty() ? "." : ": ", reason)};
}

class PartByPart {
public:
    PartByPart(Verification& verification, const PartedSource& source, const fs::path& library,
               const CheckSettings& settings)
        : verification_(verification),
          source_(source),
          trial_(*verification.suspect),
          least_tolerance_(settings.check == Check::Paper ? settings.tolerance : 0),
          process_(verification, library) {}

    WrongPart run(Oracle& oracle) {
        const bool is_numeric = verification_.mismatch.has_value();
        process_.set_up(trial_);
        if (is_numeric) ask(oracle);
        for (std::size_t place = 0; place < source_.parts.size(); ++place) {
            const auto& part = source_.parts[place].name;
            try {
                process_.call_part(place);
            } catch (const Rejection&) {
                // A fault that `run` did not have says nothing of its wrong result.
                return is_numeric ? WrongPart{} : blame(part, "the failure happens in it.");
            }
            if (const auto fault = verification_.arena.stray_write(*trial_.call)) return blame(part, *fault);
            if (const auto fault = fault_after(part)) return blame(part, *fault + unchecked_note());
        }
        if (!is_numeric || verification_.arena.judge(trial_)) return {};
        return {"",
                "\nPart by part, in a new process, its result is right. Look at `run`, and for a race or "
                "state kept between calls."};
    }

private:
    void ask(Oracle& oracle) {
        auto allowance = this_machine().memory_bytes / kMemoryPerComparedByte;
        std::vector<TensorSpec> wanted;
        for (const auto& given : source_.given) {
            if (given.output) continue;
            const auto tensor = PlacedTensor::of(given, trial_.call->sizes, verification_.arena.workspace());
            if (!tensor || tensor->spec.bytes() > allowance) continue;
            allowance -= tensor->spec.bytes();
            placed_.emplace(&given, std::pair(*tensor, wanted.size()));
            wanted.push_back(tensor->spec);
        }
        if (!wanted.empty()) values_ = oracle.intermediates(verification_.problem, trial_, wanted);
    }

    std::optional<std::string> fault_after(const std::string& part) {
        const auto& arena = verification_.arena;
        for (const auto& [output, giver] : complete_outputs_) {
            if (const auto fault = arena.judge_output(trial_, output))
                return fmt::format("it spoils what {} has written. {}", giver, *fault);
        }
        bool is_checked = false;
        for (const auto& given : source_.given) {
            if (given.part != part || is_given_again(given)) continue;
            if (given.output && *given.output < trial_.outputs.size()) {
                if (auto fault = arena.judge_output(trial_, *given.output)) return fault;
                complete_outputs_.emplace(*given.output, part);
                is_checked = true;
            } else if (const auto found = placed_.find(&given); found != placed_.end()) {
                const auto& [tensor, place] = found->second;
                auto expected = values_.of(place);
                if (!expected) continue;
                if (expected->relative > 0) {
                    expected->relative = std::max(expected->relative, least_tolerance_);
                    expected->absolute = std::max(expected->absolute, least_tolerance_);
                }
                const auto actual = tensor.dense_copy(arena.workspace());
                if (const auto wrong = find_mismatch(tensor.spec, actual, *expected, arena.poison()))
                    return fmt::format("against PyTorch's value of that name, {}", wrong->text);
                is_checked = true;
            }
        }
        if (!is_checked) unchecked_.push_back(part);
        return std::nullopt;
    }

    /// Where several parts write a tensor, only the last completes it.
    bool is_given_again(const GivenTensor& given) const {
        return std::any_of(&given + 1, source_.given.data() + source_.given.size(), [&](const auto& later) {
            return later.output == given.output && (given.output || later.value == given.value);
        });
    }

    std::string unchecked_note() const {
        constexpr std::size_t kMostBytes = 200;
        if (unchecked_.empty()) return "";
        return fmt::format(" The cause may lie earlier, since these could not be checked: {}.",
                           abridge(join(unchecked_, ", "), kMostBytes));
    }

    Verification& verification_;
    const PartedSource& source_;
    const Trial& trial_;
    double least_tolerance_;  ///< what a result may have is no part's fault
    KernelProcess process_;
    std::map<const GivenTensor*, std::pair<PlacedTensor, std::size_t>>
        placed_;  ///< with its place in `values_`
    Intermediates values_;
    std::map<std::size_t, std::string> complete_outputs_;  ///< with the parts that gave them
    std::vector<std::string> unchecked_;
};

}  // namespace

WrongPart find_wrong_part(Verification& verification, Oracle& oracle, std::string_view source,
                          const fs::path& library, const CheckSettings& settings) {
    const auto parted = PartedSource::read(source);
    if (!parted || parted->parts.empty()) return {};
    if (parted->parts.size() == 1) return blame(parted->parts.front().name, "");
    if (!contains(parted->run, "run_part")) return {};
    const AsideFromVerdict aside(verification);
    try {
        return PartByPart(verification, *parted, library, settings).run(oracle);
    } catch (const Rejection&) {
        return {};
    } catch (const EnvironmentError&) {  // the verdict stands without it
        return {};
    }
}

WrongPart part_with_fault(std::string_view source, const std::vector<Finding>& findings) {
    const auto fault = std::ranges::find(findings, false, &Finding::is_warning);
    const auto parted = fault == findings.end() ? std::nullopt : PartedSource::read(source);
    const auto part = parted ? part_at(sections_of(source), fault->line) : std::nullopt;
    return part ? blame(parted->parts.at(*part).name, "that line is in it.") : WrongPart{};
}

}  // namespace evokernel
