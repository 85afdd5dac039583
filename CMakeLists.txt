cmake_minimum_required(VERSION 3.25)

file(STRINGS include/epiemu/epiemu.h version REGEX "define EPIEMU_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(epiemu VERSION ${version} LANGUAGES C
        DESCRIPTION "Cycle-approximate emulator of the Parallella's Epiphany chip")

option(EPIEMU_TESTS "Build the tests, which need cmocka" ${PROJECT_IS_TOP_LEVEL})
option(EPIEMU_WERROR "Treat warnings as errors" OFF)
option(EPIEMU_FUZZ "Build the libFuzzer targets, which needs Clang" OFF)
set(EPIEMU_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(
    -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef
    -Wwrite-strings -Wvla -Wno-missing-field-initializers -fno-semantic-interposition
    $<$<BOOL:${EPIEMU_WERROR}>:-Werror>)
add_compile_options($<$<CONFIG:>:-O2>) # inside a project that names no build type
add_link_options(LINKER:--as-needed)
if(EPIEMU_SANITIZE)
    add_compile_options(-fsanitize=${EPIEMU_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${EPIEMU_SANITIZE})
    # Our fences order memory between processes, which ThreadSanitizer does not watch anyway.
    add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
endif()
if(EPIEMU_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# Each folder of src/ adds its sources to one of these two, or makes targets of its own.
add_library(epiemu STATIC)
target_include_directories(epiemu PUBLIC include PRIVATE src)
# Hot code copies large structs with libc's memmove: GCC's own string instructions start slowly.
# Pairing scalar stores into vectors only lengthens it.
target_compile_options(epiemu PRIVATE -fno-builtin-memmove -fno-tree-slp-vectorize)
target_link_libraries(epiemu PRIVATE PkgConfig::ELFUTILS Threads::Threads m)

add_executable(epiemu-cli)
add_executable(epiemu::cli ALIAS epiemu-cli)
set_target_properties(epiemu-cli PROPERTIES OUTPUT_NAME epiemu EXPORT_NAME cli)

# Other projects get a shared library, whose internal names cannot collide with theirs.
set(exports ${PROJECT_SOURCE_DIR}/src/exports.map)
add_library(epiemu-shared SHARED $<TARGET_OBJECTS:epiemu>)
add_library(epiemu::epiemu ALIAS epiemu-shared)
set_target_properties(epiemu-shared PROPERTIES OUTPUT_NAME epiemu EXPORT_NAME epiemu
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
target_include_directories(epiemu-shared INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(epiemu-shared PRIVATE epiemu)
target_link_options(epiemu-shared PRIVATE LINKER:--version-script=${exports})

function(add_subdirectories pattern)
    file(GLOB lists CONFIGURE_DEPENDS ${pattern}/CMakeLists.txt)
    foreach(list IN LISTS lists)
        cmake_path(GET list PARENT_PATH folder)
        add_subdirectory(${folder})
    endforeach()
endfunction()

add_subdirectories(src/*)
add_subdirectory(packaging)
add_subdirectory(cmake/package)
if(EPIEMU_TESTS)
    enable_testing()
    include(cmake/CommittedImages.cmake)
    include(cmake/Tests.cmake)
    add_subdirectories(tests/*)
    add_subdirectories(examples)
    add_subdirectories(bench/*)
endif()
