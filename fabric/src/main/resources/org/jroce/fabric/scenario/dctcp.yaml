title: DCTCP holds the queue at its marking threshold K
# The switch marks every packet above K, and each sender cuts its window by the share that was marked. Flows that
# start late still get an equal share.
topology: {kind: star, hosts: 5, link: 100Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: 100KB}
nic: {cc: dctcp}
traffic:
  - {from: 0-1, to: 4, size: 1MB, repeat: forever}
  - {from: 2-3, to: 4, size: 1MB, repeat: forever, start: 1ms}
duration: 20ms
warmup: 8ms
cases:
  k-100KB: {}
  k-300KB: {switch.queues.3.ecn: 300KB}
