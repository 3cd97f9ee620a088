# SPDX-License-Identifier: MIT

NAME := systemd-sandbox-check
VERSION := 0.3.0

PREFIX ?= /usr/local
BUILD ?= .build
PKG_CONFIG ?= pkg-config
CC_FOR_BUILD ?= cc
CFLAGS ?= -O2 -g -gz
CLANG ?= clang

# With BPF=no, "diagnose", "harden" and the watcher cannot watch the kernel, and all else works.
ifndef BPF
BPF := $(shell $(PKG_CONFIG) --atleast-version=1.0 libbpf && $(CLANG) --print-targets 2>/dev/null | grep -qw bpf && echo yes || echo no)
endif

bindir := $(PREFIX)/bin
datadir := $(PREFIX)/share
libexecdir := $(PREFIX)/lib/$(NAME)
bash_completion := $(datadir)/bash-completion/completions/$(NAME)
zsh_completion := $(datadir)/zsh/$(if $(filter /usr,$(PREFIX)),vendor-completions,site-functions)/_$(NAME)

# systemd.pc knows only systemd's own prefix. For any other, systemd searches the usual places below it.
systemd_variable = $(shell $(PKG_CONFIG) --variable=$(1) systemd 2>/dev/null)
systemd_dir = $(or $(filter $(PREFIX)/%,$(call systemd_variable,$(1))),$(PREFIX)/lib/systemd/$(2))
system_unit_dir = $(call systemd_dir,systemd_system_unit_dir,system)
user_unit_dir = $(call systemd_dir,systemd_user_unit_dir,user)
system_generator_dir = $(call systemd_dir,systemd_system_generator_dir,system-generators)
user_generator_dir = $(call systemd_dir,systemd_user_generator_dir,user-generators)
wants_dirs = $(DESTDIR)$(system_unit_dir)/sysinit.target.wants $(DESTDIR)$(user_unit_dir)/basic.target.wants
catalog_dir = $(call systemd_dir,catalog_dir,catalog)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wundef -Wvla
OWN_CPPFLAGS := -I. -I$(BUILD) -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DLIBEXEC_DIR='"$(libexecdir)"'
OWN_CFLAGS := -std=gnu11 $(WARNINGS) -fPIE -fstack-protector-strong -fstack-clash-protection \
	-ffunction-sections -fdata-sections $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS)),,-D_FORTIFY_SOURCE=2)
OWN_LDFLAGS := -Wl,-z,relro,-z,now,-z,noexecstack,--gc-sections,--as-needed

TRACER := hook/watch/tracer
BPF_OBJECT := $(BUILD)/$(TRACER)/kernel/tracer.bpf.o
OWN_CPPFLAGS += -DBPF_OBJECT='"$(BPF_OBJECT)"'
# One object serves every architecture. It takes only generic types and numbers from this machine's headers.
BPF_CFLAGS = --target=bpfel -mcpu=v3 -std=gnu11 -ffreestanding -O2 -g -fdebug-compilation-dir=. -I. \
	$(filter-out -Wmissing-prototypes,$(WARNINGS)) $(filter -Werror,$(CFLAGS)) -idirafter /usr/include/$(shell $(CC_FOR_BUILD) -print-multiarch)
BPF_LIBRARY := $(if $(filter yes,$(BPF)),libbpf)

