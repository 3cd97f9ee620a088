# SPDX-License-Identifier: MIT
# Packaging, and the build for another architecture.

.PHONY: deb rpm cross cross-libraries

DISTRIBUTED := generator hook probe man Makefile README.md LICENSE
DEB_DIR := $(BUILD)/deb
RPM_DIR := $(abspath $(BUILD))/rpm

deb: build-packages
	@tests/install-packages build-essential debhelper
	$(RM) -r $(DEB_DIR)
	mkdir -p $(DEB_DIR)/source
	cp -R $(DISTRIBUTED) .distro/debian $(DEB_DIR)/source
	cd $(DEB_DIR)/source && env -u MAKEFLAGS -u BUILD -u PREFIX dpkg-buildpackage --build=binary --no-sign
	@ls $(DEB_DIR)/$(NAME)_$(VERSION)_*.deb

# On Debian, apt provides what the spec's BuildRequires name, and rpm cannot know of that.
on_debian = $(wildcard /etc/debian_version)

rpm: $(if $(on_debian),build-packages)
	@$(if $(on_debian),tests/install-packages rpm)
	$(RM) -r $(RPM_DIR)
	mkdir -p $(RPM_DIR)/SOURCES
	tar --create --gzip --transform 's,^,$(NAME)-$(VERSION)/,' --file $(RPM_DIR)/SOURCES/$(NAME)-$(VERSION).tar.gz $(DISTRIBUTED)
	env -u MAKEFLAGS -u BUILD -u PREFIX rpmbuild -bb $(if $(on_debian),--nodeps) --define '_topdir $(RPM_DIR)' --define '_rpmdir $(RPM_DIR)' \
		--define '_rpmfilename %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' --define 'package_version $(VERSION)' .distro/$(NAME).spec
	@ls $(RPM_DIR)/$(NAME)-$(VERSION)-*.rpm

CROSS_ROOT := $(abspath $(BUILD))/aarch64/root
CROSS_SETTINGS := BUILD=$(BUILD)/aarch64 PREFIX=/usr BPF=yes CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar CFLAGS="-O2 -Werror" \
	CPPFLAGS="-isystem $(CROSS_ROOT)/usr/include" LDFLAGS="-L$(CROSS_ROOT)/lib -Wl,--allow-shlib-undefined"

cross-libraries: build-packages
	@tests/install-packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	@.distro/fetch-libraries arm64 $(CROSS_ROOT)

cross: cross-libraries
	$(SUBMAKE) all $(CROSS_SETTINGS)
