title: CNP intervals that are too short and too long
# This sender cuts its rate at every CNP, and raises it every 55 us. With a CNP for each mark it cuts too much,
# and the link runs dry. With one each 2 ms it has won all back before the next, and PFC has to hold it.
topology: {kind: star, hosts: 9, link: 40Gbps, delay: 1us}
switch:
  queues:
    3: {pfc: true, ecn: 100KB}
nic: {dcqcn: {preset: paper}}
traffic:
  - {from: 0-7, to: 8, size: 1MB, repeat: forever}
duration: 60ms
warmup: 20ms
cases:
  too-short: {nic.dcqcn.cnp_interval: 1us}
  too-long: {nic.dcqcn.cnp_interval: 2ms}
  balanced: {nic.dcqcn.cnp_interval: 50us}
