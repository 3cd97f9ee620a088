/* SPDX-License-Identifier: MIT */

#include <inttypes.h>
#include <unistd.h>

#include "generator/lib/basic/layout.h"
#include "manager.h"

#define RETRY_USEC 100000
#define RETRIES_MAX 6000

int manager_connect(Scope scope, sd_bus **ret) {
        _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;
        _cleanup_free_ char *runtime = scope_runtime_dir(scope),
                            *address = xformat("unix:path=%s/systemd/private", runtime);

        int r = sd_bus_new(&bus);
        if (r >= 0)
                r = sd_bus_set_address(bus, address);
        if (r >= 0)
                r = sd_bus_start(bus);
        if (r < 0)
                return r;

        *ret = TAKE(bus);
        return 0;
}

int manager_ask(Scope scope, ManagerTask task, void *userdata) {
        for (unsigned tries = 0;; tries++) {
                _cleanup_(sd_bus_close_unrefp) sd_bus *bus = NULL;

                int r = manager_connect(scope, &bus);
                if (r >= 0)
                        r = sd_bus_set_method_call_timeout(bus, UINT64_MAX);
                if (r >= 0)
                        r = task(bus, scope, userdata);
                if (!manager_error_is_transient(r) || tries >= RETRIES_MAX)
                        return r;
                (void) usleep(RETRY_USEC);
        }
}

bool manager_error_is_transient(int error) {
        return error == -ECONNRESET || error == -ECONNREFUSED || error == -ENOTCONN || error == -ENOENT ||
                error == -EPIPE || error == -ETIMEDOUT;
}

static int read_basic(sd_bus_message *m, char type, Strv *row) {
        union {
                const char *s;
                uint8_t y;
                uint16_t q;
                int32_t i;
                uint32_t u;
                uint64_t t;
        } v;

        int r = sd_bus_message_read_basic(m, type, &v);
        if (r < 0)
                return r;

        switch (type) {
        case SD_BUS_TYPE_STRING:
        case SD_BUS_TYPE_OBJECT_PATH:
                strv_add(row, v.s);
                break;
        case SD_BUS_TYPE_BOOLEAN:
                strv_add(row, yes_no(v.i));
                break;
        case SD_BUS_TYPE_INT32:
                strv_consume(row, xformat("%" PRIi32, v.i));
                break;
        case SD_BUS_TYPE_UINT16:
        case SD_BUS_TYPE_UINT32:
        case SD_BUS_TYPE_UINT64:
                strv_consume(row,
                             xformat("%" PRIu64,
                                     type == SD_BUS_TYPE_UINT16         ? v.q :
                                             type == SD_BUS_TYPE_UINT32 ? v.u :
                                                                          v.t));
                break;
        default:
                strv_add(row, "?");
        }
        return 1;
}

static int read_bytes(sd_bus_message *m, Strv *row) {
        Buffer hex = { 0 };
        const void *bytes;
        size_t n;

        int r = sd_bus_message_read_array(m, SD_BUS_TYPE_BYTE, &bytes, &n);
        if (r < 0)
                return r;

        FOREACH_ARRAY(byte, (const uint8_t *) bytes, n)
                buffer_addf(&hex, "%02x", *byte);
        strv_consume(row, buffer_finish(&hex));
        return 1;
}

/* Appends the next value, however nested, as fields. 0 at the end of the container. */
static int read_flat(sd_bus_message *m, Strv *row) { /* NOLINT(misc-no-recursion): sd-bus bounds the depth */
        const char *contents;
        char type;

        int r = sd_bus_message_peek_type(m, &type, &contents);
        if (r <= 0)
                return r;
        if (!contents)
                return read_basic(m, type, row);
        if (type == SD_BUS_TYPE_ARRAY && streq(contents, "y"))
                return read_bytes(m, row);

        r = sd_bus_message_enter_container(m, type, contents);
        while (r > 0)
                r = read_flat(m, row);
        return r < 0 ? r : sd_bus_message_exit_container(m);
}

