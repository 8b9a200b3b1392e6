/*
 * jroce-run SERVICE... PROGRAM...
 *
 * The parent of both the service and the program. A JVM cannot be the parent: its children lose open descriptors,
 * inherit blocked signals and get their arguments re-encoded, and it cannot tell a terminal's Ctrl-C from a kill.
 *
 * The service gets all of the arguments, and a socket as its standard input. When the service is ready, it writes two
 * things to the socket: how many of the last arguments belong to the program, and the path of its folder. The service
 * is told if the program fails, and exits when the socket is closed.
 */
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch.h"

enum { STILL_RUNNING = -1 };

/* These signals stop this process together with the program. All other signals are forwarded to the program. */
static const int JOB_CONTROL[] = {SIGTSTP, SIGTTIN, SIGTTOU, 0};

static pid_t start_program(char **words, const sigset_t *mask) {
    pid_t parent = getpid(), pid = fork();
    require(pid >= 0, "start the program");
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* We cannot forward SIGKILL, so the kernel sends it when we die. */
        if (getppid() != parent) {
            _exit(FAILED);
        }
        sigprocmask(SIG_SETMASK, mask, NULL);
        exec_or_exit(words);
    }
    return pid;
}

/* In the foreground we stop too, so that the shell gets its terminal back. In the background we keep running, because
 * whoever stopped the program will send SIGCONT only to the program. */
static void stop_if_in_foreground(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (tcgetpgrp(fd) == getpgrp()) {
            raise(SIGTSTP);
            return;
        }
    }
}

static bool has_ended(pid_t program, int *status) {
    if (waitpid(program, status, WNOHANG | WUNTRACED) != program) {
        return false;
    }
    if (WIFSTOPPED(*status)) {
        stop_if_in_foreground();
    }
    return !WIFSTOPPED(*status);
}

/* Returns how the program ended. */
static int supervise(pid_t program, pid_t service, const sigset_t *awaited, int *service_status) {
    int status;
    while (!has_ended(program, &status)) {
        siginfo_t info;
        int signal = sigwaitinfo(awaited, &info);
        if (signal == SIGCHLD) {
            if (*service_status == STILL_RUNNING && waitpid(service, service_status, WNOHANG) == service) {
                fprintf(stderr, "jroce: the service has ended, and the program has lost its RDMA device\n");
            }
        } else if (signal > 0 && info.si_pid != program && info.si_pid != getpid() &&
                   (info.si_code != SI_KERNEL || signal == SIGHUP)) {
            /* Signals from the terminal's keys (SI_KERNEL) are excluded, because the program got them too. */
            kill(program, signal);
        }
    }
    return status;
}

int main(int count, char **words) {
    if (count < 2) {
        fprintf(stderr, "jroce-run is a part of 'jroce run'\n");
        return BAD_USAGE;
    }
    signal(SIGCHLD, SIG_DFL);
    int service_socket, service_status = STILL_RUNNING;
    pid_t service = start_service(&words[1], &service_socket);
    char ready[PATH_MAX + 16] = "", *folder;
    if (recv(service_socket, ready, sizeof ready - 1, 0) <=
        0) { /* The service printed an error or its help, and exited. */
        waitpid(service, &service_status, 0);
        return end_as(service_status);
    }
    long program_words = strtol(ready, &folder, 10);
    offer_device(++folder);

    sigset_t awaited, inherited;
    sigfillset(&awaited);
    for (const int *signal = JOB_CONTROL; *signal; signal++) {
        sigdelset(&awaited, *signal);
    }
    sigprocmask(SIG_BLOCK, &awaited, &inherited);
    int status =
        supervise(start_program(&words[count - program_words], &inherited), service, &awaited, &service_status);

    if (WIFEXITED(status) && WEXITSTATUS(status) && WEXITSTATUS(status) < CANNOT_EXECUTE) {
        send(service_socket, "failed", sizeof "failed", MSG_NOSIGNAL);
    }
    close(service_socket);
    sigprocmask(SIG_SETMASK, &inherited, NULL);
    /* The capture file is complete only after the service has exited. */
    if (service_status == STILL_RUNNING) {
        waitpid(service, &service_status, 0);
    }
    remove_folder(folder); /* The service does this itself, unless it was killed. */
    return status == 0 && service_status != 0 ? FAILED : end_as(status);
}
