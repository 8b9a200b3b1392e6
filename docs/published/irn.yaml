title: Go-Back-N and selective repeat, with and without PFC
topology: {kind: fat-tree, k: 6, link: 40Gbps, delay: 2us}
# The paper's switch has 240 KB at each input. A lossy queue here has that much at each output.
switch:
  queues:
    3: {pfc: true, xoff: 220KB, limit: 240KB, ecn: {kmin: 5KB, kmax: 200KB, pmax: 1%}}
nic: {cc: none, timeout: off, dcqcn: {preset: connectx}}
traffic:
  - {pattern: poisson, load: 70%, sizes: {32B: 0%, 1KB: 50%, 200KB: 85%, 3MB: 100%}, stop: 50ms}
# 262 us is the timeout of RoCE that is nearest to the paper's 320 us. Selective repeat has its own, of about 100 and 330 us.
cases:
  gbn-pfc: {}
  gbn: {switch.queues.3.pfc: false, nic.timeout: 262us}
  selective-pfc: {nic.recovery: selective}
  selective: {nic.recovery: selective, switch.queues.3.pfc: false}
  gbn-pfc-dcqcn: {nic.cc: dcqcn}
  gbn-dcqcn: {nic.cc: dcqcn, switch.queues.3.pfc: false, nic.timeout: 262us}
  selective-pfc-dcqcn: {nic.cc: dcqcn, nic.recovery: selective}
  selective-dcqcn: {nic.cc: dcqcn, nic.recovery: selective, switch.queues.3.pfc: false}
