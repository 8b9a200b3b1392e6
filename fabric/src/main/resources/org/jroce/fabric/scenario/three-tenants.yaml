title: Bursty training, small urgent requests and steady video
# In one queue, each burst of training delays the requests and the video. The cure gives the requests a strict queue,
# and the video a weighted one.
topology: {kind: star, hosts: 7, link: 25Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 100KB, kmax: 400KB, pmax: 20%}, weight: 60}
    4: {pfc: true, ecn: {kmin: 100KB, kmax: 400KB, pmax: 20%}, weight: 40}
    5: {pfc: true, weight: strict}
traffic:
  - {tenant: training, from: 0-3, to: 6, size: 2MB, every: 10ms}
  - {tenant: requests, from: 4, to: 6, op: send, size: 512B, every: 20us}
  - {tenant: video, from: 5, to: 6, size: 64KB, rate: 5Gbps}
duration: 100ms
cases:
  one-queue: {}
  own-queues: {traffic.1.priority: 5, traffic.2.priority: 4}
