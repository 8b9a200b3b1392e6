title: A pause storm, with the watchdog and its restoration time
# Host 2 stalls from 5 ms to 25 ms, and its NIC pauses the switch all that time. The pauses spread over the spine,
# and stop the flow to host 3 too. The watchdog drops what is bound for host 2 until its pauses have been gone for
# the restoration time. Real switches take some 200 ms for each; the times here are short, to keep the run short.
topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 2, link: 25Gbps, uplink: 100Gbps}
switch:
  queues:
    3: {pfc: true, xoff: 100KB}
nic: {cc: none, timeout: 8ms}
traffic:
  - {tenant: stalled, from: 0, to: 2, size: 64KB, depth: 64, repeat: forever}
  - {tenant: bystander, from: 1, to: 3, size: 64KB, repeat: forever}
faults:
  - {kind: pause-storm, host: 2, at: 5ms, for: 20ms}
duration: 60ms
cases:
  no-watchdog: {}
  watchdog: {switches.leaf1.ports.h2.watchdog: {detection: 2ms, restoration: 2ms}}
  slow-restoration: {switches.leaf1.ports.h2.watchdog: {detection: 2ms, restoration: 20ms}}
