# Writes the part of bash's completion that follows completion.bash.

function write_command(command,    i, option, all, valued, pattern, cases) {
    for (i = 1; i <= entries[command]; i++) {
        option = command SUBSEP i
        if (flags[option] != "")
            all = all " " flags[option]
        if (required[option])
            valued = valued " " flags[option]
        if (choices[option] != "") {
            pattern = flags[option]
            gsub(/ /, " | ", pattern)
            cases = cases "        " pattern ") choices='" choices[option] "' ;;\n"
        }
    }
    print "    '" name[command] "')" >> file
    print "        flags='" substr(all, 2) "'\n        valued='" substr(valued, 2) "'" >> file
    print "        subcommands='" terms_under(command, "Commands") "'" >> file
    if (runs_program(command))
        print "        runs_program=yes" >> file
    if (cases != "")
        print "        case $2 in\n" cases "        esac" >> file
    print "        ;;" >> file
}

# bash-completion loads the file that has the command's name.
END {
    for (p = 1; p <= commands; p++) {
        if (is_subcommand(p))
            continue
        file = "../bash/" name[p]
        completer = "_" name[p]
        gsub(/-/, "_", completer)
        while ((getline line < (here "/completion.bash")) > 0) {
            gsub(/_timemory/, completer, line)
            print line >> file
        }
        close(here "/completion.bash")
        print completer "_describe()\n{" >> file
        print "    flags= valued= choices= subcommands= runs_program=\n    case $1 in" >> file
        for (c = 1; c <= commands; c++)
            if (c == p || index(name[c], name[p] " ") == 1)
                write_command(c)
        print "    esac\n}\n\ncomplete -o default -F " completer " " name[p] >> file
        close(file)
    }
}
