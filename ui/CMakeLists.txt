find_package(Qt6 REQUIRED COMPONENTS Widgets Charts)

# QScintilla ships no CMake package.
find_path(QSCINTILLA_INCLUDE_DIR Qsci/qsciscintilla.h PATH_SUFFIXES qt6 REQUIRED)
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)

set(CMAKE_AUTOMOC ON)
evokernel_library(ui PUBLIC evokernel::service Qt6::Widgets Qt6::Charts ${QSCINTILLA_LIBRARY})
target_include_directories(evokernel_ui SYSTEM PUBLIC ${QSCINTILLA_INCLUDE_DIR})
