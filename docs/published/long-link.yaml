title: Two flows whose round trips are 2 us and 1.77 ms
topology:
  kind: star
  hosts: 3
  link: 40Gbps
  delay: 500ns
  links: {between: [h1, s0], delay: 884us}
switch:
  buffer: 64MB
  queues:
    3: {pfc: true, ecn: {kmin: 1MB, kmax: 2MB, pmax: 5%}}
traffic:
  - {from: 0-1, to: 2, size: 64KiB, depth: 128, repeat: forever}
duration: 600ms
warmup: 300ms
cases:
  paper: {}
  connectx: {nic.dcqcn.preset: connectx}
