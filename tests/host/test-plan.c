/* SPDX-License-Identifier: MIT */

/* A plan reads back as it was written, and damage to it is noticed. */

#include "probe/plan/plan.h"
#include "tap.h"

#define ROUNDS 300

static unsigned short seed[3] = { 1 };

static size_t pick(size_t n) {
        return (size_t) nrand48(seed) % n;
}

static char *random_text(void) {
        static const char *const awkward[] = { "\\", "\"", " ",     "\n",    "\r", "#",
                                               ";",  "=",  "[End]", "\\x41", "%n", "\xef\xbb\xbf" };
        Buffer b = { 0 };

        for (size_t n = pick(20) == 0 ? pick(600) : pick(8); n > 0; n--)
                if (pick(2))
                        buffer_add(&b, awkward[pick(ELEMENTSOF(awkward))]);
                else
                        buffer_add_bytes(&b, &(char){ (char) (1 + pick(255)) }, 1);
        return buffer_finish(&b);
}

static bool random_plan_round_trips(void) {
        _cleanup_(plan_done) Plan plan, copy = { 0 };
        _cleanup_free_ char *path = random_text(), *word = random_text(), *seen = random_text();
        const uint64_t number = (uint64_t) pick(1U << 31) << 33 | pick(2);
        const size_t id = pick(_DIRECTIVE_MAX);

        plan_init(&plan, SCOPE_USER, 257);
        plan.unit = word;
        plan.host.selinux_error = -(int) pick(100);

        Setting *setting = plan.sandbox.settings + id;
        setting->number = number;
        strv_add(&setting->words, word);
        sandbox_add_entry(&plan.sandbox, setting, (Entry){ .path = path, .optional = true });
        ARRAY_APPEND(setting->prefixes, setting->n_prefixes,
                     (Prefix){ .bytes = { 10, [15] = (uint8_t) number } });
        report_add(&plan.report,
                   &(Finding){ .status = (Status) pick(4), .code = (Code) pick(_CODE_MAX), .path = path },
                   "%s", seen);

        _cleanup_free_ char *text = plan_format(&plan);
        for (const char *c = text; *c; c++)
                if (*c != '\n' && (*c < ' ' || *c > '~'))
                        return false;
        if (plan_parse(text, strlen(text), &copy) < 0)
                return false;

        const Setting *read = copy.sandbox.settings + id;
        const Finding *f = copy.report.findings;
        _cleanup_free_ char *again = plan_format(&copy);
        return streq(text, again) && streq(copy.unit, word) && copy.sandbox.scope == SCOPE_USER &&
                copy.host.selinux_error == plan.host.selinux_error && read->number == number &&
                streq(read->words.items[0], word) && streq(read->entries->path, path) &&
                read->entries->optional &&
                memcmp(read->prefixes->bytes, setting->prefixes->bytes, sizeof(read->prefixes->bytes)) ==
                0 &&
                f->status == plan.report.findings->status && f->code == plan.report.findings->code &&
                streq(f->seen, plan.report.findings->seen);
}

static void test_round_trip(void) {
        unsigned round = 0;

        while (round < ROUNDS && random_plan_round_trips())
                round++;
        if (!ok(round == ROUNDS, "random plans are printable ASCII, and read back the same"))
                printf("#   round %u\n", round);
}

static void test_damage(void) {
        _cleanup_(plan_done) Plan plan = { 0 }, copy = { 0 };
        size_t n_accepted = 0;

        plan.sandbox.protect_system = (Setting){ .on = true, .word = "strict" };
        _cleanup_free_ char *text = plan_format(&plan);
        size_t length = strlen(text);

        for (size_t cut = 0; cut < length; cut++)
                n_accepted += plan_parse(text, cut, &copy) != -EBADMSG;
        ok(n_accepted == 0, "a plan cut short anywhere is damaged");

        for (size_t i = 0; i < length; i++) {
                text[i] ^= 1;
                n_accepted += plan_parse(text, length, &copy) >= 0;
                text[i] ^= 1;
        }
        ok(n_accepted == 0, "no changed byte goes unnoticed");

        strstr(text, "Version=2")[strlen("Version=")] = '1';
        ok(plan_parse(text, length, &copy) == -EPROTONOSUPPORT, "another version is told from damage");
}

int main(void) {
        test_round_trip();
        test_damage();

        return 0;
}
