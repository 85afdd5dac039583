# Bash completion for epiemu. Commands and options come from its --help.

_epiemu() {
    local command=$1 word=$2 option=$3 choices
    if [[ $word == = ]]; then
        word=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if ((COMP_CWORD == 1)); then
        choices="$("$command" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p') --help --version"
    elif [[ $option == --engine ]]; then
        choices='jit interp'
    elif [[ $option == --sync ]]; then
        choices='auto exact'
    elif [[ $option == --board ]]; then
        choices='parallella parallella-2016 parallella-2015'
    elif [[ $word == -* ]]; then
        choices=$("$command" "${COMP_WORDS[1]}" --help 2>/dev/null |
            sed -n 's/^  \(-.,\|   \) \(--[a-z-]\+\).*/\2/p')
    else
        return # to file names
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _epiemu epiemu