SOURCES := $(shell find generator probe hook -name '*.c' ! -name '*.bpf.c' | sort)
SOURCES := $(filter-out $(TRACER)/$(if $(BPF_LIBRARY),without-bpf,tracer).c,$(SOURCES))
objects = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %/main.c,$(filter $(1),$(SOURCES))))
GENERATED := $(addprefix $(BUILD)/,system-calls.inc system-calls-32.inc system-calls-x32.inc address-families.inc)
PROGRAMS := $(addprefix $(BUILD)/bin/,generator probe hook monitor watcher $(NAME))
CODES_PAGE := $(BUILD)/$(NAME).codes.7
HOOK_UNITS := $(basename $(notdir $(wildcard hook/units/*.in)))
FORMER_UNITS := $(NAME)-plan.path $(NAME)-forecast.service sandbox-check-discard@.service sandbox-check-discard@all.service
FORMER_PAGES := $(NAME).doors.7

.PHONY: all install uninstall clean FORCE
.DELETE_ON_ERROR:

all: $(PROGRAMS) $(CODES_PAGE)
	@$(if $(BPF_LIBRARY),,echo 'Built without eBPF, so "diagnose" and "harden" cannot watch the kernel. That needs libbpf and clang.')

# Each library uses only those before it.
$(BUILD)/libgenerator.a: $(call objects,generator/%)
$(BUILD)/libprobe.a: $(call objects,probe/%)
$(BUILD)/libhook.a: $(filter-out $(call objects,hook/cli/% hook/monitor/%),$(call objects,hook/%))
$(BUILD)/libcli.a: $(call objects,hook/cli/%)
LIBRARIES := $(BUILD)/libhook.a $(BUILD)/libprobe.a $(BUILD)/libgenerator.a

$(BUILD)/bin/generator: $(BUILD)/generator/main.o $(BUILD)/libgenerator.a
$(BUILD)/bin/generator: LINK = -pie $(shell $(PKG_CONFIG) --libs libcap inih)
$(BUILD)/bin/probe: $(BUILD)/probe/main.o $(BUILD)/libprobe.a $(BUILD)/libgenerator.a
# The probe parses no unit file, so --gc-sections leaves nothing that needs inih.
$(BUILD)/bin/probe: LINK = -static-pie
$(BUILD)/bin/hook: $(BUILD)/hook/main.o $(LIBRARIES)
$(BUILD)/bin/$(NAME): $(BUILD)/hook/cli/main.o $(BUILD)/libcli.a $(LIBRARIES)
$(BUILD)/bin/monitor: $(BUILD)/hook/monitor/main.o $(call objects,hook/monitor/%) $(LIBRARIES)
$(BUILD)/bin/watcher: $(BUILD)/hook/watcher/main.o $(LIBRARIES)
$(BUILD)/bin/hook $(BUILD)/bin/monitor: LINK = -pie $(shell $(PKG_CONFIG) --libs libsystemd libcap inih)
ALL_LIBS = $(shell $(PKG_CONFIG) --libs libsystemd libcap inih $(BPF_LIBRARY))
$(BUILD)/bin/watcher $(BUILD)/bin/$(NAME): LINK = -pie $(ALL_LIBS)

$(PROGRAMS):
	@mkdir -p $(@D)
	$(CC) $(OWN_CFLAGS) $(CFLAGS) $(OWN_LDFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/%.a:
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c $(BUILD)/settings | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(OWN_CPPFLAGS) $(CPPFLAGS) $(OWN_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/$(TRACER)/tracer.o: $(BPF_OBJECT)
$(BPF_OBJECT): $(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -c -o $@ $<

# PREFIX is compiled in, so "make" followed by "make install PREFIX=/usr" must build again.
SETTINGS := $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(libexecdir) $(VERSION) $(BPF)
$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@echo '$(SETTINGS)' | cmp -s - $@ || echo '$(SETTINGS)' >$@

macros_of = echo '\#include <$(1)>' | $(CC) $(CPPFLAGS) -D_GNU_SOURCE -E -dM -

$(BUILD)/system-calls.inc: $(BUILD)/settings
	$(call macros_of,sys/syscall.h) | sed -n 's/^#define __NR_\([a-z0-9_]*\) .*/\1/p' | \
		grep -vx -e syscalls -e arch_specific_syscall | LC_ALL=C sort | sed 's/.*/SYSTEM_CALL(&)/' >$@
	test -s $@

# The other ABIs of x86-64. These are empty on any other architecture.
$(BUILD)/system-calls-%.inc: $(BUILD)/settings
	$(call macros_of,asm/unistd_$*.h) 2>/dev/null | sed -n 's/^#define __NR_\([a-z0-9_]*\) \(.*\)/SYSTEM_CALL(\1, \2)/p' | LC_ALL=C sort >$@

$(BUILD)/address-families.inc: $(BUILD)/settings
	$(call macros_of,sys/socket.h) | sed -n 's/^#define \(AF_[A-Za-z0-9_]*\) .*/ADDRESS_FAMILY(\1)/p' | \
		grep -v -e AF_UNSPEC -e AF_MAX | LC_ALL=C sort >$@
	test -s $@

$(CODES_PAGE): man/print-codes-page.c generator/lib/finding/code.c $(wildcard generator/lib/finding/codes/*.def) | $(GENERATED)
	$(CC_FOR_BUILD) $(OWN_CPPFLAGS) -std=gnu11 $(WARNINGS) -ffunction-sections -Wl,--gc-sections -o $(BUILD)/print-codes-page $(filter %.c,$^)
	$(BUILD)/print-codes-page >$@

MAN_PAGES := $(wildcard man/*.[1-8]) $(CODES_PAGE)
man_path = $(DESTDIR)$(datadir)/man/man$(subst .,,$(suffix $(1)))/$(notdir $(1))

on_running_system = $(if $(DESTDIR),,$(1))

install: all
	install -D -t $(DESTDIR)$(libexecdir) $(addprefix $(BUILD)/bin/,generator probe hook monitor watcher) generator/reload-managers
	install -m 644 /dev/null $(DESTDIR)$(libexecdir)/plan
	for dir in $(system_generator_dir) $(user_generator_dir); do \
		install -d $(DESTDIR)$$dir && ln -sfr $(DESTDIR)$(libexecdir)/generator $(DESTDIR)$$dir/$(NAME)-generator || exit; \
	done
	$(RM) $(foreach dir,$(DESTDIR)$(system_unit_dir) $(DESTDIR)$(user_unit_dir) $(wants_dirs),$(addprefix $(dir)/,$(FORMER_UNITS)))
	for dir in $(system_unit_dir) $(user_unit_dir); do for unit in $(HOOK_UNITS); do \
		sed 's|@libexecdir@|$(libexecdir)|g; s|@bindir@|$(bindir)|g' hook/units/$$unit.in | install -D -m 644 /dev/stdin $(DESTDIR)$$dir/$$unit || exit; \
	done; done
	$(RM) $(DESTDIR)$(user_unit_dir)/$(NAME)-watch@.service
	for dir in $(wants_dirs); do install -d $$dir && ln -sf ../$(NAME)-monitor.service $$dir/ || exit; done
	install -D -m 644 -t $(DESTDIR)$(catalog_dir) probe/$(NAME).catalog
	install -D -t $(DESTDIR)$(bindir) $(BUILD)/bin/$(NAME)
	install -D -m 644 hook/cli/completion.bash $(DESTDIR)$(bash_completion)
	install -D -m 644 hook/cli/completion.zsh $(DESTDIR)$(zsh_completion)
	$(RM) $(foreach page,$(FORMER_PAGES),$(call man_path,$(page)))
	$(foreach page,$(MAN_PAGES),install -D -m 644 $(page) $(call man_path,$(page)) &&) true
	$(call on_running_system,generator/reload-managers installed)

uninstall:
	$(RM) $(foreach dir,etc run,$(DESTDIR)/$(dir)/systemd/*/*.*/$(NAME)-inspect.timer $(DESTDIR)/$(dir)/systemd/system/*.*/$(NAME)-watch@*.service)
	$(call on_running_system,generator/reload-managers removing)
	$(RM) $(addsuffix /$(NAME)-generator,$(DESTDIR)$(system_generator_dir) $(DESTDIR)$(user_generator_dir))
	$(RM) $(foreach dir,$(system_unit_dir) $(user_unit_dir),$(addprefix $(DESTDIR)$(dir)/,$(HOOK_UNITS)))
	$(RM) $(addsuffix /$(NAME)-monitor.service,$(wants_dirs))
	$(RM) $(DESTDIR)$(catalog_dir)/$(NAME).catalog $(foreach page,$(MAN_PAGES),$(call man_path,$(page)))
	$(RM) $(addprefix $(DESTDIR),$(bindir)/$(NAME) $(bash_completion) $(zsh_completion))
	$(RM) -r $(DESTDIR)$(libexecdir)
	$(call on_running_system,$(RM) -r /run/systemd/*-generators/$(NAME)-generator /run/$(NAME) /run/$(NAME)-inspect /run/$(NAME)-watch)

clean:
	$(RM) -r $(BUILD)

-include $(SOURCES:%.c=$(BUILD)/%.d) $(BPF_OBJECT:.o=.d)
-include tests/rules.mk .distro/rules.mk
