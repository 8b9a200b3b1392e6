#include "namespaces.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch.h"

/* To send raw frames, change a host's network, go to another host and reach a program's memory. They count only inside
 * the user namespace. */
static const int CAPABILITIES[] = {CAP_NET_RAW,   CAP_NET_ADMIN,  CAP_NET_BIND_SERVICE,
                                   CAP_SYS_ADMIN, CAP_SYS_CHROOT, CAP_SYS_PTRACE};

/* Only root keeps its capabilities across exec, unless they are ambient. Posing as root would be simpler, but mpirun
 * and others refuse to run as root. */
static bool keep_capabilities(void) {
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];
    bool kept = syscall(SYS_capget, &header, sets) == 0;
    for (size_t i = 0; i < sizeof CAPABILITIES / sizeof *CAPABILITIES && kept; i++) {
        sets[0].inheritable |= 1u << CAPABILITIES[i];
        kept = syscall(SYS_capset, &header, sets) == 0 &&
               prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAPABILITIES[i], 0, 0) == 0;
    }
    return kept;
}

static bool write_file(const char *path, const char *text) {
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, text, strlen(text)) >= 0 && close(fd) == 0;
}

/* A child tries it, because this process stays in the user's network, where --metrics listens. */
static bool may_make_network(void) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        _exit(unshare(CLONE_NEWNET) == 0 ? 0 : errno);
    }
    require(child > 0 && waitpid(child, &status, 0) == child, "try a network namespace");
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EPERM;
    return errno == 0;
}

void gain_right_to_networks(void) {
    char *user = formatted("%1$u %1$u 1", geteuid()), *group = formatted("%1$u %1$u 1", getegid());
    if (may_make_network() || (unshare(CLONE_NEWUSER) == 0 && write_file("/proc/self/setgroups", "deny") &&
                               write_file("/proc/self/uid_map", user) && write_file("/proc/self/gid_map", group) &&
                               may_make_network() && keep_capabilities())) {
        return;
    }
    fprintf(stderr,
            "jroce: cannot make a network namespace: %s\n"
            "A network needs root, or user namespaces. To allow those:\n"
            "  on Ubuntu:   sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0\n"
            "  elsewhere:   sudo sysctl user.max_user_namespaces=1000\n"
            "  in Docker:   docker run --privileged\n"
            "'jroce run' needs neither, and gives one host a device.\n",
            strerror(errno));
    exit(FAILED);
}

static bool is_in(int namespace, const char *kind) {
    struct stat theirs, ours;
    return fstat(namespace, &theirs) == 0 && stat(formatted("/proc/self/ns/%s", kind), &ours) == 0 &&
           theirs.st_ino == ours.st_ino;
}

void enter_namespaces(const char *folder) {
    static const char *const KINDS[] = {"user", "net", "uts", "ipc", "mnt"};
    enum { COUNT = sizeof KINDS / sizeof *KINDS };
    int namespaces[COUNT];
    for (int i = 0; i < COUNT; i++) {
        namespaces[i] = open(formatted("%s/%s", folder, KINDS[i]), O_RDONLY | O_CLOEXEC);
        require(namespaces[i] >= 0, "reach the host");
    }
    char *working_folder = getcwd(NULL, 0);
    require(working_folder, "find the current folder");
    if (!is_in(namespaces[0], KINDS[0])) {
        require(setns(namespaces[0], CLONE_NEWUSER) == 0 && keep_capabilities(), "enter the network");
    }
    for (int i = 1; i < COUNT; i++) {
        require(setns(namespaces[i], 0) == 0, "enter the host");
    }
    require(chdir(working_folder) == 0, formatted("enter %s on the host", working_folder));
}
