title: A PFC deadlock
# Four switches form a ring, and static routes send each flow two hops clockwise. Each queue of the ring then waits
# for the next. The watchdog breaks the cycle by dropping frames, but gains nothing: it also drops the packets that
# Go-Back-N is waiting for, and the cycle forms again at once. The cure is routes with no cycle.
topology:
  kind: custom
  hosts: 4
  switches: [a, b, c, d]
  link: 40Gbps
  links: [[0, a], [1, b], [2, c], [3, d], [a, b], [b, c], [c, d], [d, a]]
  routes:
    - {at: a, to: 2, via: b}
    - {at: b, to: 3, via: c}
    - {at: c, to: 0, via: d}
    - {at: d, to: 1, via: a}
switch:
  queues:
    3: {pfc: true, xoff: 40KB}
nic: {cc: none, timeout: 4ms}
traffic:
  - {from: 0-3, to: [2, 3, 0, 1], size: 1MB, repeat: forever}
duration: 20ms
cases:
  cycle: {}
  watchdog: {switch.watchdog: {detection: 2ms, restoration: 100us}}
  no-cycle: {topology.routes.3.via: c}
