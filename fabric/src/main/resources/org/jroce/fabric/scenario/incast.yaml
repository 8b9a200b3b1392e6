title: Incast, with PFC alone and with DCQCN
# Eight senders meet at one port. PFC alone loses nothing, but keeps the queue at megabytes, and every small
# message waits behind it. DCQCN slows the senders instead.
topology: {kind: star, hosts: 10, link: 40Gbps, delay: 1us}
switch:
  buffer: 12MB
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
nic: {mtu: 1024, cc: dcqcn}
traffic:
  - {tenant: incast, from: 0-7, to: 9, size: 1MB, repeat: forever}
  - {pattern: probe, from: 8, to: 9}
duration: 120ms
warmup: 80ms
cases:
  pfc-alone: {nic.cc: none}
  dcqcn: {}
