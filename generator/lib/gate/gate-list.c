/* SPDX-License-Identifier: MIT */

/* On disk, a line "UNIT MODE STAMP" for each gate, an empty line, and the gates' file name. */

#include "gate-list.h"
#include "generator/lib/basic/fileio.h"
#include "generator/lib/basic/layout.h"
#include "generator/lib/basic/path.h"

void gate_list_add(GateList *list, const char *id, Mode mode, const char *stamp) {
        ListedGate *gate = xcalloc(1, sizeof(ListedGate) + strlen(stamp) + 1);
        void **slot = map_ensure(&list->by_unit, id);

        gate->mode = mode;
        memcpy(gate->stamp, stamp, strlen(stamp) + 1);
        free(*slot);
        *slot = gate;
}

void gate_list_done(GateList *list) {
        free(list->file_name);
        map_done_with(&list->by_unit, free);
        *list = (GateList){ 0 };
}

Mode gate_list_mode(const GateList *list, const char *id) {
        const ListedGate *gate = map_get(&list->by_unit, id);

        return gate ? gate->mode : MODE_NO;
}

/* The file name comes last, because it may have any character. */
char *gate_list_format(const GateList *list) {
        Buffer b = { 0 };

        MAP_FOREACH(slot, &list->by_unit) {
                const ListedGate *gate = slot->value;

                buffer_addf(&b, "%s %s %s\n", slot->key, mode_to_string(gate->mode), gate->stamp);
        }
        buffer_addf(&b, "\n%s", list->file_name);
        return buffer_finish(&b);
}

void gate_list_read(const char *dir, GateList *ret) {
        _cleanup_free_ char *path = path_join(dir, LOAD_DIR_NAME "/" LOAD_FILE_GATES);
        _cleanup_(buffer_done) Buffer data = { 0 };

        *ret = (GateList){ 0 };
        if (read_file(path, &data) < 0)
                return;

        char *rest = data.text;
        for (char *line; !isempty(line = strsep(&rest, "\n"));) {
                _cleanup_(strv_done) Strv fields = { 0 };

                strv_split(&fields, line, " ");
                gate_list_add(ret, strv_get(&fields, 0),
                              (Mode) MAX(mode_from_string(strv_get(&fields, 1)), 0), strv_get(&fields, 2));
        }
        ret->file_name = rest ? xstrdup(rest) : NULL;
}
