title: An ECN threshold set too low, and too high
# Too low, the senders are cut while the queue is still short, and the link runs dry. Too high, PFC acts first,
# DCQCN hears nothing, and the queue stands.
topology: {kind: star, hosts: 6, link: 40Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, xoff: 300KB}
traffic:
  - {tenant: bulk, from: 0-3, to: 5, size: 1MB, repeat: forever}
  - {pattern: probe, from: 4, to: 5}
duration: 100ms
warmup: 60ms
cases:
  too-low: {switch.queues.3.ecn: 1KB}
  too-high: {switch.queues.3.ecn: 2MB}
  balanced: {switch.queues.3.ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
