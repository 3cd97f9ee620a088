#!/bin/bash
# lint of files that a build or configuration management has yet to fill in.
# shellcheck disable=SC1003,SC2016 # the backslashes and variables are the templates'
# shellcheck source=tests/host/lib-lint.bash
. "$(dirname "$0")/lib-lint.bash"

# Every finding with a code, also an INFO. The last line is a mistake, to show that it is read and where.
findings() {
    service "$1" User=a "${@:2}" PrivateTmp=ys
    "$BIN/systemd-sandbox-check" lint --json "$1" | jq -r '[.units[].findings[] | select(.code) | "\(.code):\(.line)"] | sort | join(" ")'
}

# clean DESCRIPTION FILE LINE...
clean() { is "$1" "$(findings "${@:2}")" "rejected-value:$(($# + 2))"; }

for variable in %localstatedir% %%DIR%% '%{_localstatedir}' '%(dir)s' @dir@ @@DIR@@ @project.state-dir@ '${DIR}' '${DIR:-${B}/c d}' '$(dir)' '$DIR' \
    __DIR__ '{dir}' '<DIR>' '{{ dir }}' '<%= @dir %>'; do
    clean "$variable is a placeholder" a.service.in "ReadWritePaths=-/dev/shm -$variable/log/a" "BindPaths=/a:$variable" "MemoryMax=1$variable"
done
is "but no excuse for the rest of the line" "$(findings a.service.in 'ReadWritePaths=%dir%/a relative')" "rejected-value:4 rejected-value:5"
is "nor one in a unit" "$(findings a.service 'ReadWritePaths=-%localstatedir%/log/a')" "rejected-value:4 rejected-value:5"
is "specifiers are none" "$(findings a.service.in 'ReadWritePaths=/run/%i_%z')" "rejected-value:4 rejected-value:5"
is "nor are groups of calls" "$(findings a.service.in 'SystemCallFilter=~@mont @swap')" "rejected-value:4 rejected-value:5"

for file in a.service.j2 a.service; do
    clean "$file: a block in a continued command" $file 'ExecStartPre=/bin/a \' '{% if x %}' '  --b=c \' '{% endif %}' '  --d=e'
    clean "$file: a comment in one" $file 'ExecStartPre=/bin/a \' '  {# why' 'ProtectHome=never #}' '  --d=e'
done
clean "in a continued list" a.service.j2 'ReadOnlyPaths=/a \' '{%- for p in paths %}' '  {{ p }} \' '{%- endfor %}' '  /b'
clean "with two ends" a.service.j2 'ExecStartPre=/bin/a \' '{% if x %}' '  --b=c' '{% elif y %}' '  --d=e' '{% else %}' '  --f=g' '{% endif %}'
clean "with two beginnings" a.service.j2 '{% if x %}' 'ReadOnlyPaths=/a \' '{% else %}' 'ReadOnlyPaths=/b \' '{% endif %}' '  /c'
clean "with a backslash on a condition" a.service.j2 'ExecStartPre=/bin/a{% if x %} \{% endif %}' '  --b=c{% if y %} \{% endif %}'
clean "a comment after a value" a.service.j2 'ProtectHome=yes {# always #}'
clean "a tag of several lines" a.service.j2 '{% set a = dict(' 'ProtectHome=1,' ') %}' 'MemoryMax={{ a' '| b(c=d) }}'
clean "with CRLF" a.service.j2 $'ExecStartPre=/bin/a \\\r' $'{% if x %}\r' $'  --b=c \\\r' $'{% endif %}\r' $'  --d=e\r'
clean "ERB" a.service.erb 'ExecStartPre=/bin/a \' '<% @b.each do |b| -%>' '  --b=<%= b %> \' '<% end -%>' '<%# why %>' '  --d=e'
clean "EPP" a.service.epp 'ExecStartPre=/bin/a \' '<% if $b { -%>' '  --b=c' '<% } else { -%>' '  --d=e' '<% } -%>'
clean "Go" a.service.tmpl 'ExecStartPre=/bin/a \' '{{- if .B }}' '  --b=c \' '{{- end }}' '{{/* why */}}' '  --d=e'
clean "Mustache" a.service.tmpl 'ExecStartPre=/bin/a \' '{{#b}}' '  --b=c \' '{{/b}}' '{{! why }}' '  --d=e'

is "a mistake in a continued list is still found" "$(findings a.service.j2 'ReadOnlyPaths=/a \' '{% if x %}' '  b \' '{% endif %}' '  /c')" \
    "rejected-value:4 rejected-value:9"
is "and so is a line that the last backslash swallows" "$(findings a.service.j2 'ExecStartPre=/bin/a \' '{% if x %}' '  -b \' '{% endif %}')" \
    "stray-backslash:8"
is "and a value with a comment after it" "$(findings a.service.j2 'ProtectHome=ys {# always #}')" "rejected-value:4 rejected-value:5"
clean "a command's braces are no comment" a.service 'ExecStartPre=/bin/bash -c "echo $${#a}"' 'ExecStartPre=/bin/a {{'
