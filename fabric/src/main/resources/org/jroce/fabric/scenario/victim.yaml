title: A victim flow behind spreading pauses
# Hosts 0 to 3 overload host 5, and the pauses spread back over the link between the leaves. Host 4 sends to an
# idle host, but shares that link, and is paused with them. DCQCN slows only those that cause the queue.
topology:
  kind: custom
  hosts: 7
  switches: [left, right]
  link: 40Gbps
  links:
    - [0, left]
    - [1, left]
    - [2, left]
    - [3, left]
    - [4, left]
    - {between: [left, right], link: 100Gbps}
    - [right, 5]
    - [right, 6]
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
traffic:
  - {tenant: incast, from: 0-3, to: 5, size: 1MB, repeat: forever}
  - {tenant: victim, from: 4, to: 6, size: 1MB, repeat: forever}
duration: 100ms
warmup: 60ms
cases:
  pfc-alone: {nic.cc: none}
  dcqcn: {}
