# An independent reader of jitdump records, written from the specification's offsets. Its input is
# `od -A n -v -t u1`; it prints what `logprof dump` should, with every name reduced to its length.

function digit(at, size, place) {
    return bytes[at + (big_endian ? size - 1 - place : place)]
}

function number(at, size,    place, value) {
    for (place = size - 1; place >= 0; place--)
        value = value * 256 + digit(at, size, place)
    return sprintf("%.0f", value)
}

function address(at,    place, text) {
    for (place = 7; place >= 0; place--)
        text = text sprintf("%02x", digit(at, 8, place))
    sub(/^0+/, "", text)
    return "0x" text
}

function text_length(at,    end) {
    for (end = at; bytes[end] != 0; end++)
        continue
    return end - at
}

function print_lines(at, left) {
    for (; left > 0; left--) {
        print "line address=" address(at), "line=" number(at + 8, 4), "discriminator=" number(at + 12, 4),
            "file=" text_length(at + 16)
        at += 17 + text_length(at + 16)
    }
}

{
    for (i = 1; i <= NF; i++)
        bytes[count++] = $i
}

END {
    big_endian = bytes[0] == 74
    for (at = 40; at < count; at += number(at + 4, 4)) {
        id = number(at, 4) + 0
        time = "time=" number(at + 8, 8)
        process = "pid=" number(at + 16, 4) " tid=" number(at + 20, 4) " vma=" address(at + 24)
        if (id == 0)
            print "load", time, process, "address=" address(at + 32), "size=" number(at + 40, 8),
                "index=" number(at + 48, 8), "name=" text_length(at + 56)
        else if (id == 1)
            print "move", time, process, "from=" address(at + 32), "to=" address(at + 40),
                "size=" number(at + 48, 8), "index=" number(at + 56, 8)
        else if (id == 2) {
            print "debug_info", time, "address=" address(at + 16), "lines=" number(at + 24, 8)
            print_lines(at + 32, number(at + 24, 8) + 0)
        } else if (id == 3)
            print "close", time
        else
            print "unwinding_info", time, "size=" number(at + 16, 8), "header_size=" number(at + 24, 8),
                "mapped_size=" number(at + 32, 8)
    }
}
