# shellcheck shell=bash
# shellcheck disable=SC2154 # from survey.sh
# Each FAIL needs a witness: the same unit without the gate, whose command really does what the directive forbids.

# The attempt is given the finding's path.
declare -A attempts=([ProtectProc]=sees_init [NoExecPaths]=executes_in) commands=() wanted=()

# Below /usr/lib, because redis may execute nothing else.
tools=/usr/lib/survey-witness
mkdir $tools
cp /bin/{bash,cp} "$TESTS/guest/witness" $tools

while IFS=$'\t' read -r name _ directive _ path _; do
    if [[ ${attempts[$directive]-} ]]; then
        commands[$name]+="ExecStart=$tools/bash $tools/witness ${attempts[$directive]} $path"$'\n'
        wanted[$name]+=$'BREACH\n'
    else
        fail "$name: the FAIL of $directive= has a witness" 'Add an attempt to survey-witnesses.sh, or fix the check.'
    fi
done < <(findings FAIL)

for name in "${!commands[@]}"; do
    unit "$name.d/witness.conf" <<<"$(lines '[Service]' X-SandboxCheck=no Type=oneshot Restart=no PIDFile= "Environment=PATH=$tools" \
        Exec{Condition,StartPre,Start,StartPost,Stop,StopPost}= StandardInput=null "StandardOutput=append:$STATE/witness-$name" "${commands[$name]}")"
done
reload
systemctl reset-failed
for name in "${!commands[@]}"; do
    timeout 120 systemctl restart "$name"
    is "$name: a witness confirms each FAIL" "$(<"$STATE/witness-$name")" "${wanted[$name]%$'\n'}" || messages "$name" | tail -n 10
done
