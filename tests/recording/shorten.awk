# From a line for each run of the rules to the format of tests/host/recordings/README.
BEGIN { FS = "\t" }

# Keeps the fields that the rules read. A mount's ID becomes its path and its place in the stack there, so
# that the same mount reads the same in every sandbox.
function read_mounts(text,    lines, n, i, f, m, j, depth, id, super) {
    sub(/^[^"]*"text=/, "", text)
    sub(/"$/, "", text)
    n = split(text, lines, /\\x0a/)
    for (i = 1; i <= n; i++) {
        gsub(/\\x1b/, "\\033", lines[i])
        gsub(/\\"/, "\"", lines[i])
        gsub(/\\\\/, "\\", lines[i])
        split(lines[i], f, " ")
        id[f[1]] = f[5] "#" (++depth[f[5]])
    }
    for (i = 1; i <= n; i++) {
        m = split(lines[i], f, " ")
        super = substr(f[m], 1, 2)
        if (match(f[m], /,hidepid=[a-z]*/)) super = super substr(f[m], RSTART, RLENGTH)
        for (j = 7; f[j] != "-"; j++) ;
        sub(/systemd-private-[^\/]*/, "systemd-private-", f[4])
        sub(/\/propagate\/.*/, "/propagate", f[4])
        mounts[n_cases] = mounts[n_cases] id[f[1]] " " (f[2] in id ? id[f[2]] : 0) " " f[3] " " f[4] " " f[5] " " \
            substr(f[6], 1, 2) (f[6] ~ /,noexec/ ? ",noexec" : "") " - " f[j + 1] " - " super "\n"
    }
}

function question_of(line) {
    sub(/ (result|value|soft|device|inode|mode|number|has_text)(=.*| .*)?$/, "", line)
    return line
}

function print_mounts(text,    lines, n, i, f, now) {
    n = split(text, lines, "\n")
    for (i = 1; i < n; i++) {
        split(lines[i], f, " ")
        now[f[1]] = 1
        if (mounted[f[1]] != lines[i]) print "+" lines[i]
        mounted[f[1]] = lines[i]
    }
    n = split(last_mounts, lines, "\n")
    for (i = 1; i < n; i++) {
        split(lines[i], f, " ")
        if (!(f[1] in now)) { print "-" f[1]; mounted[f[1]] = "" }
    }
    last_mounts = text
}

# A line that the journal had to split is of no use. Those of inspect do not go through it.
/\t\[End\]\t/ && (length($0) < 48000 || /\tEvidence=running\t/) {
    name[++n_cases] = $1
    for (i = 5; i <= NF; i++) {
        line = $i
        if (line ~ /^(\[End\]|Checksum=|Plan=|$)/) continue
        sub(/^Evidence.exchanges=(question=)?/, "? ", line)
        sub(/file=\/run\/[^ ]*\//, "file=", line)
        sub(/^\? predates:\/run\/[^ ]*\//, "? predates:", line)
        if (line ~ /^\? peer-mounts/) gsub(/ (shared|master):[0-9]+|,(no(suid|dev|atime)|relatime|inode64|(size|nr_inodes|mode)=[0-9k]+)/, "", line)
        if (line ~ /^\? mounts has_text/) { read_mounts(line); line = "? mounts has_text" }
        body[n_cases] = body[n_cases] line "\n"
        if (!count[line]++) order[++n_lines] = line
    }
}

END {
    for (i = 1; i <= n_lines; i++) {
        line = order[i]
        if (line ~ /^\? / && count[line] > 1 && count[line] > count[usual[question_of(line)]]) usual[question_of(line)] = line
    }
    for (i = 1; i <= n_lines; i++) {
        line = order[i]
        if (line ~ /^\? /) common[line] = usual[question_of(line)] == line
        else if (line ~ /^(Host|Sandbox|Evidence)/) common[line] = count[line] == n_cases
        # The manager's defaults, which a case's own line overwrites.
        else common[line] = line ~ /^[A-Za-z]*=(number|word)=[^ ]*$/ && count[line] > n_cases / 2
        if (common[line]) print line
    }
    for (c = 1; c <= n_cases; c++) {
        print "\n== " name[c]
        n = split(body[c], lines, "\n")
        for (i = 1; i < n; i++)
            if (!common[lines[i]] && lines[i] !~ /^gives /) print lines[i]
        if (mounts[c]) print_mounts(mounts[c])
        for (i = 1; i < n; i++)
            if (lines[i] ~ /^gives /) print lines[i]
    }
}
