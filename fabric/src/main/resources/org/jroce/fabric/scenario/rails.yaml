title: Rail-optimised wiring against one leaf for each rack, with 128 NICs
# Each of 16 servers has eight NICs. Rail-optimised, NIC n of every server is on leaf n, so the rings of the
# data-parallel all-reduce never leave their leaves. Otherwise a leaf has two whole servers, every other step of a ring
# crosses the spines, and ECMP puts some of those on one link. The experts' all-to-all stays on its rail too.
topology: {kind: rail, servers: 16, nics_per_server: 8, hosts_per_leaf: 16, link: 400GbE, cable: 5m, uplink_cable: 50m}
switch:
  buffer: 64MB
  queues:
    3: {pfc: true, ecn: {kmin: 400KB, kmax: 1600KB, pmax: 20%}}
nic: {mtu: 4096, cc: dcqcn, dcqcn: {preset: connectx}}
traffic:
  - tenant: training
    parallel: {tensor: 8, data: 16, expert: 8}
    steps:
      - {compute: 200us}
      - {collective: allreduce, over: tensor, size: 32MiB}
      - {collective: all-to-all, over: expert, size: 4MiB}
      - {collective: allreduce, over: data, size: 8MiB}
cases:
  rail-optimised: {}
  leaf-per-rack: {topology.rail_optimised: false}
