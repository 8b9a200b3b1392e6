title: The queue with 4 us and 85 us of feedback delay
# A mark crosses three cables on its way to the sender, and the slower data a fourth.
topology: {kind: star, hosts: 11, link: 40Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
traffic:
  - {from: 0-9, to: 10, size: 1MB, depth: 8, repeat: forever}
duration: 300ms
warmup: 150ms
cases:
  2-flows-4us: {traffic.0.from: 0-1}
  2-flows-85us: {traffic.0.from: 0-1, topology.delay: 21.25us}
  10-flows-4us: {}
  10-flows-85us: {topology.delay: 21.25us}
