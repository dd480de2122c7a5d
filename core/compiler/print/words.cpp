#include "core/compiler/print/words.h"

#include <cmath>

#include "core/base/mapped.h"
#include "core/base/text.h"

namespace evokernel::compiler {

std::string address(const Nest& nest, const Access& access) {
    return address_in(nest.rows.size(), access).text();
}

std::string address(const Nest& nest, const Access& access, const Subscript& subscript) {
    auto text = address(nest, access);
    for (const auto& [index, pitch, extent, kind] : access.lookups) {
        const auto place = address(nest, index);
        const auto number =
            fmt::format("int64_t({})", index.counts() ? place : subscript(index.buffer, place));
        text += kind == Index::Inside
                    ? " + " + number
                    : fmt::format(" + {}({}, {})", kind == Index::Given ? "within" : "from_either_end",
                                  number, extent.text());
        if (pitch != 1) text += fmt::format(" * {}", pitch);
    }
    return text.starts_with("0 + ") ? text.substr(4) : text;
}

std::string element(const Nest& nest, const Access& access, const Subscript& subscript) {
    const auto place = address(nest, access, subscript);
    return access.counts() ? fmt::format("{}({})", element_type(access.type, "", ""), place)
                           : subscript(access.buffer, place);
}

std::string_view element_type(DType type, std::string_view float16, std::string_view bfloat16) {
    const std::array<std::string_view, 10> types{"float",   "double",  float16,  bfloat16,  "int64_t",
                                                 "int32_t", "int16_t", "int8_t", "uint8_t", "bool"};
    return types.at(static_cast<std::size_t>(type));
}

std::string within_bounds(const Nest& nest, const Access& load) {
    return join(mapped(load.bounds,
                       [&](const Bound& bound) {
                           return fmt::format("is_inside({}, {})", address(nest, bound.position),
                                              bound.extent.text());
                       }),
                " && ");
}

std::string guarded(const Nest& nest, const Access& load, const std::string& loaded) {
    if (load.bounds.empty()) return loaded;
    return fmt::format("({} ? {} : {})", within_bounds(nest, load), loaded, literal(load.fill, load.type));
}

void need_for_addresses(const Nest& nest, Helpers& helpers) {
    const auto is_given = [](const Lookup& lookup) { return lookup.kind != Index::Inside; };
    for (const auto& stage : nest.stages) {
        for (const auto& access : stage.accesses()) {
            if (!access.bounds.empty() || std::ranges::any_of(access.lookups, is_given))
                helpers.need("math/places.h", "");
        }
    }
    if (nest.stream) helpers.need("math/pieces.h", "");
}

Access moved_along(Access access, std::optional<std::size_t> axis, const Size& distance) {
    if (axis) access.change_all([&](Access& each) { each.offset += each.strides[*axis] * distance; });
    return access;
}

std::string float_literal(Number number) {
    const auto value = static_cast<float>(number);
    if (std::isnan(value)) return "__builtin_nanf(\"\")";
    if (std::isinf(value)) return value > 0 ? "__builtin_inff()" : "-__builtin_inff()";
    const auto digits = fmt::format("{}", value);
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

std::string row_variable(const Buffer& buffer) {
    return "row_" + (buffer.storage >= Storage::Temporary ? buffer.stem() : buffer.name);
}

std::string_view reduction_name(Reduction reduction) {
    constexpr std::array<std::string_view, 4> kNames{"Summing", "Multiplying", "Maximising", "Minimising"};
    return kNames.at(static_cast<std::size_t>(reduction));
}

std::string literal(Number value, DType type) {
    if (type == DType::Float32) return float_literal(value);
    if (type == DType::Float64)
        return fmt::format("double({})", std::isfinite(value)
                                             ? fmt::format("{:#}", static_cast<double>(value))
                                             : float_literal(value));
    const auto whole = static_cast<std::int64_t>(value);
    return fmt::format("{}({})", element_type(type, "", ""),
                       whole == INT64_MIN ? fmt::format("{} - 1", whole + 1) : std::to_string(whole));
}

std::vector<std::string> symbols_of(const Plan& plan, const Nest& nest) {
    auto names = mapped(plan.sizes, &Symbol::name);
    for (const auto& slice : nest.slices()) names.push_back(slice.name);
    if (nest.stream && nest.stream->spans_nests)
        names.insert(names.end(), {nest.stream->start.name, nest.stream->length.name});
    return names;
}

std::string turns_of(const Loop& loop, std::string_view scope) {
    if (!loop.is_over_tiles()) return fmt::format("{}", loop.extent);
    return fmt::format("(({0} + {1}{2} - 1) / {1}{2})", loop.extent.text(), scope, loop.step_name);
}

std::string write_sizes(Code& code, const std::string& name, std::string_view type, const Loops& loops,
                        const Code& more) {
    if (loops.constants.empty() && more.text().empty()) return "";
    code.open("namespace {}_sizes", name);
    const auto settings = mapped(
        loops.constants, [](const auto& each) { return fmt::format("{} = {}", each.first, each.second); });
    if (!settings.empty()) code.line("constexpr {} {};", type, join(settings, ", "));
    code.append(more);
    code.close();
    return name + "_sizes";
}

}  // namespace evokernel::compiler
