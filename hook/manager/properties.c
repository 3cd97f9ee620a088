/* SPDX-License-Identifier: MIT */

/* Pipelined Get and GetAll calls, and readers that take a value of any type without failing. */

#include <assert.h>
#include <inttypes.h>

#include "generator/lib/unit/unit-name.h"
#include "properties.h"

const char *interface_of(const char *id) {
        return endswith(id, SOCKET_SUFFIX) ? INTERFACE_SOCKET : INTERFACE_SERVICE;
}

static int read_basic(sd_bus_message *m, char type, Strv *row) {
        union {
                const char *s;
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
                strv_consume(row, xformat("%" PRIu16, v.q));
                break;
        case SD_BUS_TYPE_UINT32:
                strv_consume(row, xformat("%" PRIu32, v.u));
                break;
        case SD_BUS_TYPE_UINT64:
                strv_consume(row, xformat("%" PRIu64, v.t));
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

/* NOLINTNEXTLINE(misc-no-recursion): sd-bus bounds the depth. */
int property_read_fields(sd_bus_message *m, Strv *row) {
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
                r = property_read_fields(m, row);
        return r < 0 ? r : sd_bus_message_exit_container(m);
}

int property_read_rows(sd_bus_message *m, Rows *ret) {
        const char *signature = sd_bus_message_get_signature(m, /* complete= */ false);
        bool list = signature[0] == SD_BUS_TYPE_ARRAY && !streq(signature, "ay");

        int r = list ? sd_bus_message_enter_container(m, SD_BUS_TYPE_ARRAY, NULL) : 1;
        while (r > 0) {
                _cleanup_(strv_done) Strv row = { 0 };

                r = property_read_fields(m, &row);
                if (r > 0)
                        ARRAY_APPEND(ret->items, ret->n, TAKE(row));
        }
        return r >= 0 && list ? sd_bus_message_exit_container(m) : r;
}

void rows_done(Rows *rows) {
        FOREACH_ROW(row, rows)
                strv_done(row);
        free(TAKE(*rows).items);
}

/* A negative one wraps around. */
static bool parse_number(const char *s, uint64_t *ret) {
        if (parse_u64(startswith(s, "-") ?: s, 10, ret) < 0)
                return false;
        if (s[0] == '-')
                *ret = -*ret;
        return true;
}

bool row_read(const Strv *row, const char *types, ...) {
        bool fits = true;
        va_list ap;

        assert(in_charset(types, "sbut"));

        va_start(ap, types);
        for (size_t i = 0; types[i]; i++) {
                const char *field = strv_get(row, i);
                uint64_t number = 0;

                if (types[i] == 's')
                        *va_arg(ap, const char **) = field;
                else if (types[i] == 'b') {
                        fits = STR_IN_SET(field, "yes", "no") && fits;
                        *va_arg(ap, bool *) = streq(field, "yes");
                } else {
                        fits = parse_number(field, &number) && fits;
                        if (types[i] == 'u')
                                *va_arg(ap, unsigned *) = (unsigned) number;
                        else
                                *va_arg(ap, uint64_t *) = number;
                }
        }
        va_end(ap);
        return fits;
}

int property_read_strings(sd_bus_message *m, void *member) {
        strv_done(member);
        return property_read_fields(m, member);
}

int property_read_string(sd_bus_message *m, void *member) {
        _cleanup_(strv_done) Strv row = { 0 };

        int r = property_read_fields(m, &row);
        replace_string(member, strv_join(&row, " "));
        return r;
}

int property_read_number(sd_bus_message *m, void *member) {
        _cleanup_(strv_done) Strv row = { 0 };

        int r = property_read_fields(m, &row);
        (void) row_read(&row, "t", (uint64_t *) member);
        return r;
}

int property_read_flag(sd_bus_message *m, void *member) {
        _cleanup_free_ char *s = NULL;

        int r = property_read_string(m, &s);
        *(bool *) member = streq(s, "yes");
        return r;
}

int property_read_is_set(sd_bus_message *m, void *member) {
        _cleanup_free_ char *s = NULL;

        int r = property_read_string(m, &s);
        *(bool *) member = !isempty(s);
        return r;
}

int property_read_version(sd_bus_message *m, void *member) {
        _cleanup_free_ char *s = NULL;

        int r = property_read_string(m, &s);
        *(unsigned *) member = (unsigned) strtoul(s + strcspn(s, DIGITS), NULL, 10);
        return r;
}

int property_map_read(const PropertyMap *map, sd_bus_message *m, const char *name, void *object) {
        for (; map->name; map++)
                if (streq(map->name, name)) {
                        int r = map->read(m, (char *) object + map->offset);
                        return r < 0 ? r : 1;
                }
        return 0;
}

typedef struct Pending {
        const PropertyQuery *query;
        PropertyReader read;
        void *userdata;
        sd_bus_slot *slot;
        bool answered;
        int result;
} Pending;

static int read_property(sd_bus_message *m, const char *name, PropertyReader read, void *userdata) {
        _cleanup_free_ char *plain =
                xstrndup(name, (size_t) ((endswith(name, "Ex") ?: strchr(name, '\0')) - name));
        const char *signature;
        int r;

        if ((r = sd_bus_message_peek_type(m, NULL, &signature)) < 0 ||
            (r = sd_bus_message_enter_container(m, SD_BUS_TYPE_VARIANT, signature)) < 0 ||
            (r = read(m, plain, userdata)) < 0)
                return r;

        r = sd_bus_message_at_end(m, /* complete= */ false) > 0 ? 0 : sd_bus_message_skip(m, NULL);
        return r < 0 ? r : sd_bus_message_exit_container(m);
}

int properties_read(sd_bus_message *m, PropertyReader read, void *userdata) {
        int r = sd_bus_message_enter_container(m, SD_BUS_TYPE_ARRAY, "{sv}");

        while (r >= 0 && (r = sd_bus_message_enter_container(m, SD_BUS_TYPE_DICT_ENTRY, "sv")) > 0) {
                const char *name;

                r = sd_bus_message_read_basic(m, SD_BUS_TYPE_STRING, &name);
                if (r >= 0)
                        r = read_property(m, name, read, userdata);
                if (r >= 0)
                        r = sd_bus_message_exit_container(m);
        }
        return r;
}

static int on_reply(sd_bus_message *m, void *userdata, _unused_ sd_bus_error *error) {
        Pending *p = userdata;

        p->answered = true;
        if (sd_bus_message_is_method_error(m, SD_BUS_ERROR_UNKNOWN_PROPERTY))
                p->result = 0; /* A socket lacks those of a service, and a newer manager may drop one. */
        else if (sd_bus_message_is_method_error(m, NULL))
                p->result = -sd_bus_message_get_errno(m);
        else
                p->result = p->query->name ? read_property(m, p->query->name, p->read, p->userdata) :
                                             properties_read(m, p->read, p->userdata);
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

int properties_query(sd_bus *bus, const PropertyQuery *queries, size_t n, PropertyReader read,
                     void *userdata) {
        _cleanup_free_ Pending *pending = xcalloc(n, sizeof(Pending));
        int r = 0;

        for (size_t i = 0; i < n && r >= 0; i++) {
                pending[i] = (Pending){ .query = queries + i, .read = read, .userdata = userdata };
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
