title: Selective repeat and Go-Back-N on a link that loses packets
# Go-Back-N resends a round trip of packets for each loss, which is about 200 here. Selective repeat resends one.
topology: {kind: star, hosts: 2, link: 40Gbps, delay: 10us}
nic: {cc: none, timeout: 250us, recovery: selective}
traffic:
  - {from: 0, to: 1, size: 1MB, repeat: forever}
faults:
  - {kind: loss, link: [s0, h1], rate: 1%}
duration: 30ms
cases:
  lossless: {faults.0.rate: 0%, nic.recovery: go-back-n}
  go-back-n: {nic.recovery: go-back-n}
  selective: {}
  selective-5%: {faults.0.rate: 5%}
