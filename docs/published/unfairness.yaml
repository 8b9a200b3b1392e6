title: Four senders to one, of which one shares the receiver's switch
topology: {kind: leaf-spine, leaves: 2, spines: 1, hosts_per_leaf: 3, link: 40Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
traffic:
  - {from: 0-3, to: 5, size: 1MB, repeat: forever}
duration: 200ms
warmup: 100ms
cases:
  pfc-alone: {nic.cc: none}
  dcqcn: {}
