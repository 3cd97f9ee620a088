# SPDX-License-Identifier: MIT
# "make rpm" builds this, and defines package_version. Build it on the distribution that is to install it: inih's soname
# is libinih.so.0 on Fedora and RHEL, and libinih.so.1 on Debian.

%global debug_package %{nil}
%global _build_id_links none
%global own_dir %{_prefix}/lib/%{name}
%global systemd_dir %{_prefix}/lib/systemd
%global settings BPF=yes PREFIX=%{_prefix} zsh_completion=%{_datadir}/zsh/site-functions/_%{name}

Name: systemd-sandbox-check
Version: %{package_version}
Release: 1%{?dist}
Summary: Refuse to start a service whose sandbox does not hold
License: MIT AND LGPL-2.1-or-later
Source0: %{name}-%{version}.tar.gz
ExclusiveArch: x86_64 aarch64
BuildRequires: clang
BuildRequires: gcc
# For the probe, which runs where there may be no C library.
BuildRequires: glibc-static
BuildRequires: make
BuildRequires: pkgconfig(inih)
BuildRequires: pkgconfig(libbpf) >= 1.0
BuildRequires: pkgconfig(libcap)
BuildRequires: pkgconfig(libsystemd)
Requires: systemd >= 252

%description
systemd starts a service even when its hardening does nothing: a mistyped
line, a kernel without the feature, a path that resolved elsewhere.

With X-SandboxCheck=yes in a unit, a probe tests each sandbox directive from
inside that unit's own sandbox before every start. If one does not hold, the
service does not start, and the journal says why and how to fix it.

When a sandbox holds and breaks its service, "diagnose" names the line at
fault and the smallest fix. For a service without one, "harden" writes and
proves it.

%prep
%setup -q

%build
%make_build %{settings}

%install
%make_install %{settings}

%post
%{own_dir}/reload-managers installed

%preun
if [ "$1" = 0 ]; then
    rm -f /etc/systemd/*/*.*/%{name}-inspect.timer /run/systemd/*/*.*/%{name}-inspect.timer
    rm -f /etc/systemd/system/*.*/%{name}-watch@*.service /run/systemd/system/*.*/%{name}-watch@*.service
    %{own_dir}/reload-managers removing
fi

%postun
[ "$1" != 0 ] || rm -rf /run/systemd/*-generators/%{name}-generator /run/%{name} /run/%{name}-inspect /run/%{name}-watch

%files
%license LICENSE
%doc README.md man/examples
%{_bindir}/%{name}
%{own_dir}
%{systemd_dir}/catalog/%{name}.catalog
%{systemd_dir}/system/*
%{systemd_dir}/user/*
%{systemd_dir}/system-generators/%{name}-generator
%{systemd_dir}/user-generators/%{name}-generator
%{_datadir}/bash-completion/completions/%{name}
%{_datadir}/zsh/site-functions/_%{name}
%{_mandir}/man?/%{name}*
