/* CoreCLR's profiling interfaces, as far as the adapter uses them. Each is a COM object, which
 * starts with a pointer to its vtable. The numbers in the lists below are slots in those tables. */
#ifndef PROFILER_ADAPTERS_CORECLR_API_H
#define PROFILER_ADAPTERS_CORECLR_API_H

#include "profiler/base/attributes.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <uchar.h>

typedef int32_t clr_result; /* an HRESULT, which is negative for failure */
typedef int32_t clr_bool;
typedef uint32_t clr_token;
typedef const void *clr_id; /* of a function, class, module, thread or object */
typedef void clr_function(void);

enum {
    CLR_OK = 0,
    CLR_FALSE = 1
};

/* What GetModuleInfo2 says of a module. */
enum {
    MODULE_IS_PRECOMPILED = 0x2,
    MODULE_IS_COLLECTIBLE = 0x8,
    MODULE_IS_FLAT = 0x20,
};

struct clr_object {
    clr_function *const *functions;
};

struct clr_guid {
    uint32_t data1;
    uint16_t data2;
    uint16_t data3;
    uint8_t data4[8];
};

struct clr_heap_range {
    uint32_t heap; /* numbered as enum heap */
    uintptr_t start;
    size_t used;
    size_t reserved;
};

struct clr_code_range {
    uintptr_t start;
    size_t size;
};

struct clr_field_place {
    clr_token field;
    uint32_t offset;
};

struct clr_il_range {
    uint32_t il_offset; /* negative for a prologue, an epilogue or none */
    uint32_t start;
    uint32_t end;
};

struct clr_method {
    clr_id module;
    clr_token token;
};

struct clr_provider {
    const char16_t *name;
    uint64_t keywords;
    uint32_t level;
    const char16_t *filter;
};

/* FUNCTION is null for native frames. Any result but CLR_OK ends the walk. */
typedef clr_result clr_frame_visitor(clr_id function, uintptr_t pc, clr_id frame,
                                     uint32_t context_size, uint8_t *context, void *data);
typedef clr_bool clr_reference_visitor(clr_id object, const clr_id *slot, void *data);
typedef clr_id clr_function_mapper(clr_id function, void *data, clr_bool *hooked);

/* The event mask: COR_PRF_MONITOR in the low word, and COR_PRF_HIGH_MONITOR in the high one. */
#define CLR_CLASS_LOADS UINT64_C(0x2)
#define CLR_MODULE_LOADS UINT64_C(0x4)
#define CLR_COMPILATIONS UINT64_C(0x20)
#define CLR_EXCEPTIONS UINT64_C(0x40)
#define CLR_ALLOCATIONS UINT64_C(0x100)
#define CLR_THREADS UINT64_C(0x200)
#define CLR_CALLS UINT64_C(0x1000)
#define CLR_SUSPENSIONS UINT64_C(0x10000)
#define CLR_PRECOMPILED_CODE_SEARCHES UINT64_C(0x20000)
#define CLR_ALLOW_ALLOCATION_CALLBACKS UINT64_C(0x800000)
#define CLR_STACK_WALKS UINT64_C(0x10000000)
#define CLR_NO_PRECOMPILED_CODE UINT64_C(0x80000000)
#define CLR_DYNAMIC_METHOD_UNLOADS (UINT64_C(0x4) << 32)
#define CLR_COLLECTIONS (UINT64_C(0x10) << 32)
#define CLR_LARGE_ALLOCATIONS (UINT64_C(0x40) << 32)
#define CLR_EVENT_PIPE (UINT64_C(0x80) << 32)
#define CLR_PINNED_ALLOCATIONS (UINT64_C(0x100) << 32)

/* clang-format off */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a type */
#define CLR_LIST(type) uint32_t, uint32_t *, type * /* capacity, count, items */
#define CLR_NAME char16_t *, uint32_t, uint32_t *   /* buffer, capacity, length with the NUL */

/* ICorProfilerInfo12. Those from slot 108 on are of ICorProfilerInfo13, which .NET 7 added to the
 * same object. */
