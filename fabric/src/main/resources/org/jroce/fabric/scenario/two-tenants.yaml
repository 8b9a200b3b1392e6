title: Training and storage under one ECN threshold, and on queues of their own
# Training wants a deep queue, and storage a short one. In a shared queue storage waits behind training's data, and is
# cut for its marks. On its own queue it has a share of the link, and a threshold that suits it.
topology: {kind: star, hosts: 7, link: 25Gbps, delay: 2us}
switch:
  queues:
    3: {pfc: true, ecn: 80KB}
    4: {pfc: true, ecn: 60KB}
traffic:
  - {tenant: training, from: 0-3, to: 6, size: 1MB, repeat: forever}
  - {tenant: storage, from: 4-5, to: 6, size: 16KB, every: 50us}
duration: 150ms
warmup: 50ms
cases:
  shared: {}
  own-queues: {switch.queues.3.ecn: 150KB, traffic.1.priority: 4}
