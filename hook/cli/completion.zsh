#compdef systemd-sandbox-check
# SPDX-License-Identifier: MIT

local context state state_descr line scope=--system
local -a verbs units
local -A opt_args

verbs=(
    'inspect:judge a running service against what its unit says now'
    'check:run the probe in a temporary copy of the sandbox'
    'diagnose:name the line that breaks a service, and suggest the smallest fix'
    'harden:write the tightest sandbox that a service can bear'
    'lint:show the static findings'
    'status:show the verdicts of the last starts'
    'enable:check, then refuse every start that has a FAIL'
    'disable:stop checking at every start'
    'explain:explain the code of a finding'
)

local -i dashes=${words[(i)--]}
if (( dashes < CURRENT && ${words[(i)(diagnose|harden)]} < dashes )); then
    shift dashes words
    (( CURRENT -= dashes ))
    _normal
    return
fi

_arguments -s \
    '(- *)'{-h,--help}'[show help]' \
    '(- *)--version[show the version]' \
    "--user[act on the user's services]" \
    '--json[print JSON]' \
    '--output=[print this format]:format:(text json sarif prometheus)' \
    '*--require=[judge as if the unit required these directives]:directives:' \
    '--fail-on-warn[exit with 1 on a WARN too]' \
    '--root=[read the units of this image]:directory:_files -/' \
    '--systemd-version=[read units as this version of systemd does]:version:' \
    '(-a --all)'{-a,--all}'[act on the running services]' \
    '--read-filters[also read the seccomp filters, which stops each process for a moment]' \
    '--journal[log the findings that have changed]' \
    '--thorough[try every denied system call]' \
    '*--unit=[check this file]:service file:_files -g "*.service"' \
    '*--socket-unit=[also check this socket unit]:socket file:_files -g "*.socket"' \
    '--dry-run[start and change nothing, and show what would be done]' \
    '--exec-check[also start the real ExecStart=]' \
    '--exec-check-timeout=[how long to watch the real command]:seconds:' \
    '--restart[restart the service, and prove the fix in a trial]' \
    '(--revert)--apply[prove the sandbox, and install it]' \
    '(--apply)--revert[undo harden --apply]' \
    '--duration=[how long to watch the service]:seconds:' \
    '(-M --machine)'{-M+,--machine=}"[diagnose this user's service]:user:_users -S @" \
    '(-b --boot)'{-b+,--boot=}'[show another boot]:boot ID or offset:' \
    '--warn[only log, and never refuse a start]' \
    '--pin[also refuse a sandbox that is looser than now]' \
    '(-f --force)'{-f,--force}'[enable without checking first]' \
    '1:command:->verb' \
    '*:unit:->operand' && return

(( ${+opt_args[--user]} )) && scope=--user

case $state in
verb)
    _describe command verbs
    ;;
operand)
    [[ $line[1] == (check|lint) ]] && _files -g '*.(service|socket)'
    if [[ $line[1] == explain ]]; then
        compadd -- ${${(f)"$(systemd-sandbox-check explain)"}%% *}
    elif [[ $line[1] != lint ]]; then
        units=(${${(f)"$(systemctl $scope list-unit-files --type=service --no-legend --full 2>/dev/null
            systemctl $scope list-units --type=service --all --plain --no-legend --full 2>/dev/null)"}%% *})
        _wanted units expl unit compadd -a units
    fi
    ;;
esac
