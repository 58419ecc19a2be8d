# Compares two files of folded stacks: ours, then those of Mono's walker. Prints each stack whose
# counts differ, and last two numbers: the allocations compared, and those in a blind spot.
#
# Parameter lists, labels and type arguments are dropped, as Mono's walker names the instantiation of shared
# generic code; so are the allocator wrappers that logprof leaves off.
#
# Mono's walker has a blind spot. While the runtime dispatches an exception or attaches a native
# thread, the walker starts at the previous transition to native code, and misses the frames since.
# The runtime allocates four classes there; for those, ours must extend Mono's stack.

BEGIN {
    in_blind_spot = ";System[.](IntPtr[[][]]|RuntimeType|Threading[.](Internal)?Thread)$"
}

function extends(longer, shorter,    class) {
    class = substr(shorter, match(shorter, /;[^;]*$/))
    return index(longer, substr(shorter, 1, RSTART)) == 1 &&
        substr(longer, length(longer) - length(class) + 1) == class
}

# Cancels one of our surplus stacks against the longest of Mono's that it extends.
function explain(ours,    theirs, best) {
    best = ""
    for (theirs in blind)
        if (balance[theirs] < 0 && length(theirs) > length(best) && extends(ours, theirs))
            best = theirs
    if (best == "")
        return 0
    balance[best]++
    balance[ours]--
    return 1
}

function plain(frame,    name) {
    if (frame in plain_names)
        return plain_names[frame]
    name = frame
    sub(/ \([^()]*\)( \[.*\])?$/, "", name)
    while (gsub(/<[^<>]*>/, "", name))
        continue
    if (name ~ /^\(wrapper alloc\)|:__icall_wrapper_|^\(wrapper.* string:FastAllocateString/)
        name = ""
    return plain_names[frame] = name
}

{
    weight = $NF
    sub(/ [0-9]+$/, "")
    depth = split($0, frames, ";")
    stack = ""
    for (i = 1; i <= depth; i++)
        if (plain(frames[i]) != "")
            stack = stack ";" plain(frames[i])
    balance[stack] += NR == FNR ? weight : -weight
    compared += NR == FNR ? weight : 0
}

END {
    for (stack in balance)
        if (balance[stack] < 0 && stack ~ in_blind_spot)
            blind[stack]
    for (stack in balance)
        while (balance[stack] > 0 && explain(stack))
            explained++
    for (stack in balance)
        if (balance[stack] != 0)
            printf "%+d %s\n", balance[stack], stack
    printf "%d %d\n", compared, explained
}
