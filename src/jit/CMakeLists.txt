string(COMPARE EQUAL "${CMAKE_SYSTEM_PROCESSOR}-${CMAKE_SIZEOF_VOID_P}" x86_64-8 host_is_x86_64)
option(EPIEMU_JIT "Build the x86-64 JIT, which needs Zydis" ${host_is_x86_64})

if(EPIEMU_JIT)
    find_library(ZYDIS_LIBRARY Zydis REQUIRED)
    target_sources(epiemu PRIVATE
        analyse.c bounds.c enter.c grow.c jit.c
        x86/assembler.c x86/emit_calls.c x86/emit_float.c x86/emit_integer.c x86/emit_memory.c
        x86/emit_region.c x86/emit_special.c x86/emit_values.c x86/host.c x86/light_calls.c)
    set_source_files_properties(x86/light_calls.c TARGET_DIRECTORY epiemu PROPERTIES
        COMPILE_OPTIONS "-O2;-mgeneral-regs-only;-fno-sanitize=all")
    target_link_libraries(epiemu PRIVATE ${ZYDIS_LIBRARY})
else()
    target_sources(epiemu PRIVATE absent.c)
endif()
