/* The namespaces of a network. An ordinary user gets a user namespace too, and stays the same user in it. */
#pragma once

/* Exits unless this process may make network namespaces, if need be after it has entered a user namespace. */
void gain_right_to_networks(void);

/* Moves this process into the namespaces that the folder lists, as /proc/PID/ns does. */
void enter_namespaces(const char *folder);
