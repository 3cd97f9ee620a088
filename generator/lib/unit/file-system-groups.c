/* SPDX-License-Identifier: MIT */

/* The file systems, in the groups that "systemd-analyze filesystems" lists. */

#include "groups.h"

enum {
        ANONYMOUS = 1 << 0,
        APPLICATION = 1 << 1,
        AUXILIARY_API = 1 << 2,
        BASIC_API = 1 << 3,
        COMMON_BLOCK = 1 << 4,
        HISTORICAL_BLOCK = 1 << 5,
        NETWORK = 1 << 6,
        PRIVILEGED_API = 1 << 7,
        SECURITY = 1 << 8,
        TEMPORARY = 1 << 9,
};

static const Group groups[] = {
        { .name = "@anonymous", .mask = ANONYMOUS },
        { .name = "@application", .mask = APPLICATION },
        { .name = "@auxiliary-api", .mask = AUXILIARY_API },
        { .name = "@basic-api", .mask = BASIC_API },
        { .name = "@common-block", .mask = COMMON_BLOCK },
        { .name = "@historical-block", .mask = HISTORICAL_BLOCK },
        { .name = "@known", .mask = GROUP_KNOWN },
        { .name = "@network", .mask = NETWORK },
        { .name = "@privileged-api", .mask = PRIVILEGED_API },
        { .name = "@security", .mask = SECURITY },
        { .name = "@temporary", .mask = TEMPORARY },
};

#define IN(n, g) \
        { .name = #n, .groups = (g) }

/* clang-format off */
static const Member members[] = {
        IN(adfs, 0), IN(affs, 0), IN(afs, NETWORK), IN(anon_inodefs, ANONYMOUS), IN(apparmorfs, SECURITY),
        IN(autofs, APPLICATION), IN(balloon-kvm, 0), IN(bcachefs, 0), IN(bdev, 0), IN(binder, 0),
        IN(binfmt_misc, AUXILIARY_API), IN(bpf, PRIVILEGED_API), IN(btrfs, COMMON_BLOCK),
        IN(btrfs_test_fs, 0), IN(ceph, NETWORK), IN(cgroup, BASIC_API), IN(cgroup2, BASIC_API),
        IN(cifs, NETWORK), IN(coda, 0), IN(configfs, AUXILIARY_API), IN(cpuset, 0), IN(cramfs, 0),
        IN(dax, 0), IN(debugfs, PRIVILEGED_API), IN(devmem, 0), IN(devpts, BASIC_API),
        IN(devtmpfs, BASIC_API), IN(dmabuf, 0), IN(ecryptfs, 0), IN(efivarfs, AUXILIARY_API), IN(efs, 0),
        IN(erofs, COMMON_BLOCK), IN(exfat, COMMON_BLOCK), IN(ext2, HISTORICAL_BLOCK),
        IN(ext3, HISTORICAL_BLOCK), IN(ext4, COMMON_BLOCK), IN(f2fs, COMMON_BLOCK), IN(fuse, APPLICATION),
        IN(fuseblk, 0), IN(fusectl, AUXILIARY_API), IN(gfs, NETWORK), IN(gfs2, NETWORK), IN(hostfs, 0),
        IN(hpfs, 0), IN(hugetlbfs, AUXILIARY_API), IN(iso9660, COMMON_BLOCK), IN(jffs2, 0),
        IN(minix, HISTORICAL_BLOCK), IN(mqueue, BASIC_API), IN(msdos, 0), IN(ncp, NETWORK),
        IN(ncpfs, NETWORK), IN(nfs, NETWORK), IN(nfs4, NETWORK), IN(nilfs2, 0), IN(nsfs, 0), IN(ntfs, 0),
        IN(ntfs3, COMMON_BLOCK), IN(ocfs2, NETWORK), IN(openpromfs, 0), IN(orangefs, NETWORK),
        IN(overlay, APPLICATION), IN(pidfs, 0), IN(pipefs, ANONYMOUS), IN(ppc-cmm, 0), IN(proc, BASIC_API),
        IN(pstore, PRIVILEGED_API), IN(pvfs2, NETWORK), IN(qnx4, 0), IN(qnx6, 0), IN(ramfs, TEMPORARY),
        IN(reiserfs, 0), IN(resctrl, 0), IN(rpc_pipefs, AUXILIARY_API), IN(secretmem, 0),
        IN(securityfs, AUXILIARY_API), IN(selinuxfs, SECURITY), IN(shiftfs, 0), IN(smackfs, SECURITY),
        IN(smb3, NETWORK), IN(smbfs, NETWORK), IN(sockfs, ANONYMOUS), IN(squashfs, COMMON_BLOCK),
        IN(sysfs, BASIC_API), IN(tmpfs, TEMPORARY), IN(tracefs, PRIVILEGED_API), IN(udf, COMMON_BLOCK),
        IN(usbdevfs, 0), IN(v9fs, 0), IN(vboxsf, 0), IN(vfat, COMMON_BLOCK), IN(xenfs, 0),
        IN(xfs, COMMON_BLOCK), IN(z3fold, 0), IN(zonefs, 0), IN(zsmalloc, 0),
};
/* clang-format on */

const NameTable file_system_table = { .groups = groups,
                                      .n_groups = ELEMENTSOF(groups),
                                      .members = members,
                                      .n_members = ELEMENTSOF(members) };
