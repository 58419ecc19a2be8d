# Copies a file, writing anew what lies between the comments "generated FORM from: COMMAND" and "end of generated".
# COMMAND prints a help text. FORM is one of:
#   commands   a man section for each command that it lists, from that command's own help
#   rows       a man list of its indented rows
#   words      a shell array of the recorder's options, with = after those that need a value

function fail(message) {
    print FILENAME ": " message > "/dev/stderr"
    exit 1
}

# GLib spells its ellipsis by the locale.
function read_help(command, lines,    count, line) {
    command = "LC_ALL=C " command
    while ((command | getline line) > 0) {
        sub(/\[OPTION\?\]/, "[OPTION...]", line)
        lines[++count] = line
    }
    if (close(command) != 0 || !count)
        fail("`" command "` failed")
    return count
}

# Sets `term` and `meaning`, which two spaces or more keep apart.
function is_row(line) {
    if (line !~ /^  [^ ].*  / || line ~ /^  -h, --help/)
        return 0
    line = substr(line, 3)
    match(line, /  +/)
    term = substr(line, 1, RSTART - 1)
    meaning = substr(line, RSTART + RLENGTH)
    return 1
}

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    return (text ~ /^\./ ? "\\&" : "") text
}

# Words in capitals stand for values.
function syntax(text) {
    text = roff(text)
    gsub(/[A-Z]+/, "\\fI&\\fB", text)
    return "\\fB" text "\\fR"
}

function print_row() {
    print ".TP\n" syntax(term) "\n" roff(meaning)
}

function print_command(command,    lines, count, i) {
    count = read_help(command " --help", lines)
    print ".SS " command "\n" syntax(substr(lines[2], 3)) "\n.PP"
    for (i = 3; i <= count; i++) {
        if (is_row(lines[i]))
            print_row()
        else if (lines[i] ~ /^[^ ].*[^:]$/)
            print roff(lines[i])
    }
}

function print_words(    name) {
    name = term
    sub(/^\[no\]/, "", name)
    sub(/\[=.*/, "", name)
    sub(/=.*/, "=", name)
    print "    " name (term ~ /^\[no\]/ ? " no" name : "")
}

function generate(form, command,    lines, count, i, words) {
    count = read_help(command, lines)
    split(command, words, " ")
    if (form == "words")
        print "_logprof_recorder_options=("
    for (i = 1; i <= count; i++) {
        if (!is_row(lines[i]))
            continue
        if (form == "commands")
            print_command(words[1] " " term)
        else if (form == "words")
            print_words()
        else
            print_row()
    }
    if (form == "words")
        print ")"
}

/^[^ ]+ end of generated$/ { is_old = 0 }
!is_old { print }
/^[^ ]+ generated (commands|rows|words) from: / {
    generate($3, substr($0, index($0, ": ") + 2))
    is_old = 1
}
