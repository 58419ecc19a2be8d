/* Keeps the runtime's heap walk away from collectible classes on which it would crash.
 *
 * A walk begins by reading the static fields of every class, and no call turns that step off. It
 * follows a bad pointer in two cases:
 *
 * - The class is dead. A collectible assembly dies in a collection, and its static fields with it,
 *   but it stays in the runtime's list until the finalizer thread unloads it. Waiting for that
 *   would not help, as the assembly may die in the walk's own collection.
 * - Before .NET 9, another thread is halfway through making room for the class's static fields.
 *
 * The walk passes over classes that are not yet fully loaded, so we hide a class by setting the
 * flag that says so. A thread that meets such a class repeats the last checks of loading, as
 * threads do that load one class together. This is the only place where the module writes to the
 * runtime's private data. */
#ifndef PROFILER_ADAPTERS_CORECLR_COLLECTIBLE_CLASSES_H
#define PROFILER_ADAPTERS_CORECLR_COLLECTIBLE_CLASSES_H

#include "profiler/adapters/coreclr/api.h"

/* Call this from ClassLoadFinished, for each class of a collectible MODULE. If the class could not
 * be hidden later, no more heap shots are taken, and the log says so. */
void collectible_classes_add(clr_id class, clr_id module);

/* Call this after schedule_open(). It closes the schedule again if such a class was ever loaded. */
void collectible_classes_forbid_unsafe_shots(void);

/* Call this before MODULE is unloaded. */
void collectible_classes_forget_module(clr_id module);

/* Call this with the program stopped, between a collection's work and its walk. Dead classes are
 * hidden for good. Live ones are hidden only if WALK_IS_EXPECTED, and only where that is needed. */
void collectible_classes_hide(bool walk_is_expected);

/* Call this at the end of each collection, even if recording has stopped meanwhile. It undoes the
 * hiding of live classes. */
void collectible_classes_reveal(void);

#endif
