title: A sweep over the ECN curve
# Which thresholds keep the link full with the shortest queue? The probe's latency measures the queue.
topology: {kind: star, hosts: 6, link: 25Gbps, delay: 2us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
traffic:
  - {tenant: bulk, from: 0-3, to: 5, size: 1MB, repeat: forever}
  - {pattern: probe, from: 4, to: 5}
duration: 60ms
warmup: 30ms
sweep:
  switch.queues.3.ecn.kmin: [1KB, 10KB, 40KB]
  switch.queues.3.ecn.kmax: [4KB, 50KB, 400KB]
  switch.queues.3.ecn.pmax: [1%, 20%, 100%]
