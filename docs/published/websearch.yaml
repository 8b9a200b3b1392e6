title: WebSearch flows on the testbed of the HPCC paper
# The testbed's hosts have two links each. The delays give its round trips of 5.4 and 8.5 us.
topology:
  kind: leaf-spine
  leaves: 4
  spines: 1
  hosts_per_leaf: 8
  link: 25Gbps
  uplink: 100Gbps
  delay: 1190ns
  links:
    - {between: [leaf0, spine0], delay: 735ns}
    - {between: [leaf1, spine0], delay: 735ns}
    - {between: [leaf2, spine0], delay: 735ns}
    - {between: [leaf3, spine0], delay: 735ns}
switch:
  buffer: 8MiB
  queues:
    3: {pfc: true, ecn: {kmin: 32us, kmax: 128us, pmax: 20%}}
nic: {dcqcn: {preset: connectx}, hpcc: {w_ai: 80}}
traffic:
  - {pattern: poisson, load: 30%, sizes: websearch, stop: 300ms}
cases:
  dcqcn-30: {}
  hpcc-30: {nic.cc: hpcc}
  dcqcn-50: {traffic.0.load: 50%}
  hpcc-50: {traffic.0.load: 50%, nic.cc: hpcc}
