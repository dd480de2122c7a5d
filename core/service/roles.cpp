#include "core/service/roles.h"

#include "core/generate/builtin.h"
#include "core/generate/model.h"

namespace evokernel {

Roles roles_from(const EngineOptions& options) {
    const auto model = [&](const std::string& name) -> std::shared_ptr<const ChatModel> {
        if (name.empty()) return nullptr;
        auto opened = open_model(name, options.workspace);
        if (options.max_cost && !opened->is_priced())
            throw InputError(
                "--max-cost cannot hold, since {} has no prices. Give them in models.toml, or use "
                "--max-tokens",
                opened->name());
        return opened;
    };
    const auto generator = [&](const std::string& name) -> std::shared_ptr<Generator> {
        if (name == "builtin" && !options.agent) return std::make_shared<BuiltinGenerator>();
        if (name.empty()) throw InputError("the generator's name is empty");
        try {
            return std::make_shared<ModelGenerator>(options.agent ? options.agent : model(name),
                                                    options.answer);
        } catch (const InputError& error) {
            throw InputError("{}. The generator `builtin` needs no model", error.what());
        }
    };
    const auto drafter = generator(options.generator);
    return {drafter, options.refiner.empty() ? drafter : generator(options.refiner), model(options.auditor),
            model(options.summariser)};
}

int concurrency_of(const Roles& roles) {
    const auto& [drafter, refiner, auditor, summariser] = roles;
    std::optional<int> least;
    for (const auto* model : {drafter->model(), refiner->model(), auditor.get(), summariser.get()}) {
        if (model != nullptr) least = std::min(least.value_or(model->concurrency()), model->concurrency());
    }
    return std::max(least.value_or(1), 1);
}

}  // namespace evokernel
