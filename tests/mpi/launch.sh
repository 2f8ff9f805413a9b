#!/usr/bin/env bash
# launch.sh RANKS COMMAND...: runs the command on that many ranks of this host, whoever the user is
# and however few the cores. MPIEXEC names the launcher. MPICH needs none of Open MPI's settings.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMP_WAIT_POLICY=passive

# MPI leaks, from plug-ins that it has unloaded by the time a suppression could name them.
export ASAN_OPTIONS=detect_leaks=0

exec timeout --kill-after=10 300 "${MPIEXEC:-mpiexec}" -n "$@"
