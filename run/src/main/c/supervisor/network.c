#include "network.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launch.h"

enum { POLL_MS = 10, PROGRAM_GRACE_MS = 2000, JVM_GRACE_MS = 8000 };

static unsigned long outer_uid(void) {
    unsigned long uid = getuid(), inside, outside, count;
    FILE *map = fopen("/proc/self/uid_map", "re");
    while (map && fscanf(map, "%lu %lu %lu", &inside, &outside, &count) == 3) {
        if (uid >= inside && uid - inside < count) {
            return outside + uid - inside;
        }
    }
    return uid;
}

const char *runtime_folder(void) {
    const char *chosen = getenv("JROCE_RUNTIME_DIR");
    const char *folder = chosen && *chosen ? chosen : formatted("/tmp/jroce-%lu", outer_uid());
    struct stat found;
    if (lstat(folder, &found) == 0 && (!S_ISDIR(found.st_mode) || found.st_uid != getuid() || found.st_mode & 077)) {
        fprintf(stderr, "jroce: %s must be a folder of your own, with mode 700\n", folder);
        exit(FAILED);
    }
    return *folder == '/' ? folder : formatted("%s/%s", getcwd(NULL, 0), folder);
}

/* The JVM locks the first byte. Whoever clears or removes the folder locks the second. */
static pid_t lock_holder(const struct network *network) {
    struct flock first_byte = {.l_type = F_WRLCK, .l_len = 1};
    if (fcntl(network->lock, F_GETLK, &first_byte) || first_byte.l_type == F_UNLCK) {
        return 0;
    }
    return first_byte.l_pid > 0 ? first_byte.l_pid : -1;
}

/* Any other holder of the lock is a new network with the same name. */
static bool is_running(const struct network *network) {
    return network->jvm > 0 && lock_holder(network) == network->jvm;
}

struct network find_network(const char *folder) {
    struct network network = {.folder = folder, .lock = open(formatted("%s/lock", folder), O_RDWR | O_CLOEXEC)};
    network.jvm = lock_holder(&network);
    /* Once the JVM has ended, its links may lead to a stranger with the same process ID. */
    while (network.host_count < MAX_HOSTS) {
        int namespace = open(formatted("%s/h%d/namespaces/net", folder, network.host_count), O_RDONLY | O_CLOEXEC);
        struct stat found;
        if (namespace < 0 || fstat(namespace, &found) || !is_running(&network)) {
            break;
        }
        network.hosts[network.host_count++] = found.st_ino;
    }
    return network;
}

static bool is_on_a_host(const struct network *network, pid_t pid) {
    char path[PATH_MAX];
    struct stat namespace;
    snprintf(path, sizeof path, "/proc/%d/ns/net", pid);
    if (stat(path, &namespace) == 0) {
        for (int i = 0; i < network->host_count; i++) {
            if (network->hosts[i] == namespace.st_ino) {
                return true;
            }
        }
    }
    return false;
}

/* Returns whether there was any. */
static bool signal_programs(const struct network *network, int signal) {
    bool found = false;
    DIR *processes = opendir("/proc");
    require(processes, "list the processes");
    for (struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = atoi(entry->d_name);
        found |= pid > 0 && pid != getpid() && is_on_a_host(network, pid) && kill(pid, signal) == 0;
    }
    closedir(processes);
    return found;
}

static void end_programs(const struct network *network) {
    bool is_any_left = signal_programs(network, SIGTERM);
    for (int waited_ms = 0; is_any_left && waited_ms < 2 * PROGRAM_GRACE_MS; waited_ms += POLL_MS) {
        usleep(POLL_MS * 1000);
        is_any_left = signal_programs(network, waited_ms < PROGRAM_GRACE_MS ? 0 : SIGKILL);
    }
}

static void end_jvm(const struct network *network) {
    for (int waited_ms = 0; is_running(network); waited_ms += POLL_MS) {
        int signal = waited_ms == 0 ? SIGTERM : waited_ms < JVM_GRACE_MS ? 0 : SIGKILL;
        require(kill(network->jvm, signal) == 0 || errno == ESRCH, "end the network");
        usleep(POLL_MS * 1000);
    }
}

/* A JVM that was killed leaves the sockets on which its NICs answered 'jroce stat'. */
static void remove_stat_sockets(const struct network *network) {
    char *start = formatted("%d-", network->jvm);
    DIR *runtime = opendir(formatted("%s/..", network->folder));
    for (struct dirent *entry; runtime && network->jvm && (entry = readdir(runtime));) {
        if (entry->d_type == DT_SOCK && !strncmp(entry->d_name, start, strlen(start))) {
            unlinkat(dirfd(runtime), entry->d_name, 0);
        }
    }
}

void take_down(const struct network *network) {
    end_programs(network);
    end_jvm(network);
    end_programs(network); /* More may have been started meanwhile. */
    remove_stat_sockets(network);
    struct stat lock;
    /* A lock file without a name shows that somebody else has removed the folder, which a new network may have now. */
    if (fcntl(network->lock, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = 1, .l_len = 1}) == 0 &&
        fstat(network->lock, &lock) == 0 && lock.st_nlink && !lock_holder(network)) {
        remove_folder(network->folder);
    }
}
