# Writes a manual page for each command that help.awk has read.

function escaped(words,    i, letter, result) {
    for (i = 1; i <= length(words); i++) {
        letter = substr(words, i, 1)
        result = result (letter in spelled ? spelled[letter] : letter)
    }
    return "\\&" result
}

function page_of(command,    page) {
    page = name[command]
    sub(/ /, "-", page)
    return page
}

# `timemory avail` and the program timemory-avail have one page between them.
function has_page(command,    spaced) {
    spaced = name[command]
    return !(sub(/-/, " ", spaced) && spaced in number)
}

function write_entry(entry) {
    if (kind[entry] == "heading") {
        print ".SH \"" toupper(text[entry]) "\"" > file
        return
    }
    print (kind[entry] == "item" ? ".TP\n\\fB" escaped(term[entry]) "\\fR" : ".PP") > file
    print escaped(text[entry]) > file
}

function write_page(command,    page, i, others) {
    page = page_of(command)
    file = "../man1/" page ".1"
    print ".TH \"" toupper(page) "\" 1 \"\" \"timemory " version "\" \"User Commands\"" > file
    print ".nh\n.ad l\n.SH NAME\n" page " \\- " escaped(summary[command]) "\n.SH SYNOPSIS" > file
    for (i = 1; i <= synopses[command]; i++)
        print escaped(synopsis[command, i]) "\n.br" > file
    print ".SH DESCRIPTION" > file
    if (page == "timemory-run")
        print "The program \\fBtimemory\\-run\\fR has other options: see \\fBtimemory\\-instrument\\fR(1)." > file
    else if (is_subcommand(command) && page in number)
        print "This is also the program \\fB" escaped(page) "\\fR." > file
    for (i = 1; i <= entries[command]; i++)
        write_entry(command SUBSEP i)
    for (i = 1; i <= commands; i++)
        if (i != command && has_page(i) && (page == "timemory" || name[i] == "timemory"))
            others = others (others == "" ? "" : ",\n") "\\fB" escaped(page_of(i)) "\\fR(1)"
    if (others != "")
        print ".SH \"SEE ALSO\"\n" others > file
    close(file)
}

END {
    spelled["\\"] = "\\e"
    spelled["-"] = "\\-"
    spelled["'"] = "\\(aq"
    spelled["`"] = "\\(ga"
    spelled["^"] = "\\(ha"
    spelled["~"] = "\\(ti"
    for (c = 1; c <= commands; c++)
        if (has_page(c))
            write_page(c)
}
