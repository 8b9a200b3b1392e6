#include "launch.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

void require(bool holds, const char *action) {
    if (!holds) {
        fprintf(stderr, "jroce: cannot %s: %s\n", action, strerror(errno));
        exit(FAILED);
    }
}

char *formatted(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text;
    require(vasprintf(&text, format, values) >= 0, "allocate memory");
    va_end(values);
    return text;
}

_Noreturn void exec_or_exit(char **words) {
    execvp(words[0], words);
    int error = errno;
    fprintf(stderr, "jroce: cannot run %s: %s\n", words[0], strerror(error));
    _exit(error == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

/* The service gets its own session, so that the terminal's signals, such as Ctrl-C, reach only the program. */
pid_t start_service(char **words, int *service_socket) {
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0, "make a socket pair");
    pid_t pid = fork();
    require(pid >= 0, "start the service");
    if (pid == 0) {
        setsid();
        dup2(ends[1], STDIN_FILENO);
        exec_or_exit(words);
    }
    close(ends[1]);
    *service_socket = ends[0];
    return pid;
}

char *own_path(void) {
    char *path = realpath("/proc/self/exe", NULL);
    require(path, "find jroce's libraries");
    return path;
}

void prepend(const char *variable, const char *entry) {
    const char *earlier = getenv(variable);
    if (!earlier || !*earlier) {
        setenv(variable, entry, true);
    } else if (strncmp(formatted("%s:", earlier), formatted("%s:", entry), strlen(entry) + 1)) {
        setenv(variable, formatted("%s:%s", entry, earlier), true);
    }
}

/* LD_LIBRARY_PATH serves a script that passes that variable on, and drops LD_AUDIT. */
void offer_device(const char *folder) {
    static const char *const LINKS[][2] = {{"libibverbs.so.1", "verbs"},
                                           {"libibverbs.so", "verbs"},
                                           {"librdmacm.so.1", "rdmacm"},
                                           {"librdmacm.so", "rdmacm"}};
    const char *libraries = dirname(own_path());
    for (size_t i = 0; i < sizeof LINKS / sizeof *LINKS; i++) {
        char *library = formatted("%s/libjroce-%s.so", libraries, LINKS[i][1]);
        require(symlink(library, formatted("%s/%s", folder, LINKS[i][0])) == 0 || errno == EEXIST,
                "link to the library");
    }
    prepend("LD_LIBRARY_PATH", folder);
    prepend("LD_AUDIT", formatted("%s/libjroce-audit.so", libraries));
    setenv("JROCE_SOCKET", formatted("%s/socket", folder), true);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *) {
    remove(path);
    return 0;
}

void remove_folder(const char *folder) {
    enum { MOST_OPEN_FOLDERS = 16 };
    nftw(folder, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

int end_as(int status) {
    if (WIFEXITED(status)) {
        return WEXITSTATUS(status);
    }
    sigset_t none;
    sigemptyset(&none);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
