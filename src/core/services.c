/* The table of services that backends receive. */
#include "ahead.h"
#include "batch/batch.h"
#include "cache.h"
#include "cache_access.h"
#include "error.h"
#include "host/float_modes.h"
#include "host/host.h"
#include "kernel.h"
#include "process/process.h"
#include "process/variables.h"
#include "profile/profile.h"
#include "registry.h"

const ambi_services ambi_core_services = {.abi = AMBI_BACKEND_ABI,
                                          .size = sizeof(ambi_services),
                                          .fail = ambi_fail_native,
                                          .log = ambi_verbose,
                                          .call_name = ambi_call_name,
                                          .call_site = ambi_call_site,
                                          .variable = ambi_setting_named,
                                          .core_share = ambi_core_share,
                                          .seconds = ambi_seconds,
                                          .kernel_source = ambi_kernel_source,
                                          .charge_compile = ambi_profile_compile,
                                          .cache_load = ambi_cache_load,
                                          .cache_store = ambi_cache_store,
                                          .run_on_host = ambi_host_run,
                                          .host_loops = ambi_host_list_loops,
                                          .ambi_allocation_size = sizeof(ambi_allocation),
                                          .ambi_error_size = sizeof(ambi_error),
                                          .ambi_facts_size = sizeof(ambi_facts),
                                          .ambi_job_size = sizeof(ambi_job),
                                          .ambi_kernel_size = sizeof(ambi_kernel),
                                          .ambi_launch_size = sizeof(ambi_launch),
                                          .ambi_properties_size = sizeof(ambi_properties),
                                          .ambi_services_size = sizeof(ambi_services),
                                          .float_modes_enter = ambi_float_modes_enter,
                                          .float_modes_leave = ambi_float_modes_leave,
                                          .note_variant = ambi_kernel_note_variant,
                                          .variant_source = ambi_kernel_variant_source,
                                          .warn = ambi_warn,
                                          .variable_number = ambi_setting_number_named,
                                          .process_cores = ambi_process_cores,
                                          .host_memory = ambi_host_memory,
                                          .each_kernel = ambi_kernels_visit,
                                          .cache_has = ambi_cache_has,
                                          .survey_teams = ambi_kernel_survey_teams,
                                          .find_inner_race = ambi_kernel_find_inner_race,
                                          .note_resources = ambi_profile_resources,
                                          .note_reason = ambi_profile_reason,
                                          .begin_ahead = ambi_ahead_begin,
                                          .visit_ahead = ambi_ahead_visit,
                                          .cache_claim = ambi_cache_claim,
                                          .cache_release = ambi_cache_unclaim,
                                          .end_batches = ambi_batches_end};
