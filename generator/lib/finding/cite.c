/* SPDX-License-Identifier: MIT */

/* Completes a finding with its directive, file and line. */

#include "cite.h"

void report_cite(Report *report, const Citation *c, const Finding *f, const char *format, ...) {
        const Setting *setting = sandbox_get(c->sandbox, c->directive);
        const Source *source = f->status >= STATUS_WARN ? setting_source(setting, c->item) : NULL;
        Finding cited = *f;
        va_list ap;

        va_start(ap, format);
        _cleanup_free_ char *seen = xvformat(format, ap);
        va_end(ap);

        cited.name = f->name ?: c->directive->name;
        cited.directive = c->directive->key;
        cited.path = f->path ?: c->path;
        if (source) {
                cited.file = source->file;
                cited.line = source->line;
        }

        cited.implied = source && !isempty(setting->implied_by);
        if (cited.implied)
                report_add(report, &cited, "%s; %s= implies the setting", seen, setting->implied_by);
        else
                report_add(report, &cited, "%s", seen);
}
