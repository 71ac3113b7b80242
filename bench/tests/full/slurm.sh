#!/usr/bin/env bash
# A real one-node Slurm, on loopback in a network namespace of its own. It needs root.
set -euo pipefail
if [ "$(id -u)" != 0 ]; then
    echo "slurm: skipped, as it needs root"
    exit
fi
[ "${1:-}" = inside ] || exec unshare --net "$0" inside
kinds=$PWD/bench/tests/kinds
cd "$SCRATCH"
chmod 755 .

ip link set lo up
ip addr add 127.0.0.2/8 dev lo # Slurm's look-ups want an address other than 127.0.0.1
host=$(hostname -s)
export SLURM_CONF=$SCRATCH/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$SCRATCH/munge.sock
MailProg=/bin/true
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$SCRATCH/state
SlurmdSpoolDir=$SCRATCH/spool
SlurmctldPidFile=$SCRATCH/controller.pid
SlurmdPidFile=$SCRATCH/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=ALL Default=YES
CONF
mkdir state spool
mungekey -c -k munge.key

await() {
    for _ in $(seq 600); do
        if "$@"; then return; fi
        sleep 0.5
    done
    echo "gave up waiting for $*"
    return 1
}
node_is_idle() { [ "$(sinfo -h -o %t 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue -h)" ]; }

daemons=()
trap 'kill "${daemons[@]}"; wait' EXIT
munged -F --key-file="$SCRATCH/munge.key" -S "$SCRATCH/munge.sock" --pid-file="$SCRATCH/munge.pid" \
    --seed-file="$SCRATCH/munge.seed" >daemons.log 2>&1 &
daemons+=($!)
await test -S munge.sock
slurmctld -D >>daemons.log 2>&1 &
daemons+=($!)
slurmd -D >>daemons.log 2>&1 &
daemons+=($!)
await node_is_idle

mkdir "it's \$(a) folder"
cd "it's \$(a) folder"
for config in "$kinds"/*.yaml; do
    weir run "$config" --slurm 3 --no-plots -- --time=5 --comment='of the user' >>log 2>&1
done
scontrol show job >jobs.txt
grep -q 'Comment=of the user' jobs.txt
await queue_is_empty
for config in "$kinds"/*.yaml; do
    weir run "$config" -o local.h5 --no-plots >>log 2>&1
    weir diff local.h5 "results/$(basename "$config" .yaml).h5"
done

# Options that once broke the submission. With --wait the command ends when the merge has.
weir run "$kinds/formula.yaml" --slurm 4 -o waited.h5 --no-plots -- --array=0-3%1 -QW --time 5 >>log 2>&1
weir diff waited.h5 results/formula.h5
weir run "$kinds/formula.yaml" --slurm 4 --throttle 2 -o held.h5 --no-plots -- --hold >held.txt 2>&1
array=$(sed -n 's/^job \([0-9]*\) computes.*/\1/p' held.txt)
scontrol show job "$array" >jobs.txt
grep -q 'ArrayTaskThrottle=2' jobs.txt
scontrol release "$array"
await queue_is_empty
weir diff held.h5 results/formula.h5

# A plug-in reaches the jobs, and a grown sweep's shards take what the whole result holds.
cp "$kinds/../../../configs/plugins/holt_winters.py" .
cat >plugged.yaml <<'YAML'
kind: shedding
plugins: [holt_winters.py]
source: {generate: {tuples: 4000, values: lognormal}}
window: {tuples: 100}
query: sum
methods: [raw, holt_winters_py]
YAML
for trials in 4 6; do
    weir run plugged.yaml trials=$trials --slurm 2 --no-plots -- --wait >>log 2>&1
done
grep -q 'reused .*% of the work' results/plugged.h5.shards/*.out
weir verify results/plugged.h5 --plugin holt_winters.py >>log 2>&1

# Submitting again computes only the shard that is missing, and draws.
mv results/shedding.h5 before.h5
rm results/shedding.h5.shards/1-of-3.h5
# shellcheck disable=SC2016 # it must stay text
weir run "$kinds/shedding.yaml" --slurm 3 'title=$(touch injected)' >again.txt 2>&1
grep -q 'computes 1 of 3 shards' again.txt
await queue_is_empty
weir diff before.h5 results/shedding.h5
[ -n "$(find plots/shedding -name '*.png')" ]
[ ! -e injected ]
