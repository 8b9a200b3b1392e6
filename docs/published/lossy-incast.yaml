title: An incast of eight under DCQCN, without PFC
topology: {kind: star, hosts: 9, link: 40Gbps, delay: 1us}
switch:
  queues:
    3: {limit: 300KB, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
traffic:
  - {from: 0-7, to: 8, size: 1MB, repeat: forever}
duration: 200ms
