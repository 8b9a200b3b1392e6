/*
 * jroce-net up SERVICE...
 * jroce-net exec [--name NAME] HOST [--] PROGRAM...
 * jroce-net down [--name NAME]
 *
 * The parts of 'jroce net' that a JVM cannot do, or not quickly enough. A process with several threads cannot enter a
 * user namespace, and one that has been killed cannot clean up.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch.h"
#include "namespaces.h"
#include "network.h"

static const char NAME_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

static _Noreturn void refuse(int status, const char *message) {
    fprintf(stderr, "jroce: %s\n", message);
    exit(status);
}

/* The parent of the JVM. It tells the caller when the network is ready, and cleans up when the JVM has ended. */
static int supervise(char **service_words, int caller) {
    setsid();
    /* A test runner waits until every descriptor that it has handed out is closed. */
    require(dup2(caller, STDERR_FILENO + 1) >= 0, "start the network");
    caller = STDERR_FILENO + 1;
    closefrom(caller + 1);
    fcntl(caller, F_SETFD, FD_CLOEXEC);
    gain_right_to_networks();
    int service_socket, status;
    pid_t service = start_service(service_words, &service_socket);
    char folder[PATH_MAX] = "";
    if (recv(service_socket, folder, sizeof folder - 1, 0) <= 0) { /* The service printed an error, and exited. */
        waitpid(service, &status, 0);
        return end_as(status);
    }
    /* The service has the name now, and speaks again when it is ready. A caller that ends first wants no network. */
    struct pollfd ends[] = {{service_socket, POLLIN, 0}, {caller, POLLIN, 0}};
    poll(ends, 2, -1);
    bool is_ready = !ends[1].revents && recv(service_socket, &(char){0}, 1, 0) == 1;
    struct network network = find_network(folder);
    network.jvm = service;
    int nothing = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        dup2(nothing, fd);
    }
    if (ends[1].revents || (is_ready && send(caller, "", 1, MSG_NOSIGNAL) != 1)) {
        kill(service, SIGKILL);
    }
    waitpid(service, &status, 0);
    take_down(&network);
    return end_as(status);
}

static int up(char **service_words) {
    int ends[2], status;
    signal(SIGCHLD, SIG_DFL);
    require(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0, "make a socket pair");
    pid_t supervisor = fork();
    require(supervisor >= 0, "start the network");
    if (supervisor == 0) {
        return supervise(service_words, ends[1]);
    }
    close(ends[1]);
    if (recv(ends[0], &(char){0}, 1, 0) == 1) {
        return 0;
    }
    waitpid(supervisor, &status, 0);
    return end_as(status);
}

/* Takes any --name from the start of the words, and returns the words that follow. */
static char **take_name(char **words, const char **name) {
    for (; *words && !strncmp(*words, "--name", strlen("--name")); words++) {
        const char *rest = *words + strlen("--name");
        if (*rest != '=' && (*rest || !words[1])) {
            refuse(BAD_USAGE, "--name needs the name of a network");
        }
        *name = *rest ? rest + 1 : *++words;
    }
    return words;
}

static struct network network_named(const char *name) {
    if (!*name || name[strspn(name, NAME_CHARACTERS)]) {
        refuse(BAD_USAGE, "a network's name has letters, digits, '.', '_' and '-'");
    }
    struct network network = find_network(formatted("%s/%s.net", runtime_folder(), name));
    if (network.jvm < 0) {
        refuse(FAILED, formatted("the network '%s' was started in another PID namespace or container", name));
    }
    return network;
}

/* A launcher of MPI may give the host's address. */
static int host_number(const struct network *network, const char *host) {
    for (int number = 0; number < network->host_count; number++) {
        if (!strcmp(host, formatted("h%d", number)) || !strcmp(host, formatted("198.18.0.%d", number + 1))) {
            return number;
        }
    }
    refuse(BAD_USAGE, formatted("there is no host '%s'; the network has h0 to h%d", host, network->host_count - 1));
}

/* Open MPI then reaches the other hosts without being told how. It splits the value at spaces, so the PATH must lead it
 * to a folder that has one. */
static void offer_launch_agent(const struct network *network) {
    const char *agent = formatted("%s/jroce-net", network->folder);
    require(symlink(own_path(), agent) == 0 || errno == EEXIST, "link to jroce-net");
    if (strchr(agent, ' ')) {
        prepend("PATH", network->folder);
        agent = "jroce-net";
    }
    setenv("OMPI_MCA_plm_rsh_agent", formatted("%s exec", agent), false);
    setenv("PRTE_MCA_plm_ssh_agent", formatted("%s exec", agent), false);
}

/* Without "--" the words are one command for a shell, as they are for ssh. Launchers of MPI rely on that. */
static _Noreturn void run_as_ssh_would(char **words) {
    if (!*words) {
        char *shell = getenv("SHELL");
        exec_or_exit((char *[]){shell && *shell ? shell : "/bin/sh", NULL});
    }
    char *command = *words;
    while (*++words) {
        command = formatted("%s %s", command, *words);
    }
    exec_or_exit((char *[]){"/bin/sh", "-c", command, NULL});
}

static _Noreturn void exec_on_host(char **words, const char *name) {
    words = take_name(words, &name);
    if (!*words || **words == '-') {
        refuse(BAD_USAGE, "usage: jroce net exec [--name NAME] HOST -- PROGRAM [ARGUMENT...]");
    }
    const char *host = *words;
    words = take_name(words + 1, &name);
    struct network network = network_named(name);
    if (!network.host_count) {
        refuse(FAILED, formatted("the network '%s' is not up; 'jroce net up' starts it", name));
    }
    char *folder = formatted("%s/h%d", network.folder, host_number(&network, host));
    setenv("JROCE_RUNTIME_DIR", runtime_folder(), true);
    setenv("JROCE_NET", name, true);
    offer_device(folder);
    offer_launch_agent(&network);
    enter_namespaces(formatted("%s/namespaces", folder));
    if (!*words || strcmp(*words, "--")) {
        run_as_ssh_would(words);
    }
    if (!words[1]) {
        refuse(BAD_USAGE, "a program must follow --");
    }
    exec_or_exit(words + 1);
}

/* Succeeds if there is no such network, so that a script can always end with it. */
static int down(char **words, const char *name) {
    if (*take_name(words, &name)) {
        refuse(BAD_USAGE, "usage: jroce net down [--name NAME]");
    }
    struct network network = network_named(name);
    if (network.lock < 0) {
        fprintf(stderr, "jroce: the network '%s' is not up\n", name);
        return 0;
    }
    /* We may be running on a host, whose programs are about to be ended. */
    signal(SIGHUP, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    take_down(&network);
    return 0;
}

int main(int count, char **words) {
    const char *chosen = getenv("JROCE_NET"), *name = chosen && *chosen ? chosen : "default";
    if (count > 2 && !strcmp(words[1], "up")) {
        return up(&words[2]);
    }
    if (count > 1 && !strcmp(words[1], "exec")) {
        exec_on_host(&words[2], name);
    }
    if (count > 1 && !strcmp(words[1], "down")) {
        return down(&words[2], name);
    }
    refuse(BAD_USAGE, "jroce-net is a part of 'jroce net'");
}
