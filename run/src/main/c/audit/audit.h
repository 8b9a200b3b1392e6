/*
 * The audit library, which the loader puts into every process of a run; see rtld-audit(7). It uses no C library,
 * because the loader would map a second copy for it in each of those processes.
 */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

enum { PATH_BYTES = 512 };

/* The folder of the service, from JROCE_SOCKET, with a slash at its end. Empty without that variable. */
extern char service_folder[PATH_BYTES];

bool starts_with(const char *text, const char *start);

bool equals(const char *left, const char *right);

/* Returns false if the two do not fit. */
bool join(char result[PATH_BYTES], const char *first, const char *second);

/* Returns the result, or a negative errno. The program's errno stays as it was. */
long system_call(long number, long a, long b, long c);

/* The value of an entry in the dynamic section, or 0 if there is none. */
uintptr_t dynamic_value(struct link_map *library, long tag);

struct wrapper {
    const char *name;
    void *function;
    void **original;
};

/* Makes these functions of the C library resolve to their wrappers from now on. */
void wrap_functions(struct link_map *libc, const struct wrapper *wrappers, size_t count);

/* Leads the C library's functions for paths to the device's files. */
void wrap_path_functions(struct link_map *libc);

/* Returns the path itself, unless it is one of the device's. */
const char *redirect(const char *path, char room[PATH_BYTES]);

void wrap_getifaddrs(struct link_map *libc);

void note_libfabric(struct link_map *library);

void note_start(char **arguments, char **environment);

/* May start the program again. */
void reserve_static_tls(struct link_map *library);

void forbid_restart(void);
