/* What jroce-run and jroce-net share. A function that cannot do its job says why, and ends the process. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum { FAILED = 1, BAD_USAGE = 2, CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

/* The message is "cannot ACTION", with the text of errno. */
void require(bool holds, const char *action);

/* The text is never freed, because these programs need few. */
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

_Noreturn void exec_or_exit(char **words);

/* Starts the JVM with a socket as its standard input, and gives the other end. The JVM writes to the socket when it is
 * ready, and exits when the socket is closed. */
pid_t start_service(char **words, int *service_socket);

/* Sets the environment, so that the programs that follow find the device of the service in this folder. */
void offer_device(const char *folder);

/* The path of this program. */
char *own_path(void);

/* With all that is in it. */
void remove_folder(const char *folder);

/* Returns the status to exit with, or dies of the same signal. */
int end_as(int wait_status);

/* Makes the entry the first of a list in the environment, such as PATH. */
void prepend(const char *variable, const char *entry);
