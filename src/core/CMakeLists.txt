target_sources(epiemu PRIVATE
    ahead.c code_cache.c core.c fpu.c history.c hooks.c interpret.c interrupts.c loop_rules.c
    polling.c profile.c reach.c registers.c rehearsal.c slow_step.c sram.c step.c timers.c)
