# SPDX-License-Identifier: MIT
# Packaging, and the build for another architecture.

.PHONY: deb cross

DEB_DIR := $(BUILD)/deb

deb: build-packages
	@tests/install-packages build-essential debhelper
	$(RM) -r $(DEB_DIR)
	mkdir -p $(DEB_DIR)/source
	cp -R generator hook probe man Makefile README.md LICENSE .distro/debian $(DEB_DIR)/source
	sed -i '1s/@VERSION@/$(VERSION)/' $(DEB_DIR)/source/debian/changelog
	cd $(DEB_DIR)/source && env -u MAKEFLAGS -u BUILD -u PREFIX dpkg-buildpackage --build=binary --no-sign
	@ls $(DEB_DIR)/$(NAME)_*.deb

CROSS_ROOT := $(abspath $(BUILD))/aarch64/root

cross: build-packages
	@tests/install-packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross
	@.distro/fetch-libraries arm64 $(CROSS_ROOT)
	$(SUBMAKE) all BUILD=$(BUILD)/aarch64 CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar CFLAGS="-O2 -Werror" \
		CPPFLAGS="-isystem $(CROSS_ROOT)/usr/include" LDFLAGS="-L$(CROSS_ROOT)/lib -Wl,--allow-shlib-undefined"
