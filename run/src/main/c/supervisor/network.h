/* A network as other processes find it: a folder with a lock, which its JVM holds, and a folder for each host. */
#pragma once

#include <sys/types.h>

enum { MAX_HOSTS = 32 };

struct network {
    const char *folder;
    int lock;
    pid_t jvm; /* As it was when the network was found: 0 if none, and -1 if it is in another PID namespace. */

    /* The inodes of the hosts' network namespaces. We keep those open, so that no other gets the same number. */
    ino_t hosts[MAX_HOSTS];
    int host_count;
};

/* The same folder as Java's SocketFolder chooses. */
const char *runtime_folder(void);

/* The lock is -1 if there is no such network. */
struct network find_network(const char *folder);

/* Ends the programs on its hosts, and then the JVM, and removes its folder. Several processes may do this at once. */
void take_down(const struct network *network);
