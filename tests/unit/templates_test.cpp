#include "core/base/templates.h"

#include <gmock/gmock.h>

#include "core/base/error.h"

namespace evokernel {
namespace {

TEST(Templates, WithOtherDelimitersLeaveBracesAndValuesAlone) {
    const TemplateValues values{{"name", "<@none@>"}, {"none", ""}};
    EXPECT_EQ(render_template("x{{@name@}} @name@\n  @none@\n", "t.in", values, "@", "@"),
              "x{{<@none@>}} <@none@>\n  \n");
    EXPECT_THAT([&] { render_template("@name@\n@nam@", "t.in", values, "@", "@"); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr("t.in:2: there is no `nam`")));
}

}  // namespace
}  // namespace evokernel