#define CLR_INFO_FUNCTIONS(X) \
    X(3, GetClassFromObject, clr_id, clr_id *) \
    X(7, GetFunctionFromIP, uintptr_t, clr_id *) \
    X(11, IsArrayClass, clr_id, uint32_t *, clr_id *, uint32_t *) \
    X(21, GetModuleMetaData, clr_id, uint32_t, const struct clr_guid *, struct clr_object **) \
    X(22, GetILFunctionBody, clr_id, clr_token, const uint8_t **, uint32_t *) \
    X(24, SetILFunctionBody, clr_id, clr_token, const uint8_t *) \
    X(26, GetAssemblyInfo, clr_id, CLR_LIST(char16_t), clr_id *, clr_id *) \
    X(36, DoStackSnapshot, clr_id, clr_frame_visitor *, uint32_t, void *, void *, uint32_t) \
    X(38, GetFunctionInfo2, clr_id, clr_id, clr_id *, clr_id *, clr_token *, CLR_LIST(clr_id)) \
    X(40, GetClassLayout, clr_id, struct clr_field_place *, uint32_t, uint32_t *, uint32_t *) \
    X(41, GetClassIDInfo2, clr_id, clr_id *, clr_token *, clr_id *, CLR_LIST(clr_id)) \
    X(47, GetBoxClassLayout, clr_id, uint32_t *) \
    X(50, GetAppDomainStaticAddress, clr_id, clr_token, clr_id, void **) \
    X(53, GetStaticFieldInfo, clr_id, clr_token, uint32_t *) \
    X(54, GetGenerationBounds, CLR_LIST(struct clr_heap_range)) \
    X(55, GetObjectGeneration, clr_id, struct clr_heap_range *) \
    X(59, SetFunctionIDMapper2, clr_function_mapper *, void *) \
    X(60, GetStringLayout2, uint32_t *, uint32_t *) \
    X(61, SetEnterLeaveFunctionHooks3, clr_function *, clr_function *, clr_function *) \
    X(67, GetRuntimeInformation, uint16_t *, uint32_t *, uint16_t *, uint16_t *, uint16_t *, \
                                 uint16_t *, CLR_LIST(char16_t)) \
    X(68, GetThreadStaticAddress2, clr_id, clr_token, clr_id, clr_id, void **) \
    X(70, GetModuleInfo2, clr_id, const uint8_t **, CLR_LIST(char16_t), clr_id *, uint32_t *) \
    X(71, EnumThreads, struct clr_object **) \
    X(80, GetObjectSize2, clr_id, size_t *) \
    X(82, SetEventMask2, uint32_t, uint32_t) \
    X(83, EnumNgenModuleMethodsInliningThisMethod, clr_id, clr_id, clr_token, clr_bool *, \
                                                   struct clr_object **) \
    X(89, GetDynamicFunctionInfo, clr_id, clr_id *, const uint8_t **, uint32_t *, \
                                  CLR_LIST(char16_t)) \
    X(90, GetNativeCodeStartAddresses, clr_id, clr_id, CLR_LIST(uintptr_t)) \
    X(91, GetILToNativeMapping3, uintptr_t, CLR_LIST(struct clr_il_range)) \
    X(92, GetCodeInfo4, uintptr_t, CLR_LIST(struct clr_code_range)) \
    X(93, EnumerateObjectReferences, clr_id, clr_reference_visitor *, void *) \
    X(101, EventPipeStartSession, uint32_t, const struct clr_provider *, clr_bool, uint64_t *) \
    X(103, EventPipeStopSession, uint64_t) \
    X(104, EventPipeCreateProvider, const char16_t *, clr_id *) \
    X(105, EventPipeGetProviderInfo, clr_id, CLR_LIST(char16_t)) \
    X(106, EventPipeDefineEvent, clr_id, const char16_t *, uint32_t, uint64_t, uint32_t, uint32_t, \
                                 uint8_t, clr_bool, uint32_t, const void *, clr_id *) \
    X(107, EventPipeWriteEvent, clr_id, uint32_t, const void *, const void *, const void *) \
    X(108, CreateHandle, clr_id, uint32_t, clr_id *) \
    X(109, DestroyHandle, clr_id) \
    X(110, GetObjectIDFromHandle, clr_id, clr_id *)

/* QueryInterface is in IUnknown, Next in ICorProfilerMethodEnum, GetTokenFromSig in IMetaDataEmit,
 * and the rest in IMetaDataImport2. */
#define CLR_OTHER_FUNCTIONS(X) \
    X(0, QueryInterface, const struct clr_guid *, struct clr_object **) \
    X(7, Next, uint32_t, struct clr_method *, uint32_t *) \
    X(23, GetTokenFromSig, const uint8_t *, uint32_t, clr_token *) \
    X(3, CloseEnum, void *) \
    X(9, FindTypeDefByName, const char16_t *, clr_token, clr_token *) \
    X(12, GetTypeDefProps, clr_token, CLR_NAME, uint32_t *, clr_token *) \
    X(14, GetTypeRefProps, clr_token, clr_token *, CLR_NAME) \
    X(19, EnumMethodsWithName, void **, clr_token, const char16_t *, clr_token *, uint32_t, \
                               uint32_t *) \
    X(20, EnumFields, void **, clr_token, clr_token *, uint32_t, uint32_t *) \
    X(30, GetMethodProps, clr_token, clr_token *, CLR_NAME, uint32_t *, const uint8_t **, \
                          uint32_t *, uint32_t *, uint32_t *) \
    X(31, GetMemberRefProps, clr_token, clr_token *, CLR_NAME, const uint8_t **, uint32_t *) \
    X(41, GetSigFromToken, clr_token, const uint8_t **, uint32_t *) \
    X(44, GetTypeSpecFromToken, clr_token, const uint8_t **, uint32_t *) \
    X(57, GetFieldProps, clr_token, clr_token *, CLR_NAME, uint32_t *, const uint8_t **, \
                         uint32_t *, uint32_t *, const void **, uint32_t *) \
    X(62, GetNestedClassProps, clr_token, clr_token *) \
    X(65, EnumGenericParams, void **, clr_token, clr_token *, uint32_t, uint32_t *) \
    X(66, GetGenericParamProps, clr_token, uint32_t *, uint32_t *, clr_token *, uint32_t *, CLR_NAME) \
    X(67, GetMethodSpecProps, clr_token, clr_token *, const uint8_t **, uint32_t *)

