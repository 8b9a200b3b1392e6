title: HPCC runs the link at 95% with an empty queue
# Each packet brings back the queue and the load of every switch port, so a sender can compute the window that fits.
topology: {kind: star, hosts: 6, link: 100Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 400KB, kmax: 1600KB, pmax: 20%}}
nic: {cc: hpcc}
traffic:
  - {tenant: bulk, from: 0-1, to: 5, size: 1MB, repeat: forever}
  - {tenant: bulk, from: 2-3, to: 5, size: 1MB, repeat: forever, start: 1ms}
  - {pattern: probe, from: 4, to: 5}
duration: 20ms
warmup: 8ms
cases:
  hpcc: {}
  dcqcn: {nic.cc: dcqcn, nic.dcqcn.preset: connectx}
