/* SPDX-License-Identifier: MIT */

/* Finds and reads the socket units whose sockets a service is handed. */

#include "socket-units.h"
#include "generator/lib/model/from-text.h"
#include "generator/lib/unit/other-settings.h"
#include "generator/lib/unit/unit-name.h"
#include "probe/rules/bypass/handed-socket.h"

void socket_index_done(SocketIndex *index) {
        strv_map_done(&index->by_service);
}

static void read_socket(const UnitTree *tree, const char *name, UnitText *ret) {
        _cleanup_(unit_sources_done) UnitSources sources = { 0 };

        unit_tree_find(tree, name, &sources);
        if (sources.fragment && !unit_tree_is_masked(tree, &sources))
                unit_tree_read(tree, &sources, ret);
}

/* A template where the instance is open. NULL if Service= is invalid. */
static char *service_of(const UnitContext *socket, const UnitText *text) {
        const char *named = unit_text_value(text, "Service");
        _cleanup_free_ char *prefix = service_name_prefix(socket->name);

        if (unit_text_is_true(text, "Accept"))
                return xformat("%s@" SERVICE_SUFFIX, prefix);
        if (isempty(named))
                return xformat("%.*s" SERVICE_SUFFIX, (int) (strlen(socket->name) - strlen(SOCKET_SUFFIX)),
                               socket->name);

        const char *open_instance = strstr(named, "@%");
        return open_instance && unit_name_kind(socket->name) == NAME_TEMPLATE ?
                xformat("%.*s@" SERVICE_SUFFIX, (int) (open_instance - named), named) :
                specifiers_resolve(socket, named);
}

static void fill_index(const UnitTree *tree, const UnitContext *unit, SocketIndex *index) {
        _cleanup_(strv_done) Strv names = { 0 };

        unit_tree_list_sockets(tree, &names);
        STRV_FOREACH(name, &names) {
                _cleanup_(unit_text_done) UnitText text = { 0 };

                read_socket(tree, *name, &text);

                _cleanup_free_ char *service = service_of(
                        &(UnitContext){ .name = *name, .scope = unit->scope, .version = unit->version },
                        &text);
                if (service)
                        strv_map_add(&index->by_service, service, *name);
        }
        index->filled = true;
}

void socket_units_judge_written(const UnitTree *tree, SocketIndex *index, const SocketUser *service,
                                Report *report) {
        _cleanup_(strv_done) Strv names = { 0 }, sockets = { 0 };
        const char *id = service->unit->name;

        if (!id || service->text->is_socket || !sockets_may_bypass(service->sandbox))
                return;
        if (!index->filled)
                fill_index(tree, service->unit, index);

        FOREACH_LINE(line, service->text)
                if (line_is_in(line, "Service") && streq(line->key, "Sockets")) {
                        _cleanup_free_ char *value = specifiers_resolve(service->unit, line->value);

                        strv_split(&sockets, value ?: "", WHITESPACE);
                }

        unit_tree_names(tree, id, &names);
        if (unit_name_kind(id) == NAME_INSTANCE)
                strv_consume(&names, service_name_with_instance(id, ""));
        STRV_FOREACH(name, &names) {
                const Strv *starting = map_get(&index->by_service, *name);

                if (starting)
                        STRV_FOREACH(socket, starting)
                                strv_add_unique(&sockets, *socket);
        }
        socket_units_judge(tree, &sockets, service, report);
}

void socket_units_judge(const UnitTree *tree, const Strv *names, const SocketUser *service, Report *report) {
        STRV_FOREACH(name, names) {
                _cleanup_(unit_text_done) UnitText text = { 0 };
                _cleanup_(sandbox_done) Sandbox sandbox = { 0 };

                if (!endswith(*name, SOCKET_SUFFIX) || unit_name_kind(*name) == NAME_INVALID)
                        continue;

                read_socket(tree, *name, &text);
                sandbox_from_text(&text,
                                  &(UnitContext){ .name = *name,
                                                  .scope = service->unit->scope,
                                                  .version = service->unit->version,
                                                  .has_placeholders = service->unit->has_placeholders },
                                  &sandbox);
                sandbox.slice_denies_addresses = service->sandbox->slice_denies_addresses &&
                        streq(unit_text_slice(&text), unit_text_slice(service->text));

                judge_handed_socket(service->sandbox,
                                    &(HandedSocket){ .name = *name, .text = &text, .sandbox = &sandbox },
                                    report);
        }
}
