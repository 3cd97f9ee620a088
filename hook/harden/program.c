/* SPDX-License-Identifier: MIT */

/* Reads the dynamic symbols. The file may be damaged or hostile, so no offset is trusted. */

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sys/capability.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "generator/lib/basic/fileio.h"
#include "program.h"

typedef struct Image {
        char *bytes;
        size_t size;
        mode_t mode;
} Image;

static void image_done(Image *image) {
        if (image->bytes)
                (void) munmap(image->bytes, image->size);
}

static int image_open(const char *path, Image *ret) {
        struct stat st;

        /* Opening a device could have an effect. */
        if (stat(path, &st) < 0)
                return negative_errno();
        if (!S_ISREG(st.st_mode) || st.st_size == 0)
                return -ENOEXEC;

        _cleanup_close_ int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (fd < 0 || fstat(fd, &st) < 0)
                return negative_errno();

        void *bytes = mmap(NULL, (size_t) st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (bytes == MAP_FAILED)
                return negative_errno();

        *ret = (Image){ .bytes = bytes, .size = (size_t) st.st_size, .mode = st.st_mode };
        return 0;
}

/* Copies an element of an array. False if the file ends before it does. */
static bool image_get(const Image *image, uint64_t array, uint64_t index, void *ret, size_t size) {
        if (array > image->size || index >= (image->size - array) / size)
                return false;

        memcpy(ret, image->bytes + array + index * size, size);
        return true;
}

/* "" if the section of strings has none there. */
static const char *image_string(const Image *image, const ElfW(Ehdr) * header, unsigned section,
                                uint64_t offset) {
        ElfW(Shdr) strings;

        if (!image_get(image, header->e_shoff, section, &strings, sizeof(strings)) ||
            strings.sh_offset > image->size || offset >= image->size - strings.sh_offset)
                return "";

        const char *s = image->bytes + strings.sh_offset + offset;
        return memchr(s, '\0', MIN(image->size - strings.sh_offset - offset, PATH_MAX)) ? s : "";
}

static void read_section(const Image *image, const ElfW(Ehdr) * header, const ElfW(Shdr) * section,
                         Program *p) {
        ElfW(Sym) symbol;
        ElfW(Dyn) entry;

        for (uint64_t i = 0; section->sh_type == SHT_DYNSYM && i < section->sh_size / sizeof(symbol) &&
             image_get(image, section->sh_offset, i, &symbol, sizeof(symbol));
             i++)
                if (symbol.st_shndx == SHN_UNDEF)
                        (void) map_add_key(&p->imports,
                                           image_string(image, header, section->sh_link, symbol.st_name));

        for (uint64_t i = 0; section->sh_type == SHT_DYNAMIC && i < section->sh_size / sizeof(entry) &&
             image_get(image, section->sh_offset, i, &entry, sizeof(entry));
             i++)
                if (entry.d_tag == DT_NEEDED)
                        strv_add(&p->libraries,
                                 image_string(image, header, section->sh_link, entry.d_un.d_val));

        if (streq(image_string(image, header, header->e_shstrndx, section->sh_name), ".go.buildinfo"))
                p->is_opaque = true;
}

static uint64_t file_capabilities(const char *path) {
        cap_t file = cap_get_file(path);
        uint64_t set = 0;
        cap_flag_value_t value;

        for (cap_value_t i = 0; file && i < 64; i++)
                if (cap_get_flag(file, i, CAP_PERMITTED, &value) >= 0 && value == CAP_SET)
                        set |= UINT64_C(1) << i;
        (void) cap_free(file);
        return set;
}

int program_read(const char *path, Program *p) {
        _cleanup_(image_done) Image image = { 0 };
        ElfW(Ehdr) header;
        ElfW(Shdr) section;

        int r = image_open(path, &image);
        if (r < 0)
                return r;
        if (!image_get(&image, 0, 0, &header, sizeof(header)) ||
            memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
                return -ENOEXEC;

        const bool is_native = header.e_ident[EI_CLASS] == (sizeof(long) == 8 ? ELFCLASS64 : ELFCLASS32);
        for (unsigned i = 0; is_native && i < header.e_shnum &&
             image_get(&image, header.e_shoff, i, &section, sizeof(section));
             i++)
                read_section(&image, &header, &section, p);

        p->is_opaque = p->is_opaque || p->libraries.n == 0;
        p->set_id = image.mode & (S_ISUID | S_ISGID);
        p->capabilities = file_capabilities(path);
        return 0;
}

void program_done(Program *p) {
        free(p->path);
        map_done(&p->imports);
        strv_done(&p->libraries);
}

const char *program_imports(const Program *p, const char *names) {
        const char *first = NULL;

        MAP_FOREACH(import, &p->imports)
                if (!isempty(import->key) && word_in(import->key, names) &&
                    (!first || strcmp(import->key, first) < 0))
                        first = import->key;
        return first;
}

void file_filter_mentioned(const char *path, Strv *strings) {
        _cleanup_(image_done) Image image = { 0 };
        _cleanup_(strv_done) Strv all = TAKE(*strings);

        if (image_open(path, &image) >= 0)
                STRV_FOREACH(s, &all)
                        if (memmem(image.bytes, image.size, *s, strlen(*s) + 1))
                                strv_add(strings, *s);
}
