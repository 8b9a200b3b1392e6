/* The namespaces of a network. An ordinary user gets a user namespace too, and stays the same user in it. */
#pragma once

/* Moves this process to a network namespace that has no interface, where it may make more namespaces. */
void leave_own_network(void);

/* Moves this process into the namespaces that the folder lists, as /proc/PID/ns does. */
void enter_namespaces(const char *folder);
