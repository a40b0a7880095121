# Reads files of --help, each named after its command, for the script that follows this one.
#
# Command c has name[c], summary[c], synopsis[c, 1..synopses[c]] and entries[c] entries. An entry has
# a kind (heading, paragraph or item) and a text. An item also has a term. One that is an option has
# flags, and may have a value, which is `required` or not and may have choices.

function add(entry_kind, entry_text) {
    e = c SUBSEP (++entries[c])
    kind[e] = entry_kind
    text[e] = entry_text
    section[e] = heading
}

function append(line) {
    text[e] = text[e] (text[e] == "" ? "" : " ") line
}

# A long term is parted from its text by one blank only.
function add_item(line) {
    add("item", "")
    term[e] = line
    if (match(line, /  +/) || match(line, / [A-Z][a-z]/)) {
        term[e] = substr(line, 1, RSTART - 1)
        text[e] = substr(line, RSTART)
        sub(/^ +/, "", text[e])
    }
}

function terms_under(command, title,    i, found) {
    for (i = 1; i <= entries[command]; i++)
        if (kind[command, i] == "item" && section[command, i] == title)
            found = found (found == "" ? "" : " ") term[command, i]
    return found
}

# From "{a,b}", from "NAME: a b", or from a text that starts "a, b or c".
function choices_of(command, option,    list) {
    if (flags[option] ~ /--(default-)?components?$/)
        return components
    if (flags[option] == "--format" && (list = terms_under(command, "Formats")) != "")
        return list
    if (match(term[option], /[{][^}]*[}]|: .*/)) {
        list = substr(term[option], RSTART + 1, RLENGTH - 1)
    } else {
        list = text[option]
        gsub(/ \(the default\)|^any of |^Keep a row for each |^Use only /, "", list)
        sub(/; a flame graph:/, ",", list)
        sub(/[;.].*/, "", list)
        sub(/ or /, ", ", list)
        if (list !~ /^[a-z0-9]+(, [a-z0-9]+)+$/)
            return ""
    }
    gsub(/[}, ]+/, " ", list)
    gsub(/^ | $/, "", list)
    return list
}

function read_option(command, option,    words, count, i) {
    count = split(term[option], words, /,? /)
    for (i = 1; i <= count; i++) {
        sub(/\[=.*/, "", words[i])
        if (words[i] ~ /^--?[A-Za-z]([A-Za-z0-9_-]*[A-Za-z0-9])?$/)
            flags[option] = flags[option] (flags[option] == "" ? "" : " ") words[i]
        else if (words[i] !~ /^-/ && value[option] == "")
            value[option] = words[i]
    }
    required[option] = value[option] != "" && value[option] !~ /^\[/
    if (required[option])
        choices[option] = choices_of(command, option)
}

function takes_path(option) {
    return value[option] ~ /FILE|DIR|FOLDER|PATH|STEM|LIBRARY/ || flags[option] ~ /output|^-o$/
}

function is_subcommand(command) {
    return name[command] ~ / /
}

function runs_program(command) {
    return name[command] != "timemory" && synopsis[command, 1] ~ /PROGRAM|COMMAND/
}

FNR == 1 {
    c = ++commands
    name[c] = substr(FILENAME, 3)
    number[name[c]] = c
    heading = ""
    within = "usage"
    sub(/^[Uu]sage: /, "")
}

{
    match($0, /^ */)
    indent = RLENGTH
    line = substr($0, indent + 1)
}

line == "" { within = ""; next }
within == "usage" && line ~ /^timem/ { synopsis[c, ++synopses[c]] = line; next }
within == "usage" { synopsis[c, synopses[c]] = synopsis[c, synopses[c]] " " line; next }
indent == 0 && within != "paragraph" && line ~ /^[A-Za-z ]+:$/ {
    heading = substr(line, 1, length(line) - 1)
    add("heading", heading)
    next
}
indent == 0 && within != "paragraph" { add(within = "paragraph", line); next }
indent == 2 || (indent <= 6 && line ~ /^--[a-z]/) { within = "item"; add_item(line); next }
{ append(line) }

END {
    for (c = 1; c <= commands; c++) {
        for (i = 1; i <= entries[c]; i++) {
            if (term[c, i] ~ /^-/)
                read_option(c, c SUBSEP i)
            if (section[c, i] == "Commands" && kind[c, i] == "item")
                summary[number[name[c] " " term[c, i]]] = text[c, i]
        }
        if (summary[c] == "") {
            summary[c] = kind[c, 1] == "paragraph" ? text[c, 1] : name[c]
            sub(/\.( .*)?$/, "", summary[c])
        }
    }
}
