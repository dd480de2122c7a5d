evokernel_library(backend PUBLIC evokernel::compiler evokernel::task PRIVATE ICU::uc tomlplusplus::tomlplusplus)
add_dependencies(evokernel_backend evokernel-runner)

# A backend may have programs of its own, such as an emulator's.
file(GLOB_RECURSE builds CONFIGURE_DEPENDS CMakeLists.txt)
list(REMOVE_ITEM builds ${CMAKE_CURRENT_LIST_FILE})
foreach(build IN LISTS builds)
    cmake_path(GET build PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
get_property(programs GLOBAL PROPERTY EVOKERNEL_EMULATOR_PROGRAMS)
add_dependencies(evokernel_backend ${programs})
