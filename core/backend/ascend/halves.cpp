#include "core/backend/ascend/halves.h"

#include <set>

#include "core/backend/symbols.h"
#include "core/backend/tokens.h"
#include "core/base/text.h"

namespace evokernel {
namespace {

constexpr auto kObject = "cube_half.o";
constexpr auto kVectorObject = "vector_half.o";

class Names {
public:
    explicit Names(std::string_view source) {
        const auto tokens = tokenise(source);
        for (std::size_t at = 0; at < tokens.size(); ++at) {
            const bool is_qualified = at > 0 && tokens[at - 1].text == ":";
            words_.insert(tokens[at].text);
            if (is_qualified) words_.insert("::" + tokens[at].text);
        }
    }

    bool has_any(std::initializer_list<const char*> words) const {
        return std::ranges::any_of(words, [&](const char* word) { return words_.contains(word); });
    }

    bool tells_halves_apart() const {
        return has_any({"ASCEND_IS_AIC", "ASCEND_IS_AIV", "ASCEND_IS_NOT_AIC", "ASCEND_IS_NOT_AIV",
                        "g_coreType", "__DAV_C220_CUBE__", "__DAV_C220_VEC__", "__DAV_CUBE__",
                        "__DAV_VEC__"});
    }

    bool declares_cube() const {
        return has_any({"__cube__", "__mix__", "KERNEL_TYPE_AIC_ONLY", "KERNEL_TYPE_MIX_AIC_1_0",
                        "KERNEL_TYPE_MIX_AIC_1_1", "KERNEL_TYPE_MIX_AIC_1_2"});
    }

private:
    std::set<std::string> words_;
};

/// Whether an object file calls one of these in the emulator.
bool calls_any(std::string_view object, std::initializer_list<std::string_view> functions) {
    return std::ranges::any_of(functions, [&](std::string_view name) {
        return contains(object, fmt::format("{}{}E", name.size(), name));
    });
}

}  // namespace

bool may_have_cube_half(std::string_view source) {
    const Names names(source);
    return names.has_any({"Mmad", "Fixpipe", "LoadData", "MatmulImpl", "CrossCoreSetFlag",
                          "ffts_cross_core_sync", "::A1", "::B1", "::L1"}) ||
           (names.has_any({"ASCENDC_CUBE_ONLY"}) && names.tells_halves_apart());
}

tl::expected<CubeHalf, std::string> build_cube_half(
    const Tools& tools, const fs::path& folder, std::string_view source,
    const std::function<tl::expected<void, std::string>(const Words&, const Words&)>& compile) {
    if (!may_have_cube_half(source)) return CubeHalf{};
    // objcopy cannot make a unique symbol local.
    if (auto built = compile({"-DEMU_CUBE_HALF", "-DEMU_UNDECLARED_TYPE=Vector", "-fno-gnu-unique"},
                             {"-c", "-o", kObject});
        !built)
        return tl::unexpected(built.error());
    const Names names(source);
    const auto object = read_file(folder / kObject);
    const bool has_work = calls_any(object, {"multiply", "iterate", "iterate_all"}) ||
                          (names.tells_halves_apart() && calls_any(object, {"set_cross_core_flag"}));
    if (!has_work && !names.declares_cube()) return CubeHalf{};
    // Both halves define the same names. Nothing calls this one but the emulator, which it tells of its
    // kernels.
    return tools
        .run(folder, {"/usr/bin/objcopy", "--remove-section=.group", "--keep-global-symbol=none", kObject},
             {})
        .map([&] {
            const auto* type = !has_work                                                     ? "Vector"
                               : names.tells_halves_apart() || names.has_any({"MatmulImpl"}) ? "OneToTwo"
                                                                                             : "Cube";
            return CubeHalf{{fmt::format("-DEMU_UNDECLARED_TYPE={}", type)}, {kObject}};
        });
}

tl::expected<void, std::string> link_halves(
    const Tools& tools, const fs::path& folder, const CubeHalf& cube,
    const std::function<tl::expected<void, std::string>(const Words&, const Words&)>& compile) {
    const Words output{"-c", "-o", kVectorObject};
    auto built = compile(cube.definitions, output);
    Words link{"/usr/bin/ld", "-r", "-o", "kernel.o", kVectorObject};
    if (built && !cube.objects.empty()) {
        auto absent = Symbols::of(folder / kVectorObject).imported;
        std::erase_if(absent, [](const std::string& name) {
            return !name.starts_with("_ZN") || contains(name, "evokernel_emu") || name.starts_with("_ZNSt");
        });
        for (const auto& name : absent) link.push_back(fmt::format("--defsym={}=evokernel_absent", name));
        if (!absent.empty()) built = compile({"-DEMU_UNDECLARED_TYPE=Cube"}, output);
    }
    return built.and_then([&] { return tools.run(folder, link + cube.objects, {}); });
}

}  // namespace evokernel