/* Arguments may be secret, so they go no further than this. */
static int read_command(sd_bus_message *m, Strv *row) {
        _cleanup_(strv_done) Strv argv = { 0 }, flags = { 0 };
        uint64_t start_usec, exit_usec, hash = HASH_INIT;
        uint32_t pid;
        int32_t code, status;
        const char *contents;

        int r = sd_bus_message_peek_type(m, NULL, &contents);
        if (r <= 0)
                return r;

        if ((r = sd_bus_message_enter_container(m, SD_BUS_TYPE_STRUCT, contents)) < 0 ||
            (r = sd_bus_message_skip(m, "s")) < 0 || (r = read_flat(m, &argv)) < 0 ||
            (r = read_flat(m, &flags)) < 0 ||
            (r = sd_bus_message_read(m, "ttttuii", &start_usec, NULL, &exit_usec, NULL, &pid, &code,
                                     &status)) < 0)
                return r;

        /* A socket's command has one boolean for its flags. */
        strv_consume(row,
                     streq(strv_get(&flags, 0), "yes") ? xstrdup("ignore-failure") : strv_join(&flags, " "));
        strv_add(row, startswith(strv_get(&argv, 1), STAMP_OPTION) ?: "");
        strv_consume(row, xformat("%" PRIi32, code));
        strv_consume(row, xformat("%" PRIi32, status));
        strv_consume(row, xformat("%" PRIu64, exit_usec));
        strv_consume(row, xformat("%" PRIu64, start_usec));
        strv_consume(row, xformat("%" PRIu32, pid));

        STRV_FOREACH(word, &argv)
                hash = hash_string(hash, *word);
        strv_consume(row, xformat("%04" PRIx64, (hash ^ hash >> 32) & 0xffff));
        return sd_bus_message_exit_container(m);
}

static int read_property(sd_bus_message *m, const char *name, Table *table) {
        _cleanup_free_ char *key =
                xstrndup(name, (size_t) ((endswith(name, "Ex") ?: strchr(name, '\0')) - name));
        const char *signature;

        int r = sd_bus_message_peek_type(m, NULL, &signature);
        if (r >= 0)
                r = sd_bus_message_enter_container(m, SD_BUS_TYPE_VARIANT, signature);
        if (r < 0)
                return r;

        bool list = signature[0] == SD_BUS_TYPE_ARRAY && !streq(signature, "ay");
        bool commands = STR_IN_SET(signature, "a(sasasttttuii)", "a(sasbttttuii)");

        /* The manager lists "FooEx" after "Foo". */
        record_clear(table_ensure(table, key));

        if (list)
                r = sd_bus_message_enter_container(m, SD_BUS_TYPE_ARRAY, NULL);
        while (r > 0) {
                _cleanup_(strv_done) Strv row = { 0 };

                r = commands ? read_command(m, &row) : read_flat(m, &row);
                if (r > 0)
                        table_add_row(table, key, &row);
        }
        if (r >= 0 && list)
                r = sd_bus_message_exit_container(m);
        return r < 0 ? r : sd_bus_message_exit_container(m);
}

static int read_all_properties(sd_bus_message *m, bool (*wanted)(const char *name), Table *table) {
        int r = sd_bus_message_enter_container(m, SD_BUS_TYPE_ARRAY, "{sv}");

        while (r >= 0 && (r = sd_bus_message_enter_container(m, SD_BUS_TYPE_DICT_ENTRY, "sv")) > 0) {
                const char *name;

                r = sd_bus_message_read_basic(m, SD_BUS_TYPE_STRING, &name);
                if (r < 0)
                        return r;

                (void) table_ensure(table, name);
                r = wanted(name) ? read_property(m, name, table) : sd_bus_message_skip(m, "v");
                if (r >= 0)
                        r = sd_bus_message_exit_container(m);
        }
        return r;
}

typedef struct Pending {
        const PropertyQuery *query;
        Table *table;
        sd_bus_slot *slot;
        bool answered;
        int result;
} Pending;

static int on_reply(sd_bus_message *m, void *userdata, _unused_ sd_bus_error *error) {
        Pending *p = userdata;

        p->answered = true;
        if (sd_bus_message_is_method_error(m, SD_BUS_ERROR_UNKNOWN_PROPERTY))
                p->result = 0; /* An older manager lacks it, or a newer one dropped it. */
        else if (sd_bus_message_is_method_error(m, NULL))
                p->result = -sd_bus_message_get_errno(m);
        else
                p->result = p->query->name ? read_property(m, p->query->name, p->table) :
                                             read_all_properties(m, p->query->wanted, p->table);
        return 0;
}

