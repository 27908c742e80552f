#!/usr/bin/env bash
# Usage, as root under `unshare --net`: slurm.sh DIRECTORY COMMAND...
# Runs the command beside a one-node Slurm with two stand-in GPUs, and lists its jobs in DIRECTORY/jobs.txt.
set -euo pipefail
home=$1
shift
mkdir -p "$home"/{bin,spool,state}
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mknod "$home/gpu0" c 1 3
mknod "$home/gpu1" c 1 5
head -c 128 /dev/urandom > "$home/munge.key"
chmod 600 "$home/munge.key"

node=$(hostname -s)
export SLURM_CONF=$home/slurm.conf
echo "Name=gpu File=$home/gpu[0-1]" > "$home/gres.conf"
cat > "$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName=$node NodeAddr=127.0.0.1 CPUs=3 RealMemory=64000 Gres=gpu:2
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

# Snakemake's job-step plugin strips SLURM_CONF.
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" > "$home/bin/srun"
chmod +x "$home/bin/srun"
export PATH=$home/bin:$PATH:/usr/sbin

daemons=()
trap 'scancel --user root; kill "${daemons[@]}"; wait' EXIT
start() { "$@" > "$home/$1.log" 2>&1 & daemons+=($!); }
start munged --foreground --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
    --pid-file "$home/munged.pid" --seed-file "$home/munge.seed"
timeout 30 sh -c "until [ -S '$home/munge.socket' ]; do sleep 0.1; done"
start slurmctld -D
start slurmd -D
timeout 60 sh -c 'until sinfo --noheader --format=%T 2> /dev/null | grep -qx idle; do sleep 0.2; done'

"$@"
scontrol --oneliner show jobs > "$home/jobs.txt"
