# Writes zsh's completion, a file for each program.

function quoted(words, special,    i, letter, result) {
    for (i = 1; i <= length(words); i++) {
        letter = substr(words, i, 1)
        result = result (letter == "'" ? "'\\''" : index(special, letter) ? "\\" letter : letter)
    }
    return result
}

function action_of(option) {
    if (choices[option] == "")
        return takes_path(option) ? "_files" : " "
    return value[option] == "LIST" ? "_sequence compadd - " choices[option] : "(" choices[option] ")"
}

function write_arguments(command,    i, option, each, count, f, joint, operand) {
    print "_arguments -S" (runs_program(command) ? " -A '-*'" : "") " \\" > file
    for (i = 1; i <= entries[command]; i++) {
        option = command SUBSEP i
        count = split(flags[option], each, " ")
        operand = required[option] ? ":" quoted(value[option], ":") ":" action_of(option) : ""
        for (f = 1; f <= count; f++) {
            joint = required[option] && each[f] ~ /^--/ ? "=" : ""
            print "    '*" each[f] joint "[" quoted(text[option], "[]\\") "]" operand "' \\" > file
        }
    }
    if (runs_program(command))
        print "    '(-)1:program:_command_names -e' '*::argument:_normal'" > file
    else if (terms_under(command, "Commands") != "")
        print "    '1:command:{_describe command subcommands}'" > file
    else
        print "    '*:path:_files'" > file
}

function write_subcommands(program,    c, listed) {
    print "if (( CURRENT > 2 )); then\nshift words\n(( CURRENT-- ))\ncase $words[1] in" > file
    for (c = 1; c <= commands; c++) {
        if (index(name[c], name[program] " ") != 1)
            continue
        word = substr(name[c], length(name[program]) + 2)
        listed = listed "\n    '" word ":" quoted(summary[c], "") "'"
        print word ")" > file
        write_arguments(c)
        print ";;" > file
    }
    print "esac\nreturn\nfi\nlocal -a subcommands=(" listed "\n)" > file
}

END {
    for (p = 1; p <= commands; p++) {
        if (is_subcommand(p))
            continue
        file = "../zsh/_" name[p]
        print "#compdef " name[p] > file
        if (terms_under(p, "Commands") != "")
            write_subcommands(p)
        write_arguments(p)
        close(file)
    }
}
