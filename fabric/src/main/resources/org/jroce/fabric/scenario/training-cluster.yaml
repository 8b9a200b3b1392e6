title: 128 servers with eight 400 Gb/s NICs each, in eight ring all-reduces
# Hosts 8s to 8s+7 are the NICs of server s, so each leaf has eight servers. Each ring joins one NIC of every server,
# and crosses the spines only between leaves. Try --set traffic.0.order=random, with which nearly every step does.
topology: {kind: leaf-spine, leaves: 16, spines: 8, parallel: 8, hosts_per_leaf: 64, link: 400Gbps, delay: 1us}
switch:
  buffer: 64MB
  queues:
    3: {pfc: true, ecn: {kmin: 400KB, kmax: 1600KB, pmax: 20%}}
nic: {mtu: 4096, cc: dcqcn, dcqcn: {preset: connectx}}
traffic:
  - {tenant: training, pattern: ring-allreduce, rings: 8, size: 16MiB}
