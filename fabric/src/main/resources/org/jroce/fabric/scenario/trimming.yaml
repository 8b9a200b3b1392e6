title: A burst into a short queue, which drops or trims
# A sender whose last packets are dropped must wait for a timeout. A trimmed packet tells of the loss at once.
topology: {kind: star, hosts: 33, link: 100Gbps, delay: 1us}
switch:
  queues:
    3: {limit: 60KB}
nic: {mtu: 4096, cc: swift, recovery: selective, timeout: 1ms}
traffic:
  - {from: 0-31, to: 32, size: 50KB}
cases:
  go-back-n: {nic.recovery: go-back-n}
  drop: {}
  trim: {switch.queues.3.trim: true}
