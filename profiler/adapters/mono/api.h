/* Mono's public functions, reached through one table. The library has no reference to Mono that
 * the dynamic linker would have to resolve, so it loads into any process. */
#ifndef PROFILER_ADAPTERS_MONO_API_H
#define PROFILER_ADAPTERS_MONO_API_H

#include "profiler/base/attributes.h"

#include <mono/jit/jit.h>
#include <mono/metadata/appdomain.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/attrdefs.h>
#include <mono/metadata/class.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/environment.h>
#include <mono/metadata/exception.h>
#include <mono/metadata/loader.h>
#include <mono/metadata/mono-debug.h>
#include <mono/metadata/mono-gc.h>
#include <mono/metadata/object.h>
#include <mono/metadata/profiler.h>
#include <mono/metadata/reflection.h>
#include <mono/metadata/threads.h>
#include <mono/utils/mono-counters.h>
#include <stdbool.h>

/* Mono 5.14 exports these in place of mono_threads_attach_tools_thread(), but has no header. */
void *mono_thread_info_attach(void);
void mono_thread_info_set_flags(int flags);

/* The calling thread's number in the monitors that it holds. No header has it either. */
int mono_thread_info_get_small_id(void);

/* Every Mono exports these, also without a header. STACK is the address of a local variable. */
void *mono_threads_enter_gc_safe_region(void **stack);
void mono_threads_exit_gc_safe_region(void *cookie, void **stack);
void *mono_threads_enter_gc_unsafe_region(void **stack);
void mono_threads_exit_gc_unsafe_region(void *cookie, void **stack);

/* clang-format off */

/* Without these the module cannot work. */
#define MONO_REQUIRED_FUNCTIONS(X) \
    X(class_get_image) X(class_get_rank) X(class_get_type) X(class_instance_size) \
    X(domain_get) X(domain_get_id) X(free) X(gc_get_heap_size) X(get_root_domain) \
    X(image_get_filename) X(image_get_guid) X(image_get_name) \
    X(jit_info_get_code_size) X(jit_info_get_code_start) X(jit_info_get_method) \
    X(jit_info_table_find) X(method_full_name) X(method_get_class) X(method_get_name) \
    X(method_get_token) X(object_get_size) X(profiler_create) X(type_get_name) X(type_get_type) \
    X(stack_walk_no_il) X(vtable_class)

/* Each of these may be null; so may the setter of any callback. */
#define MONO_OPTIONAL_FUNCTIONS(X) \
    X(assembly_get_image) X(assembly_get_main) X(class_get_name) X(class_get_namespace) \
    X(class_get_nesting_type) X(get_runtime_build_info) X(jit_aot_compiling) \
    X(debug_enabled) X(debug_find_method) X(debug_free_method_jit_info) \
    X(debug_free_source_location) X(debug_init) X(debug_lookup_method) \
    X(debug_lookup_source_location) X(debug_method_lookup_location) \
    X(debug_print_stack_frame) \
    X(environment_exitcode_get) X(get_exception_stack_overflow) X(runtime_set_pending_exception) \
    X(image_is_dynamic) X(image_rva_map) X(jit_parse_options) X(runtime_is_shutting_down) \
    X(method_signature) X(object_hash) X(signature_get_return_type) X(type_full_name) \
    X(thread_info_attach) X(thread_info_set_flags) X(threads_attach_tools_thread) \
    X(thread_info_get_small_id) \
    X(jit_set_aot_mode) X(profiler_enable_allocations) X(profiler_enable_clauses) \
    X(profiler_set_call_instrumentation_filter_callback)

/* Optional too. Each of these groups serves one feature, which needs all of it. */
#define MONO_HEAP_FUNCTIONS(X) \
    X(array_addr_with_size) X(array_element_size) X(array_length) X(class_from_mono_type) \
    X(class_get_element_class) X(class_get_fields) X(class_get_parent) X(class_value_size) \
    X(custom_attrs_free) X(custom_attrs_from_field) X(field_get_flags) X(field_get_name) \
    X(field_get_offset) X(field_get_type) X(field_static_get_value) X(field_static_set_value) \
    X(gc_collect) X(gc_get_generation) \
    X(gc_get_used_size) X(gc_max_generation) X(gc_walk_heap) \
    X(string_empty) X(type_is_reference) X(type_is_struct) X(vtable_domain)
