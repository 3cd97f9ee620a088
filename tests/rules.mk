# SPDX-License-Identifier: MIT
# The targets for development. Each installs the Debian packages that it lacks.

BUILD_PACKAGES := gcc libc6-dev pkgconf libsystemd-dev libinih-dev libcap-dev libbpf-dev clang
CHECK_PACKAGES := binutils jq mandoc systemd
HOST_TESTS := $(patsubst tests/host/%.c,$(BUILD)/bin/%,$(wildcard tests/host/*.c))
FUZZERS := $(patsubst tests/fuzz/%.c,$(BUILD)/bin/%,$(wildcard tests/fuzz/*.c))
TEST_LIBRARIES := $(addprefix $(BUILD)/tests/recording/,recording.o recorded-event.o) $(BUILD)/libcli.a $(LIBRARIES)
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -U_FORTIFY_SOURCE
C_FILES = $(shell find generator probe hook man tests -name '*.[ch]' | sort)
SHELL_FILES = $(shell grep -rlE '^(\#!/bin/(ba)?sh|\# shellcheck shell=)' .ci .distro generator hook tests | sort)

SUBMAKE = $(MAKE) --silent --no-print-directory --jobs=$(shell nproc)
export BUILD_ABSOLUTE := $(abspath $(BUILD))

.PHONY: check coverage recordings recordings-of-denials test test-sweeps test-arm64 test-versions test-parser survey survey-gate survey-harden survey-release demo bench fuzz lint format
.PHONY: build-packages check-packages check-build host-tests fuzzers fuzz-build stage stage-release stage-package stage-recording

build-packages:
	@tests/install-packages $(BUILD_PACKAGES)

$(HOST_TESTS): $(BUILD)/bin/%: $(BUILD)/tests/host/%.o $(TEST_LIBRARIES)
$(FUZZERS): $(BUILD)/bin/%: $(BUILD)/tests/fuzz/%.o $(TEST_LIBRARIES)
$(FUZZERS): OWN_LDFLAGS += -fsanitize=fuzzer
$(HOST_TESTS) $(FUZZERS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(OWN_LDFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

# The probe is static, which ASan cannot be. Its code is in the test programs.
host-tests: $(HOST_TESTS) $(filter-out %/probe,$(PROGRAMS)) $(BUILD)/probe/main.o $(CODES_PAGE)
fuzzers: $(FUZZERS)

# The input is text, so tracing comparisons of numbers would find little, at several times the cost.
fuzz-build: build-packages
	@tests/install-packages clang libclang-rt-dev
	@$(SUBMAKE) fuzzers BUILD=$(BUILD)/fuzz PREFIX=/usr CC=clang WARNINGS= \
		CFLAGS="$(SANITIZE) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp"

fuzz: fuzz-build
	@! BUILD=$(BUILD_ABSOLUTE) tests/fuzz/run | tee /dev/stderr | grep -q '^not ok'

GUEST_PROGRAMS := $(addprefix $(BUILD)/bin/,bypass-witness load traced-acts trace-events)
$(BUILD)/bin/bypass-witness: $(BUILD)/tests/guest/bypass-witness.o
$(BUILD)/bin/load: $(BUILD)/tests/bench/load.o
$(BUILD)/bin/traced-acts: $(BUILD)/tests/guest/traced-acts.o
$(BUILD)/bin/trace-events: $(BUILD)/tests/guest/trace-events.o $(LIBRARIES)
$(GUEST_PROGRAMS):
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(OWN_LDFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

$(BUILD)/bin/record-denials: $(addprefix $(BUILD)/tests/recording/,record-denials.o recorded-event.o recording.o) $(LIBRARIES)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(OWN_LDFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

# What the guests get installed.
STAGE_DIR := $(BUILD_ABSOLUTE)/stage
GUEST_TESTS := $(addprefix $(BUILD)/guest/bin/,test-against-systemd test-fix test-vocabulary record-denials $(notdir $(GUEST_PROGRAMS)))
stage: build-packages
	@echo "Building..."
	@$(RM) -r $(STAGE_DIR)
	@$(SUBMAKE) install $(GUEST_TESTS) BUILD=$(BUILD)/guest DESTDIR=$(STAGE_DIR) PREFIX=/usr LDFLAGS=tests/guest/older-libc.c
	@install -D -t $(STAGE_DIR)/opt/tests $(GUEST_TESTS)

# $(call build_revision,REVISION,FOLDER,TARGETS): from git, so that a package cannot depend on a file that was never committed.
build_revision = $(RM) -r $(2) && mkdir -p $(2) && git archive $(1) | tar --extract --directory $(2) && \
	{ env -u MAKEFLAGS -u BUILD make -C $(2) $(3) >$(2).log 2>&1 || { cat $(2).log; exit 1; }; }

# What the tests upgrade from, and what the survey compares with. What the first release stored must still be read.
FIRST_RELEASE := 2f3a01b
LAST_RELEASE := 9cfebbf

$(BUILD)/release-%.deb:
	@echo "Building the release $*..."
	@$(call build_revision,$*,$(BUILD)/release-$*,deb)
	@cp $(BUILD)/release-$*/.build/deb/$(NAME)_*.deb $@

stage-release: stage $(BUILD)/release-$(LAST_RELEASE).deb
	@install -D -m 644 $(BUILD)/release-$(LAST_RELEASE).deb $(STAGE_DIR)/opt/package/release.deb

stage-package: stage-release $(BUILD)/release-$(FIRST_RELEASE).deb
	@install -m 644 $(BUILD)/release-$(FIRST_RELEASE).deb $(STAGE_DIR)/opt/package/first.deb
	@tests/install-packages lintian
	@echo "Building the packages..."
	@$(call build_revision,HEAD,$(BUILD)/head,deb rpm)
	@install -m 644 $(BUILD)/head/.build/deb/$(NAME)_*.deb $(STAGE_DIR)/opt/package/new.deb
	@install -m 644 $(BUILD)/head/.build/rpm/$(NAME)-*.rpm $(STAGE_DIR)/opt/package/new.rpm
	rpm --query --package --requires $(STAGE_DIR)/opt/package/new.rpm | grep '^libinih\.so'
	lintian --allow-root --fail-on error,warning $(BUILD)/head/.build/deb/*.deb

# Only unpacked, because installing bookworm's package would start a server. Later releases have a package of this name.
$(BUILD)/tools/promtool:
	@mkdir -p $(@D)
	@cd $(@D) && apt-get -qq -o APT::Sandbox::User=$$(id -un) download $$(apt-cache search --names-only '^promtool$$' | grep -o '^promtool' || echo prometheus)
	@dpkg-deb --fsys-tarfile $(@D)/prom*.deb | tar --extract --touch --directory $(@D) --strip-components=3 ./usr/bin/promtool
	@$(RM) $(@D)/prom*.deb

check-packages: build-packages $(BUILD)/tools/promtool
	@tests/install-packages $(CHECK_PACKAGES)

check-build: check-packages
	@$(SUBMAKE) host-tests BUILD=$(BUILD)/sanitize PREFIX=/usr CFLAGS="$(SANITIZE)"

RUN_TESTS = env -u MAKEFLAGS BUILD=$(BUILD_ABSOLUTE) STAGE=$(STAGE_DIR)

check: check-build
	@$(RUN_TESTS) GROUP=host tests/run

coverage: check-packages
	@$(SUBMAKE) host-tests BUILD=$(BUILD)/coverage PREFIX=/usr CFLAGS="-O0 --coverage -U_FORTIFY_SOURCE"
	@find $(BUILD)/coverage -name '*.gcda' -delete
	@$(RUN_TESTS) GROUP=host BIN=$(BUILD_ABSOLUTE)/coverage/bin tests/run | tail -n 1
	@tests/host/coverage $(BUILD)/coverage 85 generator/lib/model generator/lib/finding generator/lib/policy probe/rules

RECORDERS := $(BUILD)/bin/recording-probe $(BUILD)/bin/recording-command
$(BUILD)/bin/recording-probe: $(BUILD)/probe/main.o
$(BUILD)/bin/recording-probe: LINK = -static-pie
$(BUILD)/bin/recording-command: $(BUILD)/hook/cli/main.o
$(BUILD)/bin/recording-command: LINK = -pie $(ALL_LIBS)
$(RECORDERS): $(BUILD)/tests/recording/record-rules.o $(TEST_LIBRARIES)
	$(CC) $(CFLAGS) $(OWN_LDFLAGS) $(LDFLAGS) -Wl,--wrap=rules_run -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LINK)

stage-recording recordings: STAGE_DIR := $(BUILD_ABSOLUTE)/stage-recording
stage-recording: stage
	@$(SUBMAKE) $(addprefix $(BUILD)/guest/bin/,$(notdir $(RECORDERS))) BUILD=$(BUILD)/guest PREFIX=/usr LDFLAGS=tests/guest/older-libc.c
	@install $(BUILD)/guest/bin/recording-probe $(STAGE_DIR)/usr/lib/$(NAME)/probe
	@install $(BUILD)/guest/bin/recording-command $(STAGE_DIR)/usr/bin/$(NAME)

recordings: stage-recording
	@STAGE=$(STAGE_DIR) tests/recording/record $(SUITE)

recordings-of-denials: stage
	@printf '%s\n' $(or $(SUITE),bookworm trixie) | STAGE=$(STAGE_DIR) xargs -P 2 -I {} tests/recording/record-denials {} $(or $(KIND),files calls)

# $(call if_group,GROUP,TARGET): the target, if that group is to run.
if_group = $(if $(filter $(1),$(or $(GROUP),$(1))),$(2))

test: stage $(call if_group,host,check-build) $(call if_group,fuzz,fuzz-build) $(call if_group,package upgrade,stage-package)
	@$(RUN_TESTS) tests/run

# Outside "make test". Each takes some minutes, after building its guest once.
test-sweeps: stage
	@STAGE=$(STAGE_DIR) tests/guest/run $(if $(SUITE),--suite $(SUITE)) --sweeps

ARM64_TESTS := $(addprefix $(BUILD)/aarch64/bin/,traced-acts trace-events)
test-arm64: cross-libraries
	@$(RM) -r $(STAGE_DIR)-arm64
	@$(SUBMAKE) install $(ARM64_TESTS) $(CROSS_SETTINGS) DESTDIR=$(STAGE_DIR)-arm64
	@install -D -t $(STAGE_DIR)-arm64/opt/tests $(ARM64_TESTS)
	@STAGE=$(STAGE_DIR)-arm64 tests/guest/run --suite trixie-arm64 $(or $(GROUP),headline directives system-calls tracer)

VERSION_GROUPS := headline directives system-calls parser dropped-lines exec-start-pre newer-systemd tracer
test-versions: stage
	@status=0; for suite in $(or $(SUITE),bookworm-backports forky); do \
		STAGE=$(STAGE_DIR) tests/guest/run --suite $$suite $(or $(GROUP),$(VERSION_GROUPS)) || status=1; \
	done; exit $$status

test-parser: stage
	@STAGE=$(STAGE_DIR) tests/guest/run $(if $(SUITE),--suite $(SUITE)) --script tests/guest/parser-at-length.sh

survey: survey-gate survey-harden

survey-gate: stage
survey-release: stage-release
survey-gate survey-release:
	@STAGE=$(STAGE_DIR) tests/guest/run --suite trixie-servers --script tests/guest/survey.sh

survey-harden: stage
	@tests/guest/fetch-package-tests $(STAGE_DIR)/opt/package-tests apache2 bind9 haproxy nginx pgbouncer vsftpd
	@STAGE=$(STAGE_DIR) tests/guest/run --suite trixie-servers --guests 2 harden-daemons harden-survey

demo: stage
	@STAGE=$(STAGE_DIR) tests/guest/demo

bench: stage
	@STAGE=$(STAGE_DIR) tests/bench/run $(if $(SUITE),--suite $(SUITE)) $(PART)

lint: build-packages $(CODES_PAGE)
	@tests/install-packages clang-format clang-tidy shellcheck mandoc
	clang-format --dry-run --Werror $(C_FILES)
	shellcheck --external-sources $(SHELL_FILES)
	mandoc -Tlint -Wwarning $(MAN_PAGES)
	$(SUBMAKE) all host-tests BUILD=$(BUILD)/strict CFLAGS="-O2 -Werror"
	printf '%s\n' $(filter-out %.bpf.c,$(filter %.c,$(C_FILES))) | xargs -P $(shell nproc) -I {} \
		clang-tidy --quiet {} -- -std=gnu11 -I$(BUILD)/strict $(OWN_CPPFLAGS) 2>$(BUILD)/clang-tidy.log
	clang-tidy --quiet $(filter %.bpf.c,$(C_FILES)) -- $(BPF_CFLAGS) 2>>$(BUILD)/clang-tidy.log

format:
	clang-format -i $(C_FILES)

-include $(wildcard $(BUILD)/tests/*/*.d)
