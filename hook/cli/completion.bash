# shellcheck shell=bash
# SPDX-License-Identifier: MIT

_systemd_sandbox_check() {
    local cur prev words cword i word verb='' scope=--system options='--help --version --user' units
    _init_completion || return

    for ((i = 1; i < cword; i++)); do
        word=${words[i]}
        case $word in
        --) [[ $verb != diagnose && $verb != harden ]] || { _command_offset $((i + 1)); return; } ;;
        --user | --system) scope=$word ;;
        inspect | check | diagnose | harden | lint | status | enable | disable | explain) verb=${verb:-$word} ;;
        esac
    done

    case $prev in
    --unit) _filedir service; return ;;
    --socket-unit) _filedir socket; return ;;
    --root) _filedir -d; return ;;
    --output) mapfile -t COMPREPLY < <(compgen -W 'text json sarif prometheus' -- "$cur"); return ;;
    --machine | -M) mapfile -t COMPREPLY < <(compgen -u -S @ -- "$cur"); return ;;
    --duration | --exec-check-timeout | --require | --systemd-version) return ;;
    esac

    case $verb in
    '' | check) options+=' --all --json --output --require --fail-on-warn --thorough --unit --socket-unit --dry-run
        --exec-check --exec-check-timeout' ;;
    inspect) options+=' --all --json --output --require --fail-on-warn --read-filters --journal' ;;
    diagnose) options+=' --json --output --fail-on-warn --restart --duration --machine' ;;
    harden) options+=' --json --output --apply --revert --duration' ;;
    lint) options+=' --json --output --require --fail-on-warn --socket-unit --root --systemd-version' ;;
    status) options+=' --json --output --boot' ;;
    enable) options+=' --warn --pin --force --thorough --dry-run --json' ;;
    disable) options+=' --dry-run --json' ;;
    esac

    if [[ $cur == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$options" -- "$cur")
    elif [[ ! $verb ]]; then
        mapfile -t COMPREPLY < <(compgen -W 'inspect check diagnose harden lint status enable disable explain' -- "$cur")
    elif [[ $verb == explain ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$("${words[0]}" explain | cut -d ' ' -f 1)" -- "$cur")
    elif [[ $verb == lint || ($verb == check && $cur == [./~]*) || $cur == */* ]]; then
        _filedir '@(service|socket)'
    elif [[ $verb == inspect ]]; then
        units=$(systemctl "$scope" list-units --type=service --state=running --plain --no-legend --full -- "$cur*" 2>/dev/null | cut -d ' ' -f 1)
        [[ ! $units ]] || mapfile -t COMPREPLY <<<"${units//\\/\\\\}"
    else
        units=$({
            systemctl "$scope" list-unit-files --type=service --no-legend --full -- "$cur*"
            systemctl "$scope" list-units --type=service --all --plain --no-legend --full -- "$cur*"
        } 2>/dev/null | cut -d ' ' -f 1 | sort -u)
        # Names may have backslashes, which the command line must keep.
        [[ ! $units ]] || mapfile -t COMPREPLY <<<"${units//\\/\\\\}"
    fi
}

complete -F _systemd_sandbox_check systemd-sandbox-check
