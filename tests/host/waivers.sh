#!/bin/bash
# Waivers, and what weakens the gate, as lint reports them.
# shellcheck source=tests/host/lib-lint.bash
. "$(dirname "$0")/lib-lint.bash"

verdict() { found '"\(if .waived then "waived" else .status end) \(if .name == "opt_in" then .code else .directive end):\(.line)"' a.service; }

# gives DESCRIPTION "STATUS FINDINGS" LINE...: the lines are numbered from 3.
gives() {
    service a.service "${@:3}"
    is "$1" "$(verdict)" "$2"
}
ignore=X-SandboxCheckIgnore

gives "a waiver by directive" "0 waived PrivateTmp:3" PrivateTmp=ys $ignore=PrivateTmp
gives "by the name of the check" "0 waived PrivateTmp:3" PrivateTmp=ys $ignore=private_tmp
gives "by code" "0 waived ProtectSystem:3" ProtectSytem=strict $ignore=unknown-key
gives "which covers no other cause" "1 waived ProtectSystem:3, FAIL PrivateTmp:4" ProtectSytem=strict PrivateTmp=ys $ignore=unknown-key
gives "a directive's does not cover its typo" "1 WARN unused-waiver:4, FAIL ProtectSystem:3" ProtectSytem=strict $ignore=ProtectSystem
gives "the typo's own spelling does" "0 waived ProtectSystem:3" ProtectSytem=strict $ignore=ProtectSytem

rooted=(RootDirectory=/srv/a NoExecPaths=/tmp NoExecPaths=/var)
gives "by path" "1 waived NoExecPaths:4, FAIL NoExecPaths:5" "${rooted[@]}" $ignore=NoExecPaths:/tmp/
gives "by code and path" "1 waived NoExecPaths:5, FAIL NoExecPaths:4" "${rooted[@]}" $ignore=path-without-plus:/var
gives "a path is not a prefix" "1 FAIL NoExecPaths:4" "${rooted[@]::2}" $ignore=path-without-plus:/
gives "a path that is none waives nothing" "1 WARN unknown-waiver:5, FAIL NoExecPaths:4" "${rooted[@]::2}" $ignore=NoExecPaths:tmp

for comment in ' # drop ReadOnlyPaths later' '# ReadOnlyPaths' ' #ReadOnlyPaths' ' ; ReadOnlyPaths'; do
    gives "a comment waives nothing: $comment" "1 waived PrivateTmp:3, FAIL ReadOnlyPaths:4" \
        PrivateTmp=ys ReadOnlyPaths=relative "$ignore=PrivateTmp$comment"
done
gives "an empty line resets them" "1 FAIL PrivateTmp:3" PrivateTmp=ys $ignore=PrivateTmp $ignore=
gives "a waiver for a directive that is not there" "0 WARN unused-waiver:3" $ignore=PrivateTmp
gives "one that only the gate can use" "0" PrivateTmp=yes $ignore=PrivateTmp
gives "a mistyped one" "0 WARN unknown-waiver:3" $ignore=PrivatTmp
gives "one for a command, with none that needs it" "0" $ignore=ExecStartPre
gives "a placeholder" "0" "$ignore={{ waivers }}"

gives "a review that is to come" "0 waived PrivateTmp:3" PrivateTmp=ys "$ignore=PrivateTmp # a bug, review=9999-12-31"
gives "or is today" "0 waived PrivateTmp:3" PrivateTmp=ys "$ignore=PrivateTmp # review=$(date -u -d '+1 minute' +%F)"
for words in '# a bug, review=2020-01-31' 'review=2020-01-31 # a bug' '# a bug (Review by 2020-01-31).'; do
    gives "one that is past: $words" "1 waived PrivateTmp:3, FAIL waiver-overdue:4" PrivateTmp=ys "$ignore=PrivateTmp $words"
done
is "stops no start" "$(run check --dry-run a.service) $(grep -c '^\[WARN\].*was due for review on 2020-01-31' "$out")" "0 1"
for date in 2030-02-30 31.01.2030 soon ''; do
    gives "review=$date is no date" "1 waived PrivateTmp:3, FAIL bad-review-date:4" PrivateTmp=ys "$ignore=PrivateTmp # review=$date"
done
gives "the word alone is part of the reason" "0 waived PrivateTmp:3" PrivateTmp=ys "$ignore=PrivateTmp # passed the review"

gives "a bad mode" "1 FAIL bad-opt-in:3" X-SandboxCheck=maybe
gives "cannot be waived" "1 WARN unknown-waiver:4, FAIL bad-opt-in:3" X-SandboxCheck=maybe $ignore=opt_in
for line in X-SandboxChek=yes X-SandboxCheckRequires=PrivateTmp X-SandboxCheckIgnor=a X-SandboxCheckMode=warn X-Sandbox-Check=yes 'X-SandboxCheck yes'; do
    gives "$line is an error" "1 FAIL setting-not-read:3" "$line"
done
gives "so is the wrong section" "1 FAIL setting-not-read:4" '[Install]' X-SandboxCheck=yes
gives "another tool's key is not" "0" X-Sandbox=yes X-RestartIfChanged=no

# ---- One file against another ----

put service.d/50-fleet.conf X-SandboxCheck=warn
gives "a type-wide warn over the unit's yes" "0 WARN gate-weakened:2" X-SandboxCheck=yes
ok "names both lines" printed 'overrides X-SandboxCheck=yes in [^ ]*/a.service:3.*/service.d/50-fleet.conf:2'
gives "over nothing" "0"
put a.service.d/60-own.conf X-SandboxCheck=yes
gives "or when a later file puts it right" "0" X-SandboxCheck=yes
put a.service.d/60-own.conf X-SandboxCheck=no
gives "a later file that turns the gate off" "0 WARN gate-weakened:2"
rm -r service.d a.service.d
gives "a file may change its own mind" "0" X-SandboxCheck=yes X-SandboxCheck=warn

put service.d/50-fleet.conf X-SandboxCheck=yes X-SandboxCheckRequire=PrivateTmp $ignore=ProtectHome
put a.service.d/60-own.conf X-SandboxCheckRequire=
gives "a reset of the baseline" "0 WARN requirement-reset:2"
ok "says what is lost" printed '50-fleet.conf:3 on: PrivateTmp'
put a.service.d/60-own.conf X-SandboxCheckRequire= X-SandboxCheckRequire=PrivateTmp
gives "a reset that loses nothing" "0" PrivateTmp=yes
rm -r service.d a.service.d
gives "requirements without a gate" "0 WARN requirement-not-gated:4" PrivateTmp=yes X-SandboxCheckRequire=PrivateTmp
