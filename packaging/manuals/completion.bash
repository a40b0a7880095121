# Completion for timemory's commands. The build appends _timemory_describe, which sets `flags`,
# `valued`, `choices`, `subcommands` and `runs_program` for a command and an option.

_timemory()
{
    local command=${1##*/} current=$2 option= at word
    local flags valued choices subcommands runs_program
    COMPREPLY=()
    _timemory_describe "$command" ""
    for ((at = 1; at < COMP_CWORD; at++)); do
        word=${COMP_WORDS[at]}
        if [[ $option ]]; then
            [[ $word == = ]] || option=
        elif [[ $word == -- ]]; then
            flags= valued=
        elif [[ $word == = ]]; then
            option=${COMP_WORDS[at - 1]}
        elif [[ $word == -* ]]; then
            [[ " $valued " != *" $word "* ]] || option=$word
        elif [[ $subcommands ]]; then
            command+=" $word"
            _timemory_describe "$command" ""
        elif [[ $runs_program ]]; then
            return # the rest is the program's, and gets the default of file names
        fi
    done

    if [[ $option ]]; then
        _timemory_describe "$command" "$option"
        local listed=${current%"${current##*,}"}
        mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$choices" -- "${current##*,}")
    elif [[ $current == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$current")
    elif [[ $runs_program && $current != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
    else
        mapfile -t COMPREPLY < <(compgen -W "$subcommands" -- "$current")
    fi
}

