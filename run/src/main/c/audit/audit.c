/* What the loader calls: for each library that it looks for, and for each that it has mapped. */
#include "audit.h"

#define EXPORTED __attribute__((visibility("default")))

char service_folder[PATH_BYTES];

static char verbs_library[PATH_BYTES], cm_library[PATH_BYTES];

bool starts_with(const char *text, const char *start) {
    while (*start && *text == *start) {
        text++;
        start++;
    }
    return !*start;
}

bool equals(const char *left, const char *right) {
    return starts_with(left, right) && starts_with(right, left);
}

bool join(char result[PATH_BYTES], const char *first, const char *second) {
    size_t length = 0;
    for (; *first && length < PATH_BYTES - 1; first++) {
        result[length++] = *first;
    }
    for (; *second && length < PATH_BYTES - 1; second++) {
        result[length++] = *second;
    }
    result[length] = '\0';
    return !*first && !*second;
}

static const char *file_name(const char *path) {
    const char *name = path;
    for (; *path && *path != ':'; path++) {
        name = *path == '/' ? path + 1 : name;
    }
    return name;
}

static void copy_folder(char result[PATH_BYTES], const char *path) {
    size_t length = file_name(path) - path;
    join(result, path, "");
    result[length < PATH_BYTES ? length : 0] = '\0';
}

/* The other libraries are beside this one, whose path is in the list. */
static void find_libraries(const char *audit_list) {
    for (const char *entry = audit_list; *entry; entry++) {
        if ((entry == audit_list || entry[-1] == ':') && starts_with(file_name(entry), "libjroce-audit.so")) {
            char folder[PATH_BYTES];
            copy_folder(folder, entry);
            join(verbs_library, folder, "libjroce-verbs.so");
            join(cm_library, folder, "libjroce-rdmacm.so");
        }
    }
}

__attribute__((constructor)) static void read_environment(int, char **arguments, char **environment) {
    note_start(arguments, environment);
    for (char **entry = environment; *entry; entry++) {
        if (starts_with(*entry, "LD_AUDIT=")) {
            find_libraries(*entry + sizeof "LD_AUDIT");
        } else if (starts_with(*entry, "JROCE_SOCKET=")) {
            copy_folder(service_folder, *entry + sizeof "JROCE_SOCKET");
        }
    }
}

EXPORTED unsigned la_version(unsigned loaders_version) {
    return loaders_version < LAV_CURRENT ? loaders_version : LAV_CURRENT;
}

/* This comes before DT_RPATH and LD_LIBRARY_PATH, and also sees a dlopen with a full path. */
EXPORTED char *la_objsearch(const char *wanted, uintptr_t *, unsigned stage) {
    if (stage == LA_SER_ORIG && *verbs_library) {
        if (starts_with(file_name(wanted), "libibverbs.so")) {
            return verbs_library;
        }
        if (starts_with(file_name(wanted), "librdmacm.so")) {
            return cm_library;
        }
    }
    return (char *)wanted;
}

static void keep_memory(void) {}

/* valgrind has the C library free its memory at exit. With any audit library, some of that memory is the loader's and
 * not malloc's, and valgrind would blame the program for an invalid free. */
static void disable_freeres(struct link_map *libc) {
    static void *original;
    static const struct wrapper wrapper = {"__libc_freeres", keep_memory, &original};
    wrap_functions(libc, &wrapper, 1);
}

/* Nothing has been bound to the library yet. */
EXPORTED unsigned la_objopen(struct link_map *library, Lmid_t namespace, uintptr_t *) {
    const char *name = file_name(library->l_name);
    if (starts_with(name, "vgpreload_core")) {
        forbid_restart(); /* The program would run without valgrind, and nobody would notice. */
    }
    if (namespace != LM_ID_BASE) {
        return 0;
    }
    reserve_static_tls(library);
    if (!*service_folder) {
        return 0;
    }
    if (equals(name, "libc.so.6")) {
        wrap_path_functions(library);
        wrap_getifaddrs(library);
        disable_freeres(library);
    } else if (starts_with(name, "libfabric.so") || starts_with(name, "libverbs-fi.so")) {
        note_libfabric(library);
    }
    return 0;
}

/* The first time that the libraries are consistent, their own code is about to run. */
EXPORTED void la_activity(uintptr_t *, unsigned activity) {
    if (activity == LA_ACT_CONSISTENT) {
        forbid_restart();
    }
}
