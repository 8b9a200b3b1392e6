/*
 * With an audit library, the loader fixes the size of static thread-local storage (TLS) before it has seen the
 * program's libraries. One that needs much, as jemalloc and ThreadSanitizer do, then fails to load. The space comes out
 * of every thread's stack, so it cannot be reserved for all programs. Such a program is therefore started again, before
 * any of its code has run, with a tunable that reserves what it needs.
 */
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "audit.h"

/* The loader has about 1.6 KB to spare, some of which dlopen needs. */
enum { SPARE_BYTES = 1024, MOST_SEGMENTS = 32 };

/* The loader ignores the first setting, by which we know our own entry. */
static const char TUNABLE[] = "GLIBC_TUNABLES=jroce=1:glibc.rtld.optional_static_tls=";

static char **arguments, **environment;
static unsigned long needed_bytes, reserved_bytes = SPARE_BYTES;
static bool may_restart;

void note_start(char **given_arguments, char **given_environment) {
    arguments = given_arguments;
    environment = given_environment;
    may_restart = true;
    if (*environment && starts_with(*environment, TUNABLE)) {
        reserved_bytes = 0;
        for (const char *digit = *environment + sizeof TUNABLE - 1; *digit; digit++) {
            reserved_bytes = reserved_bytes * 10 + *digit - '0';
        }
        /* Children must not inherit it. The list keeps its length, because the auxiliary vector follows it. */
        *environment = "JROCE_RESTARTED=1";
    }
}

void forbid_restart(void) {
    may_restart = false;
}

static long read_at(const char *path, long offset, void *room, size_t bytes) {
    long fd = system_call(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC);
    system_call(SYS_lseek, fd, offset, SEEK_SET);
    long result = system_call(SYS_read, fd, (long)room, bytes);
    system_call(SYS_close, fd, 0, 0);
    return result;
}

/* From the file, since a library need not map its program headers. */
static unsigned long tls_bytes(const char *path) {
    ElfW(Ehdr) file;
    ElfW(Phdr) segments[MOST_SEGMENTS];
    if (read_at(path, 0, &file, sizeof file) == sizeof file) {
        long count = read_at(path, file.e_phoff, segments, sizeof segments) / (long)sizeof *segments;
        for (long i = 0; i < count && i < file.e_phnum; i++) {
            if (segments[i].p_type == PT_TLS) {
                return segments[i].p_memsz + segments[i].p_align;
            }
        }
    }
    return 0;
}

static unsigned long auxiliary_value(char **environment_end, unsigned long type) {
    ElfW(auxv_t) *entry = (ElfW(auxv_t) *)(environment_end + 1);
    while (entry->a_type != type && entry->a_type != AT_NULL) {
        entry++;
    }
    return entry->a_un.a_val;
}

/* For a script, the kernel has put the interpreter's words in front. */
static char **original_arguments(const char *program) {
    char start[2], **words = arguments;
    if (read_at(program, 0, start, sizeof start) == sizeof start && start[0] == '#' && start[1] == '!') {
        while (*words && !equals(*words, program)) {
            words++;
        }
    }
    return words;
}

/* If this returns, the loader goes on, and says so if the space is too small. */
static void restart(unsigned long bytes) {
    size_t count = 0;
    while (environment[count]) {
        count++;
    }
    if (!auxiliary_value(&environment[count], AT_BASE)) {
        return; /* The loader was run as a program, as by ldd, and has taken some of the arguments. */
    }
    char tunable[PATH_BYTES], digits[24], *digit = &digits[sizeof digits - 1], *entries[count + 2];
    for (*digit = '\0'; bytes; bytes /= 10) {
        *--digit = '0' + bytes % 10;
    }
    join(tunable, TUNABLE, digit);
    entries[0] = tunable;
    for (size_t i = 0; i <= count; i++) {
        entries[i + 1] = environment[i];
    }
    const char *program = (const char *)auxiliary_value(&environment[count], AT_EXECFN);
    system_call(SYS_execve, (long)program, (long)original_arguments(program), (long)entries);
}

void reserve_static_tls(struct link_map *library) {
    if (may_restart && *library->l_name && dynamic_value(library, DT_FLAGS) & DF_STATIC_TLS) {
        needed_bytes += tls_bytes(library->l_name);
        if (needed_bytes > reserved_bytes) {
            restart(needed_bytes + SPARE_BYTES);
        }
    }
}
