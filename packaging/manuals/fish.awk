# Writes fish's completion, a file for each program.

function quoted(words) {
    gsub(/[\\']/, "\\\\&", words)
    return "'" words "'"
}

function write_options(command, start,    i, option, each, count, f, line) {
    for (i = 1; i <= entries[command]; i++) {
        option = command SUBSEP i
        if (section[option] == "Commands" && kind[option] == "item")
            print start " -f -a " term[option] " -d " quoted(text[option]) > file
        if (!(count = split(flags[option], each, " ")))
            continue
        line = start
        for (f = 1; f <= count; f++) {
            line = line (each[f] ~ /^--/ ? " -l " : length(each[f]) == 2 ? " -s " : " -o ")
            sub(/^-+/, "", each[f])
            line = line each[f]
        }
        if (choices[option] != "" && value[option] == "LIST")
            line = line " -x -a '(__fish_append , " choices[option] ")'"
        else if (choices[option] != "")
            line = line " -x -a " quoted(choices[option])
        else if (required[option])
            line = line (takes_path(option) ? " -r" : " -x")
        print line " -d " quoted(text[option]) > file
    }
    if (runs_program(command))
        print start " -a '(__fish_complete_command)'" > file
}

END {
    for (c = 1; c <= commands; c++) {
        split(name[c], words, " ")
        file = "../fish/" words[1] ".fish"
        start = "complete -c " words[1]
        if (is_subcommand(c))
            start = start " -n 'contains -- " words[2] " (commandline -opc)[2]'"
        else if (terms_under(c, "Commands") != "")
            start = start " -n __fish_use_subcommand"
        write_options(c, start)
    }
}
