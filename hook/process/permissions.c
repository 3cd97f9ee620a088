/* SPDX-License-Identifier: MIT */

/* Repeats the kernel's check of modes, ACLs, capabilities and mount flags. */

#include <endian.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>

#include "generator/lib/model/sandbox.h"
#include "permissions.h"

#define ACL_ENTRIES_MAX 512

static void load_map(const HeldProcess *process, const char *name, Strv *ret) {
        _cleanup_free_ char *text = NULL;

        if (held_process_read(process, name, &text) >= 0)
                strv_split(ret, text, WHITESPACE);
}

void accessor_load(const HeldProcess *process, const HeldProcess *manager, Accessor *ret) {
        *ret = (Accessor){
                .uid = held_process_status_number(process, "Uid", 3),
                .gid = held_process_status_number(process, "Gid", 3),
                .capabilities = answer_from_status(process->status, ASK_EFFECTIVE_SET).value,
                .in_host_users = held_process_namespace(process, "user").inode ==
                        held_process_namespace(manager, "user").inode,
        };

        held_process_status_words(process, "Groups", &ret->groups);
        if (!ret->in_host_users) {
                load_map(process, "uid_map", &ret->uid_map);
                load_map(process, "gid_map", &ret->gid_map);
        }
}

void accessor_done(Accessor *a) {
        strv_done(&a->groups);
        strv_done(&a->uid_map);
        strv_done(&a->gid_map);
}

static bool is_mapped(const Strv *map, uint64_t id) {
        for (size_t i = 0; i + 2 < map->n; i += 3)
                if (id - strv_get_u64(map, i + 1) < strv_get_u64(map, i + 2))
                        return true;
        return false;
}

static bool is_capable(const Accessor *a, const Inode *inode, unsigned capability) {
        return capability_in(a->capabilities, capability) &&
                (a->in_host_users ||
                 (is_mapped(&a->uid_map, inode->st.stx_uid) && is_mapped(&a->gid_map, inode->st.stx_gid)));
}

static bool in_group(const Accessor *a, uint64_t gid) {
        _cleanup_free_ char *text = xformat("%" PRIu64, gid);

        return gid == a->gid || strv_contains(&a->groups, text);
}

/* For anybody but the owner. Negative if the file has no ACL. */
static int acl_grants(const Accessor *a, const Inode *inode, unsigned wanted) {
        _cleanup_free_ char *path = xformat("/proc/self/fd/%d", inode->fd);
        struct {
                struct posix_acl_xattr_header header;
                struct posix_acl_xattr_entry entries[ACL_ENTRIES_MAX];
        } acl;
        unsigned mask = inode->st.stx_mode >> 3;
        bool in_a_group = false;

        ssize_t size = getxattr(path, "system.posix_acl_access", &acl, sizeof(acl));
        if (size < (ssize_t) sizeof(acl.header))
                return -ENODATA;

        FOREACH_ARRAY(entry, acl.entries, ((size_t) size - sizeof(acl.header)) / sizeof(acl.entries[0])) {
                unsigned tag = le16toh(entry->e_tag), id = le32toh(entry->e_id);
                bool granted = (le16toh(entry->e_perm) & mask & wanted) == wanted;

                if (tag == ACL_USER && id == a->uid)
                        return granted;
                if ((tag == ACL_GROUP_OBJ && in_group(a, inode->st.stx_gid)) ||
                    (tag == ACL_GROUP && in_group(a, id))) {
                        if (granted)
                                return true;
                        in_a_group = true;
                }
        }
        return !in_a_group && (inode->st.stx_mode & wanted) == wanted;
}

static bool mode_grants(const Accessor *a, const Inode *inode, unsigned wanted) {
        unsigned mode = inode->st.stx_mode;

        if (inode->st.stx_uid == a->uid)
                return (mode >> 6 & wanted) == wanted;

        int r = mode & S_IRWXG ? acl_grants(a, inode, wanted) : -ENODATA;
        return r >= 0 ? r : (mode >> (in_group(a, inode->st.stx_gid) ? 3 : 0) & wanted) == wanted;
}

static bool is_permitted(const Accessor *a, const Inode *inode, int mode) {
        bool directory = S_ISDIR(inode->st.stx_mode);

        if (is_capable(a, inode, CAP_DAC_READ_SEARCH) && (directory ? !(mode & W_OK) : mode == R_OK))
                return true;
        if (is_capable(a, inode, CAP_DAC_OVERRIDE) &&
            (directory || !(mode & X_OK) || (inode->st.stx_mode & (S_IXUSR | S_IXGRP | S_IXOTH))))
                return true;
        return mode == F_OK || mode_grants(a, inode, (unsigned) mode);
}

int accessor_may(const Accessor *a, const Inode *inode, int mode) {
        for (const Inode *dir = inode->parent; dir; dir = dir->parent)
                if (dir->error >= 0 && S_ISDIR(dir->st.stx_mode) && !is_permitted(a, dir, X_OK))
                        return -EACCES;
        if (inode->error < 0)
                return inode->error;

        bool regular = S_ISREG(inode->st.stx_mode);
        if ((mode & X_OK) && regular && inode->mount && inode->mount->noexec)
                return -EACCES;
        if ((mode & W_OK) && (inode->st.stx_attributes & STATX_ATTR_IMMUTABLE))
                return -EPERM;
        if (!is_permitted(a, inode, mode))
                return -EACCES;

        /* Devices, sockets and FIFOs are writable on a read-only mount too. */
        if ((mode & W_OK) && (regular || S_ISDIR(inode->st.stx_mode)) && inode->mount &&
            inode->mount->read_only)
                return -EROFS;
        return 0;
}
