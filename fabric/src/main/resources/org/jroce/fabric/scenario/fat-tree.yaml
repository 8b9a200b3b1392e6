title: A fat-tree of 128 hosts, each writing to the far side
# Every flow crosses the core, and those that ECMP puts on one link finish late. This is also the speed benchmark.
topology: {kind: fat-tree, k: 8, link: 100Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 100KB, kmax: 400KB, pmax: 20%}}
nic: {mtu: 1024, cc: dcqcn}
traffic:
  - {pattern: permutation, shift: 64, size: 5MB}
