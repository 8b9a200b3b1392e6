title: Eight flows over eight spines, balanced in five ways
# ECMP hashes some flows onto one spine, and leaves other spines idle. Spreading packets uses them all, but reorders
# the packets, which only selective repeat can bear. In the last case one link loses everything and routing never
# learns of it, so the NICs must leave the source ports that lead there.
topology: {kind: leaf-spine, leaves: 2, spines: 8, hosts_per_leaf: 8, link: 100Gbps, delay: 1us}
switch:
  queues:
    3: {limit: 400KB, ecn: {kmin: 20KB, kmax: 100KB, pmax: 100%}}
nic: {mtu: 4096, cc: swift, recovery: selective}
traffic:
  - {from: 0, to: 8, size: 1MB, repeat: forever}
  - {from: 1, to: 9, size: 1MB, repeat: forever}
  - {from: 2, to: 10, size: 1MB, repeat: forever}
  - {from: 3, to: 11, size: 1MB, repeat: forever}
  - {from: 4, to: 12, size: 1MB, repeat: forever}
  - {from: 5, to: 13, size: 1MB, repeat: forever}
  - {from: 6, to: 14, size: 1MB, repeat: forever}
  - {from: 7, to: 15, size: 1MB, repeat: forever}
duration: 4ms
warmup: 2ms
cases:
  ecmp: {}
  flowlet: {switch.balancing: flowlet, switch.flowlet_gap: 1us}
  spray: {switch.balancing: spray}
  adaptive: {switch.balancing: adaptive}
  nic-spray: {nic.spray: 128}
  spray-go-back-n: {switch.balancing: spray, nic.recovery: go-back-n}
  nic-spray-dead-link: {nic.spray: 128, faults: [{kind: loss, link: [leaf0, spine0], rate: 100%}]}
