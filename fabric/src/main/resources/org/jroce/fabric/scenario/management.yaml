title: Management traffic caught in the lossless queue
# The switch maps management's DSCP 16 to the lossless queue. Its small messages then wait behind the incast.
# On a lossy queue of its own it passes at once.
topology: {kind: star, hosts: 5, link: 25Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true}
nic: {cc: none, dscp: {}}
traffic:
  - {tenant: storage, from: 0-3, to: 4, size: 1MB, repeat: forever}
  - {tenant: management, pattern: probe, from: 0, to: 4, size: 200B, every: 100us, dscp: 16}
duration: 20ms
warmup: 5ms
cases:
  in-lossless: {switch.dscp: {16: 3}}
  own-queue: {}