#define MONO_COUNTER_FUNCTIONS(X) \
    X(counter_get_name) X(counter_get_section) X(counter_get_type) X(counter_get_unit) \
    X(counters_foreach) X(counters_sample)
#define MONO_MESSAGE_FUNCTIONS(X) \
    X(class_get_field_from_name) X(class_is_subclass_of) X(get_exception_class) X(string_chars) \
    X(string_length)
#define MONO_HOOK_FUNCTIONS(X) \
    X(assembly_load_from) X(get_method) X(image_get_entry_point) \
    X(image_open_from_data_with_name) X(runtime_invoke)
#define MONO_THREAD_STATE_FUNCTIONS(X) \
    X(threads_enter_gc_safe_region) X(threads_enter_gc_unsafe_region) \
    X(threads_exit_gc_safe_region) X(threads_exit_gc_unsafe_region)

#define MONO_STOCK_FUNCTIONS(X) \
    X(add_internal_call) X(assembly_get_name) X(context_get_domain_id) X(context_get_id) \
    X(stringify_assembly_name)

#define MONO_CALLBACKS(X) \
    X(assembly_loaded) X(class_loaded) X(context_loaded) X(exception_clause) \
    X(domain_unloaded) X(gc_finalized_object) X(gc_finalizing_object) X(gc_handle_created) \
    X(gc_handle_deleted) X(gc_moves) X(gc_root_register) X(gc_root_unregister) X(gc_roots) \
    X(vtable_loaded) \
    X(domain_loaded) X(domain_name) X(domain_unloading) X(exception_throw) X(gc_allocation) \
    X(gc_event) X(image_loaded) X(image_unloading) X(jit_begin) X(jit_code_buffer) X(jit_done) \
    X(jit_chunk_created) X(jit_chunk_destroyed) \
    X(jit_failed) X(method_begin_invoke) X(method_end_invoke) X(method_enter) \
    X(method_exception_leave) X(method_free) X(method_leave) X(method_tail_call) \
    X(monitor_acquired) X(monitor_contention) X(monitor_failed) X(runtime_shutdown_end) \
    X(runtime_initialized) X(runtime_shutdown_begin) X(thread_name) X(thread_started)

/* clang-format on */

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a member's name. */
#define MONO_FUNCTION_MEMBER(name) __typeof__(mono_##name) *name;
#define MONO_SETTER_MEMBER(name) __typeof__(mono_profiler_set_##name##_callback) *set_##name;
/* NOLINTEND(bugprone-macro-parentheses) */

struct mono_api {
    MONO_REQUIRED_FUNCTIONS(MONO_FUNCTION_MEMBER)
    MONO_OPTIONAL_FUNCTIONS(MONO_FUNCTION_MEMBER)
    MONO_HEAP_FUNCTIONS(MONO_FUNCTION_MEMBER)
    MONO_COUNTER_FUNCTIONS(MONO_FUNCTION_MEMBER)
    MONO_MESSAGE_FUNCTIONS(MONO_FUNCTION_MEMBER)
    MONO_HOOK_FUNCTIONS(MONO_FUNCTION_MEMBER)
    MONO_THREAD_STATE_FUNCTIONS(MONO_FUNCTION_MEMBER)
    MONO_STOCK_FUNCTIONS(MONO_FUNCTION_MEMBER)
    MONO_CALLBACKS(MONO_SETTER_MEMBER)
};

extern INTERNAL struct mono_api mono;

/* Fills the table from the runtime that has code at CALLER. Returns null, or the name of a required
 * function that is missing. */
const char *mono_api_load(const void *caller);

#define MONO_AND_HAS(name) &&mono.name
#define MONO_HAS_ALL(group) (true group(MONO_AND_HAS))

/* Evaluates to whether the runtime has that callback. */
#define MONO_LISTEN(handle, event, callback) \
    (mono.set_##event && (mono.set_##event(handle, callback), true))

#endif
