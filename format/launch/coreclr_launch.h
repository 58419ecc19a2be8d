/* What `logprof record` sets in the environment, so that CoreCLR loads the module. */
#ifndef FORMAT_LAUNCH_CORECLR_LAUNCH_H
#define FORMAT_LAUNCH_CORECLR_LAUNCH_H

#define CORECLR_OPTIONS_VARIABLE "LOGPROF_OPTIONS"

/* The runtime insists on one; the module answers to any. */
#define CORECLR_PROFILER_GUID "{6C6F6770-726F-4F66-8E4E-45544C4F4750}"

/* The runtime tells what it has inlined only if this is 1 as the process starts. */
#define CORECLR_INLINING_VARIABLE "DOTNET_RichDebugInfo"

#endif
