/* SPDX-License-Identifier: MIT */

/* Units, changes to them, and the lines that make those changes. */

#pragma once

typedef struct FixCase {
        const char *name;
        const char *unit;
        /* "|" parts the denials, and "&" the changes of one. A change is a sign, a key, a space and an item.
         * The signs: + allow, * allow with a "-", - remove, ? optional, = set, ~ deny, ! spare. */
        const char *changes;
        const char *lines;
        const char
                *same_as; /* A unit that says the result without merging. A real manager compares the two. */
} FixCase;

/* clang-format off */
static const FixCase fix_cases[] = {
        { "a path is appended", "ReadWritePaths=/a", "*ReadWritePaths /b/|+ReadWritePaths /b|+ReadWritePaths /a",
          "ReadWritePaths=-/b", "ReadWritePaths=/a -/b" },
        { "a path below a granted one is dropped", "ProtectSystem=strict",
          "+ReadWritePaths /a/b/c|+ReadWritePaths /a/b|+ReadWritePaths /a/b-c|+ReadWritePaths /var/lib/x/y|+StateDirectory x",
          "StateDirectory=x\nReadWritePaths=/a/b\nReadWritePaths=/a/b-c",
          "ProtectSystem=strict\nStateDirectory=x\nReadWritePaths=/a/b /a/b-c" },
        { "but not if a read-only one is between", "ReadOnlyPaths=/ /a/b", "+ReadWritePaths /a|+ReadWritePaths /a/b/c",
          "ReadWritePaths=/a\nReadWritePaths=/a/b/c", NULL },
        { "nor below the unit's own, where a symlink may lead away", "ReadWritePaths=/a", "+ReadWritePaths /a/b",
          "ReadWritePaths=/a/b", NULL },
        { "a read-only entry on that very path goes", "ReadOnlyPaths=/a -/b/%i", "+ReadWritePaths /a",
          "ReadOnlyPaths=\nReadOnlyPaths=-/b/%i\nReadWritePaths=/a", "ReadOnlyPaths=-/b/a\nReadWritePaths=/a" },
        { "as does one in NoExecPaths=", "NoExecPaths=/ /a", "+ExecPaths /a|+ExecPaths /a/b",
          "NoExecPaths=\nNoExecPaths=/\nExecPaths=/a", "NoExecPaths=/\nExecPaths=/a" },
        { "a read-only bind mount becomes writable, and the others stay",
          "BindPaths=/w\nBindReadOnlyPaths=-/src:/a:norbind /b:/c:norbind", "+BindPaths /a",
          "BindPaths=\nBindPaths=/w\nBindReadOnlyPaths=/b:/c:norbind\nBindPaths=-/src:/a:norbind",
          "BindPaths=/w -/src:/a:norbind\nBindReadOnlyPaths=/b:/c:norbind" },
        { "a writable bind mount covers a read-only one", "ProtectHome=yes",
          "=ProtectHome tmpfs&+BindReadOnlyPaths /home/a|=ProtectHome tmpfs&+BindPaths /home/a|+BindReadOnlyPaths /home/a/b",
          "ProtectHome=tmpfs\nBindPaths=/home/a", "ProtectHome=tmpfs\nBindPaths=/home/a" },
        { "but not the other way round", "", "+BindReadOnlyPaths /a|+BindPaths /a/b",
          "BindPaths=/a/b\nBindReadOnlyPaths=/a", NULL },
        { "an empty tmpfs takes the place of an inaccessible path", "InaccessiblePaths=/srv /mnt",
          "-InaccessiblePaths /srv&+TemporaryFileSystem /srv&+BindPaths /srv/a|-InaccessiblePaths /srv&+TemporaryFileSystem /srv&+BindPaths /srv/b",
          "InaccessiblePaths=\nInaccessiblePaths=/mnt\nTemporaryFileSystem=/srv:ro\nBindPaths=/srv/a\nBindPaths=/srv/b",
          "InaccessiblePaths=/mnt\nTemporaryFileSystem=/srv:ro\nBindPaths=/srv/a /srv/b" },
        { "one denial's restriction yields to another's grant", "", "+ReadOnlyPaths /a|+ReadWritePaths /a", "ReadWritePaths=/a", NULL },
        { "a list is reset once for all its changes", "ReadWritePaths=/a /b /c %t/%i",
          "-ReadWritePaths /a|?ReadWritePaths /run/a|?ReadWritePaths /a|?ReadWritePaths /b",
          "ReadWritePaths=\nReadWritePaths=-/b\nReadWritePaths=/c\nReadWritePaths=-%t/%i", "ReadWritePaths=-/b /c -/run/a" },
        { "a path is within the root", "RootDirectory=/r", "+ReadWritePaths /r/a|+ReadWritePaths /b|+ReadWritePaths /r/a/c",
          "ReadWritePaths=+/b\nReadWritePaths=/r/a", "RootDirectory=/r\nReadWritePaths=+/b /r/a" },
        { "a path stays one literal path", "", "+ReadWritePaths /a /etc|+BindPaths /b:/etc|+ExecPaths /%h\\",
          "BindPaths=/b\\:/etc\nExecPaths=/%%h\\\\\nReadWritePaths=\"/a /etc\"", NULL },
        { "what is no path is left out", "",
          "+ReadWritePaths -/a|+ReadWritePaths +/a|+ReadWritePaths|+ReadWritePaths /../etc|+StateDirectory ../x|+StateDirectory /x|+BindPaths a",
          "", NULL },

        { "a device's rights are joined", "DevicePolicy=closed", "+DeviceAllow /dev/fuse r|+DeviceAllow /dev/fuse w|+DeviceAllow char-pts m",
          "DeviceAllow=/dev/fuse rw\nDeviceAllow=char-pts m", "DevicePolicy=closed\nDeviceAllow=/dev/fuse rw\nDeviceAllow=char-pts m" },
        { "a device is added to a list without a policy", "DeviceAllow=/dev/a rw", "+DeviceAllow /dev/a r|+DeviceAllow /dev/b r",
          "DeviceAllow=/dev/b r", "DeviceAllow=/dev/a rw\nDeviceAllow=/dev/b r" },
        { "and to the policy of PrivateDevices=", "PrivateDevices=yes", "+DeviceAllow /dev/b r", "DeviceAllow=/dev/b r", NULL },
        { "no first device closes the others", "ProtectClock=yes", "+DeviceAllow /dev/fuse rw", "", NULL },
        { "nor after PrivateDevices= has gone", "PrivateDevices=yes", "+DeviceAllow /dev/b r|=PrivateDevices no", "PrivateDevices=no", NULL },

        { "a call joins an allow list", "SystemCallFilter=@chown", "+SystemCallFilter chroot|+SystemCallFilter chown",
          "SystemCallFilter=chroot", "SystemCallFilter=@chown chroot" },
        { "also one with an answer of its own", "SystemCallFilter=@chown\nSystemCallFilter=~chroot:EPERM", "+SystemCallFilter chroot",
          "SystemCallFilter=chroot", "SystemCallFilter=@chown chroot" },
        { "a call leaves a deny list", "SystemCallFilter=~@swap chroot:EPERM mount:EPERM", "+SystemCallFilter swapon|+SystemCallFilter chroot",
          "SystemCallFilter=chroot\nSystemCallFilter=swapon", "SystemCallFilter=~swapoff mount:EPERM" },
        { "the last one leaves no filter", "SystemCallFilter=~chroot", "+SystemCallFilter chroot|+SystemCallFilter mount",
          "SystemCallFilter=chroot", "" },
        { "no name starts an allow list", "",
          "+SystemCallFilter mount|+SystemCallArchitectures x86|+RestrictAddressFamilies AF_UNIX|+RestrictNamespaces net|"
          "+CapabilityBoundingSet CAP_KILL|+RestrictNetworkInterfaces lo|+RestrictFileSystems ext4", "", NULL },
        { "a kill becomes an error", "SystemCallFilter=~mount chroot", "~SystemCallFilter mount:EPERM",
          "SystemCallFilter=~mount:EPERM", "SystemCallFilter=~mount:EPERM chroot" },
        { "what one denial keeps closed, another may need", "ProtectClock=yes",
          "=ProtectClock no&!SystemCallFilter adjtimex&~SystemCallFilter clock_adjtime:EPERM&~SystemCallFilter settimeofday:EPERM|"
          "=ProtectClock no&+SystemCallFilter clock_adjtime&~SystemCallFilter adjtimex:EPERM&~CapabilityBoundingSet CAP_WAKE_ALARM",
          "ProtectClock=no\nCapabilityBoundingSet=~CAP_WAKE_ALARM\nSystemCallFilter=~settimeofday:EPERM",
          "CapabilityBoundingSet=~CAP_WAKE_ALARM\nSystemCallFilter=~settimeofday:EPERM" },
        { "an architecture", "SystemCallArchitectures=native", "+SystemCallArchitectures x86",
          "SystemCallArchitectures=x86", "SystemCallArchitectures=native x86" },
        { "a family after none", "RestrictAddressFamilies=none", "+RestrictAddressFamilies AF_UNIX|+RestrictAddressFamilies AF_INET",
          "RestrictAddressFamilies=AF_INET\nRestrictAddressFamilies=AF_UNIX", "RestrictAddressFamilies=AF_INET AF_UNIX" },
        { "a family leaves a deny list", "RestrictAddressFamilies=~AF_NETLINK AF_PACKET", "+RestrictAddressFamilies AF_NETLINK",
          "RestrictAddressFamilies=AF_NETLINK", "RestrictAddressFamilies=~AF_PACKET" },
        { "a namespace after yes", "RestrictNamespaces=yes", "+RestrictNamespaces net|+RestrictNamespaces user",
          "RestrictNamespaces=net\nRestrictNamespaces=user", "RestrictNamespaces=net user" },
        { "a namespace leaves a deny list", "RestrictNamespaces=~net user", "+RestrictNamespaces net|+RestrictNamespaces pid",
          "RestrictNamespaces=net", "RestrictNamespaces=~user" },
        { "a capability joins the empty set", "CapabilityBoundingSet=", "+CapabilityBoundingSet CAP_KILL|~CapabilityBoundingSet CAP_CHOWN",
          "CapabilityBoundingSet=CAP_KILL", "CapabilityBoundingSet=CAP_KILL" },
        { "a capability leaves a deny list", "CapabilityBoundingSet=~CAP_KILL CAP_CHOWN", "+CapabilityBoundingSet CAP_KILL",
          "CapabilityBoundingSet=CAP_KILL", "CapabilityBoundingSet=~CAP_CHOWN" },
        { "the last one leaves all", "CapabilityBoundingSet=~CAP_CHOWN", "+CapabilityBoundingSet CAP_CHOWN|+CapabilityBoundingSet CAP_KILL",
          "CapabilityBoundingSet=CAP_CHOWN", "" },
        { "an ambient capability needs the bounding set", "CapabilityBoundingSet=CAP_CHOWN", "+AmbientCapabilities CAP_KILL",
          "AmbientCapabilities=CAP_KILL\nCapabilityBoundingSet=CAP_KILL", "AmbientCapabilities=CAP_KILL\nCapabilityBoundingSet=CAP_CHOWN CAP_KILL" },
        { "a secure bit goes", "SecureBits=noroot keep-caps-locked", "-SecureBits keep-caps-locked", "SecureBits=noroot", "SecureBits=noroot" },
        { "an address and a port", "IPAddressAllow=::1\nSocketBindDeny=any", "+IPAddressAllow 10.0.0.1|+SocketBindAllow ipv4:tcp:80",
          "IPAddressAllow=10.0.0.1\nSocketBindAllow=ipv4:tcp:80", "IPAddressAllow=::1 10.0.0.1\nSocketBindDeny=any\nSocketBindAllow=ipv4:tcp:80" },
        { "addresses are denied in place of a private network", "PrivateNetwork=yes", "=PrivateNetwork no&~IPAddressDeny any&+IPAddressAllow localhost",
          "PrivateNetwork=no\nIPAddressDeny=any\nIPAddressAllow=localhost", "IPAddressDeny=any\nIPAddressAllow=localhost" },
        { "unless another denial needs them all", "PrivateNetwork=yes",
          "=PrivateNetwork no&~IPAddressDeny any&+IPAddressAllow localhost|=PrivateNetwork no&!IPAddressDeny any", "PrivateNetwork=no", NULL },
        { "an interface and a file system join allow lists", "RestrictNetworkInterfaces=lo\nRestrictFileSystems=proc",
          "+RestrictNetworkInterfaces eth0|+RestrictFileSystems ext4", "RestrictFileSystems=ext4\nRestrictNetworkInterfaces=eth0",
          "RestrictNetworkInterfaces=lo eth0\nRestrictFileSystems=proc ext4" },
        { "and leave deny lists", "RestrictNetworkInterfaces=~lo eth0\nRestrictFileSystems=~proc ext4",
          "+RestrictNetworkInterfaces eth0|+RestrictFileSystems ext4", "RestrictFileSystems=ext4\nRestrictNetworkInterfaces=eth0",
          "RestrictNetworkInterfaces=~lo\nRestrictFileSystems=~proc" },
        { "a name is one item, and no keyword", "RestrictNamespaces=yes\nRestrictAddressFamilies=AF_UNIX\nCapabilityBoundingSet=",
          "+RestrictNamespaces no|+RestrictNamespaces net user|+RestrictAddressFamilies|+RestrictAddressFamilies none|+CapabilityBoundingSet ~",
          "", NULL },

        { "the highest of two limits", "MemoryMax=10M\nTasksMax=50%", "=MemoryMax 1G|=MemoryMax 512M|=TasksMax 16|=TasksMax infinity",
          "MemoryMax=1G\nTasksMax=infinity", "MemoryMax=1G\nTasksMax=infinity" },
        { "the highest soft and the highest hard limit", "", "=LimitNOFILE 64:4096|=LimitNOFILE 128",
          "LimitNOFILE=64:4096\nLimitNOFILE=128:4096", "LimitNOFILE=128:4096" },
        { "no limit goes down", "MemoryMax=1G", "=MemoryMax 512M", "", NULL },
        { "the loosest of two choices", "ProtectHome=yes", "=ProtectHome tmpfs|=ProtectHome no", "ProtectHome=no", "" },
        { "lists are emptied", "CapabilityBoundingSet=CAP_KILL\nSupplementaryGroups=a\nNetworkNamespacePath=/a",
          "=CapabilityBoundingSet|=SupplementaryGroups|=NetworkNamespacePath",
          "CapabilityBoundingSet=~\nNetworkNamespacePath=\nSupplementaryGroups=", "" },
        { "a key that is no directive", "", "=MountAPIVFS yes|=MountAPIVFS yes", "MountAPIVFS=yes", NULL },
        { "a value cannot add a line", "", "=MountAPIVFS yes\nUser=root|=RootDirectory /a\\|=User %u|=ProtectHome maybe", "", NULL },
};
/* clang-format on */
