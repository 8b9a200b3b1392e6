title: The contest for the best congestion control
# In each case some hosts write to h16 without end, while small messages from h15 measure the wait in its queue.
topology: {kind: star, hosts: 17, link: 25Gbps, delay: 2us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 20KB, kmax: 200KB, pmax: 20%}}
nic: {mtu: 1024}
duration: 12ms
warmup: 4ms
cases:
  alone:
    traffic:
      - {tenant: bulk, from: 0, to: 16, size: 1MB, repeat: forever}
      - &probe {tenant: probe, pattern: probe, from: 15, to: 16}
  incast:
    traffic:
      - {tenant: bulk, from: 0-14, to: 16, size: 1MB, repeat: forever}
      - *probe
  latecomers:
    traffic:
      - {tenant: bulk, from: 0-1, to: 16, size: 1MB, repeat: forever}
      - {tenant: bulk, from: 2-3, to: 16, size: 1MB, repeat: forever, start: 2ms}
      - *probe
  leavers:
    traffic:
      - {tenant: bulk, from: 0, to: 16, size: 1MB, repeat: forever}
      - {tenant: brief, from: 1-7, to: 16, size: 1MB}
      - *probe
  lossy:
    switch.queues.3: {pfc: false, limit: 100KB, ecn: 30KB}
    traffic:
      - {tenant: bulk, from: 0-7, to: 16, size: 1MB, repeat: forever}
      - *probe
