# Compares sampled stacks with those that the runtime's own walker saw. The first file has the walker's, as WebShop.cs writes
# them, and the second has our folded stacks. It prints each of ours through Witness.Spin that matches none of the walker's,
# and then the time in all that it compared. With -v inlined=1, ours may have more frames.

# Whether our frames, from INNERMOST outwards, are the walker's stack number SEEN.
function matches(seen, innermost,    at, i) {
    at = 1
    for (i = innermost; i > 0; i--) {
        if (frames[i] !~ /:.* \(/ || frames[i] ~ /^\(wrapper il-stub\)/)
            continue # The walker shows neither native frames nor the runtime's stubs.
        if (index(frames[i], ":" names[seen, at] " (") || index(frames[i], ":" names[seen, at] "<"))
            at++
        else if (!inlined)
            return 0
    }
    return at > depth[seen]
}

NR == FNR {
    depth[++seen_count] = split($0, parts, "\t")
    for (i in parts)
        names[seen_count, i] = parts[i]
    next
}

/;Witness:Spin / {
    for (innermost = split($0, frames, ";"); frames[innermost] !~ /^Witness:Spin /; innermost--)
        continue
    for (seen = 1; seen <= seen_count && !matches(seen, innermost); seen++)
        continue
    if (seen > seen_count)
        print
    compared += $NF
}

END { printf "%.0f\n", compared }
