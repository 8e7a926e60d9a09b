#include "preload/stack/module_file.h"

#include "preload/definitions.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static struct string build_id_of(const struct dl_phdr_info *info) {
    for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum;
         part++) {
        if (part->p_type != PT_NOTE) continue;
        const char *notes = (const char *)(info->dlpi_addr + part->p_vaddr);
        size_t pad = part->p_align == 8 ? 7 : 3;
        for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= part->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);
            size_t data_at = (at + sizeof *note + note->n_namesz + pad) & ~pad;
            if (data_at + note->n_descsz > part->p_memsz) break;
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
                memcmp(note + 1, "GNU", 4) == 0)
                return (struct string){notes + data_at, note->n_descsz};
            at = (data_at + note->n_descsz + pad) & ~pad;
        }
    }
    return (struct string){0};
}

bool module_file_has_symbol(const struct dl_phdr_info *info, const char *name) {
    const ElfW(Dyn) *entry = NULL;
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    uintptr_t names = 0, size = 0;
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB) names = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
    }
    if (!names) return false;
    /* The dynamic loader has added the bias already, unless the section is read-only. */
    if (names < info->dlpi_addr) names += info->dlpi_addr;
    return memmem((const char *)names, size, name, strlen(name) + 1) != NULL;
}

/* The kernel's name for the file at an address, to be freed; NULL when there is none. A relative
 * name means nothing once the program has changed its folder, and /proc/self/exe is another file
 * under valgrind or when the dynamic loader is run as a command. */
static char *mapped_path(uintptr_t address) {
    FILE *maps = fopen("/proc/thread-self/maps", "rce");
    if (!maps) return NULL;
    char *line = NULL, *path = NULL;
    for (size_t room = 0; getline(&line, &room, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (address < start || address >= end) continue;
        if ((rest = strchr(rest, '/'))) path = strndup(rest, strcspn(rest, "\n"));
        break;
    }
    free(line);
    fclose(maps);
    return path;
}

static struct string without_deleted_mark(const char *path) {
    static const char mark[] = " (deleted)";
    struct string name = string_of(path);
    if (name.size > strlen(mark) && strcmp(path + name.size - strlen(mark), mark) == 0)
        name.size -= strlen(mark);
    return name;
}

uint32_t module_file_define(const struct dl_phdr_info *info, uintptr_t address) {
    const char *name = *info->dlpi_name ? info->dlpi_name : program_invocation_name;
    char *mapped = *info->dlpi_name == '/' ? NULL : mapped_path(address);
    const char *path = mapped ? mapped : name;
    struct stat file = {0};
    stat(path, &file); /* fails for a deleted one, so that no successor is taken for it */
    struct record record = {.kind = RECORD_MODULE,
                            .module = {.path = without_deleted_mark(path),
                                       .build_id = build_id_of(info),
                                       .load_bias = info->dlpi_addr,
                                       .file_size = (uint64_t)file.st_size,
                                       .file_mtime_ns = (uint64_t)file.st_mtim.tv_sec * 1000000000 +
                                                        (uint64_t)file.st_mtim.tv_nsec}};
    uint32_t id = define(&record);
    free(mapped);
    return id;
}
