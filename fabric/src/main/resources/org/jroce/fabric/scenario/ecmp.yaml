title: ECMP collisions from a fixed source port
# Switches choose a path by the five-tuple, and between two hosts only the UDP source port can differ. If it is
# fixed, all sixteen QPs take one of the four uplinks.
topology: {kind: leaf-spine, leaves: 2, spines: 4, hosts_per_leaf: 1, link: 100Gbps, uplink: 25Gbps}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 100KB, kmax: 400KB, pmax: 20%}}
nic: {mtu: 4096}
traffic:
  - {from: 0, to: 1, qps: 16, size: 1MB, repeat: forever}
duration: 60ms
warmup: 30ms
cases:
  fixed-port: {traffic.0.source_port: 49152}
  port-per-qp: {}
