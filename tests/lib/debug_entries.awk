# Turns the output of `llvm-readobj --coff-debug-directory` into a line for each entry, and for what
# CodeView and PerfMap entries say. Numbers are decimal.

function number(hex,    value, i) {
    gsub(/[()]|0x/, "", hex)
    for (i = 1; i <= length(hex); i++)
        value = value * 16 + index("0123456789ABCDEF", substr(hex, i, 1)) - 1
    return sprintf("%.0f", value)
}

# Bytes count from 0.
function bytes(hex, from, count) {
    return substr(hex, 2 * from + 1, 2 * count)
}

function reversed(hex, from, count,    result) {
    while (count-- > 0)
        result = result bytes(hex, from + count, 1)
    return result
}

function text(hex, from,    result, code) {
    while ((code = number(bytes(hex, from++, 1)) + 0) > 0)
        result = result sprintf("%c", code)
    return result
}

function rest(    line) {
    line = $0
    sub(/^[^:]*: /, "", line)
    return line
}

$1 == "File:" { file = rest() }
$1 == "TimeDateStamp:" { stamp = number($NF); data = "" }
$1 == "MajorVersion:" { major = number($NF) }
$1 == "MinorVersion:" { minor = number($NF) }
$1 == "Type:" { type = number($NF) + 0 }
$1 == "SizeOfData:" { print file, "entry", type, stamp, major, minor, number($NF) }

# Older versions print the bytes as they are stored.
$1 == "PDBGUID:" {
    guid = rest()
    if (gsub(/[() ]/, "", guid))
        guid = reversed(guid, 0, 4) "-" reversed(guid, 4, 2) "-" reversed(guid, 6, 2) "-" bytes(guid, 8, 2) "-" bytes(guid, 10, 6)
    gsub(/[{}]/, "", guid)
}
$1 == "PDBAge:" { age = $2 }
$1 == "PDBFileName:" { print file, "codeview", guid, age, stamp, rest() }

type == 21 && $1 ~ /^[0-9A-F]+:$/ {
    for (i = 2; $i ~ /^[0-9A-F]+$/; i++)
        data = data $i
}
type == 21 && $1 == ")" { print file, "perf_map", bytes(data, 4, 16), number(reversed(data, 20, 4)), text(data, 24) }
