/* Shows the device under /sys/class and /dev, by leading those paths into the service's folder. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "audit.h"

/* The service brings its files up to date when we connect, and then hangs up. */
static void await_files(void) {
    union {
        struct sockaddr_un address;
        char room[offsetof(struct sockaddr_un, sun_path) + PATH_BYTES];
    } service;
    service.address.sun_family = AF_UNIX;
    join(service.room + offsetof(struct sockaddr_un, sun_path), service_folder, "files.sock");
    long fd = system_call(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && system_call(SYS_connect, fd, (long)&service.address, sizeof service.address) == 0) {
        while (system_call(SYS_read, fd, (long)service.room, 1) == -EINTR) {
        }
    }
    system_call(SYS_close, fd, 0, 0);
}

static bool is_in(const char *path, const char *folder) {
    while (*folder && *path == *folder) {
        path++;
        folder++;
    }
    return !*folder && (!*path || *path == '/');
}

static bool is_devices(const char *path) {
    return path && (is_in(path, "/sys/class/infiniband") || is_in(path, "/sys/class/infiniband_verbs") ||
                    is_in(path, "/dev/infiniband"));
}

const char *redirect(const char *path, char room[PATH_BYTES]) {
    if (!is_devices(path) || !join(room, service_folder, path + 1)) {
        return path;
    }
    await_files();
    return room;
}

/* Each of these functions has at most five arguments, all in integer registers, so one type fits them all. */
typedef long any_function(long, long, long, long, long);

/* It stands apart, so that the calls for all other paths do not pay for its stack. */
__attribute__((noinline)) static long call_redirected(any_function *function, int path_index, long *arguments) {
    char room[PATH_BYTES];
    arguments[path_index] = (long)redirect((const char *)arguments[path_index], room);
    return function(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4]);
}

/* A function's name, and which of its arguments is the path. One with an older version elsewhere is listed twice. */
// clang-format off
#define EACH_FUNCTION(DO) \
    DO(open, 0, ) DO(open64, 0, ) DO(__open_2, 0, ) DO(__open64_2, 0, ) DO(fopen, 0, ) DO(fopen64, 0, ) \
    DO(openat, 1, ) DO(openat64, 1, ) DO(__openat_2, 1, ) DO(__openat64_2, 1, ) \
    DO(stat, 0, ) DO(stat64, 0, ) DO(lstat, 0, ) DO(lstat64, 0, ) DO(fstatat, 1, ) DO(fstatat64, 1, ) DO(statx, 1, ) \
    DO(__xstat, 1, ) DO(__xstat64, 1, ) DO(__lxstat, 1, ) DO(__lxstat64, 1, ) \
    DO(__fxstatat, 2, ) DO(__fxstatat64, 2, ) \
    DO(access, 0, ) DO(eaccess, 0, ) DO(euidaccess, 0, ) DO(faccessat, 1, ) \
    DO(getxattr, 0, ) DO(lgetxattr, 0, ) DO(listxattr, 0, ) DO(llistxattr, 0, ) \
    DO(opendir, 0, ) DO(scandir, 0, ) DO(scandir64, 0, ) DO(chdir, 0, ) \
    DO(glob, 0, ) DO(glob, 0, _again) DO(glob64, 0, ) DO(glob64, 0, _again) \
    DO(readlink, 0, ) DO(readlinkat, 1, ) DO(__readlink_chk, 0, ) \
    DO(realpath, 0, ) DO(realpath, 0, _again) DO(__realpath_chk, 0, ) DO(canonicalize_file_name, 0, )
// clang-format on

#define DEFINE(name, path_index, suffix)                                                                               \
    static any_function *original_##name##suffix;                                                                      \
    static long wrapped_##name##suffix(long a, long b, long c, long d, long e) {                                       \
        long arguments[] = {a, b, c, d, e};                                                                            \
        return is_devices((const char *)arguments[path_index])                                                         \
                   ? call_redirected(original_##name##suffix, path_index, arguments)                                   \
                   : original_##name##suffix(a, b, c, d, e);                                                           \
    }
#define LIST(name, path_index, suffix) {#name, wrapped_##name##suffix, (void **)&original_##name##suffix},

EACH_FUNCTION(DEFINE)

void wrap_path_functions(struct link_map *libc) {
    static const struct wrapper wrappers[] = {EACH_FUNCTION(LIST)};
    wrap_functions(libc, wrappers, sizeof wrappers / sizeof *wrappers);
}
