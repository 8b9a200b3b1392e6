title: DCQCN's standing queue, to compare with its fluid model
# The model's fixed points are 20.2, 41.8 and 93.8 KB.
topology: {kind: star, hosts: 5, link: 40Gbps, delay: 1us}
switch:
  buffer: 12MB
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
nic: {mtu: 1024, cc: dcqcn, dcqcn: {preset: paper}}
traffic:
  - {from: 0-3, to: 4, op: write, size: 1MB, repeat: forever}
duration: 300ms
warmup: 150ms
seed: 1
cases:
  2-senders: {topology.hosts: 3, traffic.0.from: 0-1, traffic.0.to: 2}
  4-senders: {}
  8-senders: {topology.hosts: 9, traffic.0.from: 0-7, traffic.0.to: 8}