static int send_query(sd_bus *bus, Pending *p) {
        const PropertyQuery *q = p->query;
        _cleanup_free_ char *path = NULL;

        int r = q->unit ? sd_bus_path_encode(MANAGER_PATH "/unit", q->unit, &path) : 0;
        if (r < 0)
                return r;

        return sd_bus_call_method_async(bus, &p->slot, MANAGER_DESTINATION, path ?: MANAGER_PATH,
                                        "org.freedesktop.DBus.Properties", q->name ? "Get" : "GetAll",
                                        on_reply, p, q->name ? "ss" : "s", q->interface, q->name);
}

int manager_query(sd_bus *bus, const PropertyQuery *queries, size_t n, Table *table) {
        _cleanup_free_ Pending *pending = xcalloc(n, sizeof(Pending));
        int r = 0;

        for (size_t i = 0; i < n && r >= 0; i++) {
                pending[i] = (Pending){ .query = queries + i, .table = table };
                r = send_query(bus, pending + i);
        }

        FOREACH_ARRAY(p, pending, n) {
                while (r >= 0 && !p->answered) {
                        r = sd_bus_process(bus, NULL);
                        if (r == 0)
                                r = sd_bus_wait(bus, UINT64_MAX);
                }
                if (r >= 0)
                        r = p->result;
                sd_bus_slot_unref(p->slot);
        }
        return MIN(r, 0);
}

unsigned manager_parse_version(const Table *properties) {
        const char *version = table_get(properties, "Version");

        return (unsigned) strtoul(version + strcspn(version, DIGITS), NULL, 10);
}

int manager_version(sd_bus *bus) {
        _cleanup_(table_done) Table t = { 0 };

        int r = manager_query(bus, &(PropertyQuery){ .interface = INTERFACE_MANAGER, .name = "Version" }, 1,
                              &t);
        return r < 0 ? r : (int) manager_parse_version(&t);
}

int manager_list_matching(sd_bus *bus, const Strv *patterns, Table *table) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *call = NULL, *reply = NULL;
        const char *name, *state, *sub_state, *job;
        uint32_t job_id;
        int r;

        if ((r = sd_bus_message_new_method_call(bus, &call, MANAGER_DESTINATION, MANAGER_PATH,
                                                INTERFACE_MANAGER, "ListUnitsByPatterns")) < 0 ||
            (r = sd_bus_message_append(call, "as", 0)) < 0 ||
            (r = sd_bus_message_open_container(call, SD_BUS_TYPE_ARRAY, "s")) < 0)
                return r;
        STRV_FOREACH(pattern, patterns)
                if ((r = sd_bus_message_append(call, "s", *pattern)) < 0)
                        return r;
        if ((r = sd_bus_message_close_container(call)) < 0 ||
            (r = sd_bus_call(bus, call, 0, NULL, &reply)) < 0)
                return r;

        r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_ARRAY, "(ssssssouso)");
        while (r > 0 &&
               (r = sd_bus_message_read(reply, "(ssssssouso)", &name, NULL, NULL, &state, &sub_state, NULL,
                                        NULL, &job_id, &job, NULL)) > 0) {
                _cleanup_free_ char *id = xformat("%" PRIu32, job_id);

                table_add(table, "Unit", name, state, sub_state, job, id);
        }
        return r;
}

int manager_list_units(sd_bus *bus, const char *pattern, Table *table) {
        return manager_list_matching(bus, &(Strv){ .items = (char **) &pattern, .n = 1 }, table);
}

int manager_list_starts(sd_bus *bus, Table *table) {
        _cleanup_(sd_bus_message_unrefp) sd_bus_message *reply = NULL;
        const char *unit, *type;
        uint32_t id;

        int r = sd_bus_call_method(bus, MANAGER_DESTINATION, MANAGER_PATH, INTERFACE_MANAGER, "ListJobs",
                                   NULL, &reply, NULL);
        if (r >= 0)
                r = sd_bus_message_enter_container(reply, SD_BUS_TYPE_ARRAY, "(usssoo)");

        while (r > 0 &&
               (r = sd_bus_message_read(reply, "(usssoo)", &id, &unit, &type, NULL, NULL, NULL)) > 0)
                if (STR_IN_SET(type, "start", "restart"))
                        table_addf(table, unit, "%" PRIu32, id);
        return r;
}

int manager_queue_job(sd_bus *bus, const char *method, const char *unit, const char *job_mode) {
        return sd_bus_call_method(bus, MANAGER_DESTINATION, MANAGER_PATH, INTERFACE_MANAGER, method, NULL,
                                  NULL, "ss", unit, job_mode);
}
