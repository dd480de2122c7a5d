find_package(CLI11 REQUIRED)
find_library(EVOKERNEL_CSV csv REQUIRED)

set(parsing ${CMAKE_CURRENT_SOURCE_DIR}/cli/command.cpp ${CMAKE_CURRENT_SOURCE_DIR}/cli/arguments.cpp)
add_library(evokernel_arguments STATIC ${parsing})
target_link_libraries(evokernel_arguments PUBLIC evokernel::service PRIVATE CLI11::CLI11)
target_compile_definitions(evokernel_arguments PUBLIC EVOKERNEL_VERSION="${PROJECT_VERSION}")

file(GLOB command_line_sources CONFIGURE_DEPENDS cli/*.cpp mcp/*.cpp)
list(REMOVE_ITEM command_line_sources ${parsing})
add_executable(evokernel ${command_line_sources})
target_link_libraries(evokernel PRIVATE evokernel_arguments evokernel::experiment evokernel::export ${EVOKERNEL_CSV})

if(TARGET evokernel::ui)
    add_executable(evokernel-workbench workbench/main.cpp workbench/first_use.cpp)
    target_link_libraries(evokernel-workbench PRIVATE evokernel_arguments evokernel::ui)
endif()
