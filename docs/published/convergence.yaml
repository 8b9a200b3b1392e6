title: A second flow joins, with QCN's parameters and with the paper's
topology: {kind: star, hosts: 3, link: 40Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
traffic:
  - {from: 0, to: 2, size: 1MB, repeat: forever}
  - {from: 1, to: 2, size: 1MB, repeat: forever, start: 10ms}
duration: 200ms
warmup: 100ms
cases:
  qcn: {switch.queues.3.ecn: 40KB, nic.dcqcn: {byte_counter: 150KB, rate_timer: 1.5ms, g: 1/16}}
  paper: {}
