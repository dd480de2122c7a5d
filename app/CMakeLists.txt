find_package(CLI11 REQUIRED)
find_library(EVOKERNEL_CSV csv REQUIRED)

file(GLOB command_line_sources CONFIGURE_DEPENDS cli/*.cpp mcp/*.cpp)
add_executable(evokernel ${command_line_sources})
target_link_libraries(evokernel PRIVATE evokernel::experiment evokernel::export CLI11::CLI11 ${EVOKERNEL_CSV})
target_compile_definitions(evokernel PRIVATE EVOKERNEL_VERSION="${PROJECT_VERSION}")

if(TARGET evokernel::ui)
    add_executable(evokernel-workbench workbench/main.cpp workbench/first_use.cpp)
    target_link_libraries(evokernel-workbench PRIVATE evokernel::ui)
endif()
