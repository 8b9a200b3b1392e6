title: Seven senders join a long flow
topology: {kind: star, hosts: 9, link: 25Gbps, delay: 1.2us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 100KB, kmax: 400KB, pmax: 20%}}
nic: {dcqcn: {preset: connectx}}
traffic:
  - {tenant: long, from: 0, to: 8, size: 1MB, repeat: forever}
  - {tenant: late, from: 1-7, to: 8, size: 1MB, start: 1ms}
duration: 10ms
cases:
  seven-join: {}
  probes:
    traffic.0.from: 0-1
    traffic.1: {pattern: probe, from: 2, to: 8, size: 1KB}
    duration: 100ms
    warmup: 50ms
