# shellcheck shell=bash
# sweep: trixie
# seconds: 25
# On random unit trees, the generator picks the files that systemd picks, and the gate's mode is their last value.

seeds=(1 2 3)
trees_per_seed=6
search_path=(/run/systemd/system.control /etc/systemd/system /run/systemd/system /usr/local/lib/systemd/system /usr/lib/systemd/system)
declare -A mode_of=([yes]=yes [true]=yes [warn]=warn [no]=no [0]=no)

# Not $RANDOM, whose sequence depends on the version of bash.
roll() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    rolled=$(((state >> 16) % $1))
}

pick() {
    roll $#
    shift "$rolled"
    picked=$1
}

# The tree is planned first, as path → a value, "empty" or "-> target", so that one mkdir makes all directories.
plan_file() {
    pick yes true warn warn no 0
    tree[$1]=$picked
}

plan_mask() {
    pick empty '-> /dev/null'
    tree[$1]=$picked
}

# plan_fragment NAME: in one or two directories, and now and then masked. Leaves one of its paths in $fragment.
plan_fragment() {
    pick "${search_path[@]}"
    fragment=$picked/$1
    plan_file "$fragment"
    pick "${search_path[@]}"
    local second=$picked/$1
    roll 12
    if ((rolled == 0)); then plan_mask "$second"; elif ((rolled < 5)); then plan_file "$second"; fi
}

plan_alias() {
    pick "${search_path[@]}"
    tree[$picked/$1]="-> $fragment"
}

plan_drop_in() {
    local path
    pick "${search_path[@]}"
    path=$picked/$1.d
    pick 10.conf 10.conf 20.conf 20.conf z.conf z.conf '~z.conf' .hidden.conf z.conf.bak
    path+=/$picked
    roll 6
    if ((rolled == 0)); then plan_mask "$path"; else plan_file "$path"; fi
}

# A unit gets at most one alias: among several, systemd's order is that of a hash table.
plan_tree() {
    local p=$1 owners i

    plan_fragment "$p-a.service"
    plan_fragment "$p-a-b.service"
    plan_alias "$p-z-alias.service"
    plan_fragment "$p-c@.service"
    pick "${p}alias@.service" "${p}alias@one.service"
    plan_alias "$picked"
    roll 3
    if ((rolled == 0)); then plan_fragment "$p-c@two-x.service"; fi

    owners=("$p"{-,-a,-a-,-a-b,-z-,-z-alias,-c@,-c@one,-c@two-x,-c@two-,-@,-@one,alias@,alias@one}.service)
    for ((i = 0; i < 12; i++)); do
        pick "${owners[@]}"
        plan_drop_in "$picked"
    done
    names+=("$p"{-a,-a-b,-z-alias,-c@one,-c@two-x,-c@unlisted,alias@one}.service)
}

write_tree() {
    local path paths=("${!tree[@]}")

    mkdir -p "${paths[@]%/*}"
    for path in "${paths[@]}"; do
        case ${tree[$path]} in
        empty) : >"$path" ;;
        '-> '*) ln -s "${tree[$path]#-> }" "$path" ;;
        *)
            printf '[Service]\nX-SandboxCheck=%s\n' "${tree[$path]}" >"$path"
            if [[ $path == *.service ]]; then echo ExecStart=/bin/true >>"$path"; fi
            ;;
        esac
    done
}

remove_tree() {
    local paths=("${!tree[@]}")

    rm "${paths[@]}"
    printf '%s\n' "${paths[@]%/*}" | grep '\.d$' | sort -u | xargs rmdir --ignore-fail-on-non-empty
}

# Reads one unit's properties, and adds its line to each of the three lists.
read_unit() {
    local name=$1 line path listed='' files='' wanted=no gates='' loaded=''

    while IFS= read -r line && [[ -n $line ]]; do
        case $line in
        LoadState=loaded) loaded=yes ;;
        FragmentPath=*) listed="${line#*=} $listed" ;;
        DropInPaths=*) listed+=" ${line#*=}" ;;
        ExecStartPre=*--stamp=*ignore_errors=yes*) gates+=warn ;;
        ExecStartPre=*--stamp=*) gates+=yes ;;
        esac
    done
    [[ -n $loaded ]] || return 0

    for path in $listed; do
        [[ $path != /run/systemd/generator* ]] || continue
        path=${path/#\/lib\//\/usr/lib/}
        case ${tree[$path]-empty} in
        '-> '*) path=${tree[$path]#-> } ;;
        empty) ;;
        *) wanted=${mode_of[${tree[$path]}]} ;;
        esac
        files+=" $path"
    done

    loaded_names+=("$name")
    systemd_files+=("$name$files")
    wanted_modes+=("$name $wanted")
    loaded_modes+=("$name ${gates:-no}")
}

for seed in "${seeds[@]}"; do
    declare -A tree=()
    state=$seed names=() loaded_names=() systemd_files=() wanted_modes=() loaded_modes=()

    for ((number = 0; number < trees_per_seed; number++)); do plan_tree "tree${seed}x$number"; done
    # The first seed goes without service.d, which tends to have the last word.
    for ((number = 1; number < seed; number++)); do plan_drop_in service; done
    write_tree
    reload

    for name in "${names[@]}"; do
        read_unit "$name"
    done < <(systemctl show -p LoadState,FragmentPath,DropInPaths,ExecStartPre "${names[@]}")

    ok "seed $seed: most units load" test $((2 * ${#loaded_names[@]})) -gt ${#names[@]}
    is "seed $seed: more than one mode occurs" "$(printf '%s\n' "${wanted_modes[@]#* }" | sort -u | sed -n '2s/.*/several/p')" several
    is "seed $seed: the generator lists systemd's files" \
        "$(/usr/lib/systemd-sandbox-check/generator --list-files "${loaded_names[@]}")" "$(lines "${systemd_files[@]}")"
    is "seed $seed: each unit has one gate in the mode of its last value, or none" \
        "$(lines "${loaded_modes[@]}")" "$(lines "${wanted_modes[@]}")"
    remove_tree
done
reload
