title: Four replicas of a model on a rail-optimised pod
include: site.yaml
topology: {kind: rail, servers: 128, nics_per_server: 8, hosts_per_leaf: 32}
nic: {mtu: 4096, dcqcn: {preset: connectx}}
traffic:
  - {collective: allreduce, rings: 256, size: 8MiB}
cases:
  ecmp: {}
  more-qps: {traffic.0.qps: 8}
  spraying: {nic.recovery: selective, nic.spray: on}