/* ICorProfilerCallback10. */
#define CLR_CALLBACKS(X) \
    X(3, Initialize, struct clr_object *) \
    X(15, ModuleUnloadStarted, clr_id) \
    X(17, ModuleAttachedToAssembly, clr_id, clr_id) \
    X(19, ClassLoadFinished, clr_id, clr_result) \
    X(23, JITCompilationStarted, clr_id, clr_bool) \
    X(24, JITCompilationFinished, clr_id, clr_result, clr_bool) \
    X(25, JITCachedFunctionSearchStarted, clr_id, clr_bool *) \
    X(28, JITInlining, clr_id, clr_id, clr_bool *) \
    X(30, ThreadDestroyed, clr_id) \
    X(31, ThreadAssignedToOSThread, clr_id, uint32_t) \
    X(42, RuntimeSuspendStarted, uint32_t) \
    X(50, ObjectAllocated, clr_id, clr_id) \
    X(54, ExceptionThrown, clr_id) \
    X(57, ExceptionSearchFilterEnter, clr_id) \
    X(59, ExceptionSearchCatcherFound, clr_id) \
    X(62, ExceptionUnwindFunctionEnter, clr_id) \
    X(64, ExceptionUnwindFinallyEnter, clr_id) \
    X(66, ExceptionCatcherEnter, clr_id, clr_id) \
    X(72, ThreadNameChanged, clr_id, uint32_t, const char16_t *) \
    X(73, GarbageCollectionStarted, int32_t, const clr_bool *, uint32_t) \
    X(92, DynamicMethodJITCompilationStarted, clr_id, clr_bool, const uint8_t *, uint32_t) \
    X(93, DynamicMethodJITCompilationFinished, clr_id, clr_result, clr_bool) \
    X(94, DynamicMethodUnloaded, clr_id) \
    X(95, EventPipeEventDelivered, clr_id, uint32_t, uint32_t, uint32_t, const uint8_t *, \
                                   uint32_t, const uint8_t *)

/* The functions and callbacks that take no arguments. */
#define CLR_PLAIN_FUNCTIONS(X) \
    X(1, AddRef) X(2, Release) X(28, ForceGC) \
    X(4, Shutdown) X(43, RuntimeSuspendFinished) X(45, RuntimeResumeStarted) \
    X(58, ExceptionSearchFilterLeave) X(63, ExceptionUnwindFunctionLeave) \
    X(75, GarbageCollectionFinished)

#define CLR_DECLARE(slot, name, ...) \
    enum { CLR_SLOT_##name = (slot) }; \
    typedef clr_result clr_##name(struct clr_object *, __VA_ARGS__);
#define CLR_DECLARE_PLAIN(slot, name) \
    enum { CLR_SLOT_##name = (slot) }; \
    typedef clr_result clr_##name(struct clr_object *);
CLR_INFO_FUNCTIONS(CLR_DECLARE)
CLR_OTHER_FUNCTIONS(CLR_DECLARE)
CLR_CALLBACKS(CLR_DECLARE)
CLR_PLAIN_FUNCTIONS(CLR_DECLARE_PLAIN)
/* clang-format on */

enum {
    CLR_CALLBACK_COUNT = 97
};

extern INTERNAL struct coreclr {
    struct clr_object *info;
    uint16_t major_version;
    _Atomic(clr_id) domain; /* the only one, known once a module has loaded */
    clr_function *callbacks[CLR_CALLBACK_COUNT];
} coreclr;

#define CLR_FUNCTION(object, name) ((clr_##name *)(object)->functions[CLR_SLOT_##name])

/* CLR_ON calls a function of OBJECT, and CLR one of ICorProfilerInfo. They are true on success. */
#define CLR_ON(object, name, ...) (CLR_FUNCTION(object, name)(object, __VA_ARGS__) >= 0)
#define CLR(name, ...) CLR_ON(coreclr.info, name, __VA_ARGS__)

/* Installs a callback, before the event mask asks for it. The compound literal checks its type. */
#define CLR_LISTEN(name, callback) \
    (coreclr.callbacks[CLR_SLOT_##name] = (clr_function *)(clr_##name *){callback})

/* The first parameter of every callback. */
#define CLR_SELF struct clr_object *self UNUSED

/* Compares two structures that each begin with an id, for qsort(), bsearch() and tsearch(). */
static inline int clr_compare_ids(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t) * (const clr_id *)a;
    uintptr_t second = (uintptr_t) * (const clr_id *)b;
    return (first > second) - (first < second);
}

/* Turns an address from an event of this process into the id that the callbacks use. */
static inline clr_id clr_id_from(uint64_t address)
{
    return (clr_id)(uintptr_t)address;
}

#endif
