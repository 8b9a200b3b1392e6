title: TIMELY keeps the delay low without any help from the switch
# Each sender follows the gradient of its round-trip time. PFC alone fills the link too, behind a queue of megabytes.
topology: {kind: star, hosts: 6, link: 25Gbps, delay: 2us}
switch:
  queues:
    3: {pfc: true}
nic: {cc: timely}
traffic:
  - {tenant: bulk, from: 0-1, to: 5, size: 1MB, repeat: forever}
  - {tenant: bulk, from: 2-3, to: 5, size: 1MB, repeat: forever, start: 1ms}
  - {pattern: probe, from: 4, to: 5}
duration: 50ms
warmup: 20ms
cases:
  timely: {}
  pfc-alone: {nic.cc: none}
