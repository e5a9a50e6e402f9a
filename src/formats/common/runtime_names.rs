//! Recognises the calls of MPI and of thread libraries by name, for files that say nothing else about them.

use crate::model::MpiPhase;

/// The standard reserves the prefix `MPI_`. In lower case, as Fortran compilers write it, programs use it too.
pub fn has_mpi_prefix(name: &str) -> bool {
    ["MPI_", "PMPI_", "MPIX_"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || is_mpi_call(name)
}

/// Whether this is one of the standard's calls, in the spelling of any language binding.
pub fn is_mpi_call(name: &str) -> bool {
    /// The first words of the families of calls, such as `MPI_Comm_…`.
    const FAMILIES: &str = "add aint alloc attr buffer cart cartdim comm compare dims dist errhandler error fetch \
        file free get graph graphdims grequest group ineighbor info intercomm is keyval neighbor op query request \
        rget session status t topo type win";
    /// Each stands for its immediate and persistent forms too.
    const CALLS: &str = "abort accumulate address allgather allgatherv allreduce alltoall alltoallv alltoallw \
        barrier bcast bsend cancel exscan finalize finalized gather gatherv get init init_thread initialized mprobe \
        mrecv pack pack_size parrived pcontrol pready precv probe psend put raccumulate recv reduce reduce_local \
        reduce_scatter reduce_scatter_block rget rput rsend scan scatter scatterv send sendrecv sendrecv_replace \
        ssend start startall test test_cancelled testall testany testsome unpack wait waitall waitany waitsome wtick \
        wtime";

    let Some(call) = mpi_call(name) else {
        return false;
    };
    let is_listed = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let blocking = call.strip_suffix("_init").unwrap_or(&call);
    is_listed(CALLS, blocking)
        || blocking
            .strip_prefix('i')
            .is_some_and(|rest| is_listed(CALLS, rest))
        || call
            .split_once('_')
            .is_some_and(|(family, _)| is_listed(FAMILIES, family))
}

/// Whether the MPI call of this name starts or ends MPI.
pub fn mpi_phase(name: &str) -> Option<MpiPhase> {
    match mpi_call(name)?.as_str() {
        "init" | "init_thread" | "session_init" => Some(MpiPhase::Init),
        "finalize" | "session_finalize" => Some(MpiPhase::Finalize),
        _ => None,
    }
}

/// The call in lower case, without what bindings add: `send` for `PMPI_Send`, `MPI_SEND()` and `mpi_send_f08_`.
pub fn mpi_call(name: &str) -> Option<String> {
    let unprofiled = name.strip_prefix(['P', 'p']).unwrap_or(name);
    if !unprofiled.get(..4)?.eq_ignore_ascii_case("mpi_") {
        return None;
    }
    let call = symbol(&unprofiled[4..])
        .trim_end_matches('_')
        .to_ascii_lowercase();
    let bare = ["_f08ts", "_f08", "_f", "_c"]
        .iter()
        .find_map(|suffix| call.strip_suffix(suffix));
    Some(bare.unwrap_or(&call).to_owned())
}

/// Whether this call starts a POSIX thread or waits for one.
pub fn is_thread_call(name: &str) -> bool {
    const CALLS: [&str; 10] = [
        "pthread_barrier_",
        "pthread_clockjoin",
        "pthread_cond_",
        "pthread_create",
        "pthread_join",
        "pthread_mutex_",
        "pthread_rwlock_",
        "pthread_spin_",
        "sem_timedwait",
        "sem_wait",
    ];
    let name = without_libc_prefix(name);
    CALLS.iter().any(|call| name.starts_with(call))
}

/// The name without parameters, symbol version or load module.
pub fn symbol(name: &str) -> &str {
    name.split([' ', '(', '@']).next().unwrap_or(name)
}

/// The C library's internal names are the public ones with a prefix: `__GI___libc_write` is `write`.
pub fn without_libc_prefix(name: &str) -> &str {
    let mut name = name.trim_start_matches('_');
    for prefix in ["GI_", "libc_", "IO_", "new_"] {
        name = name
            .strip_prefix(prefix)
            .unwrap_or(name)
            .trim_start_matches('_');
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mpi_calls_are_known_in_every_binding() {
        for name in [
            "MPI_Send",
            "MPI_ISEND",
            "mpi_waitall_ [app]",
            "pmpi_bcast_init_f08_",
            "mpi_comm_rank",
            "MPI_Recv()",
        ] {
            assert!(is_mpi_call(name), "{name}");
        }
        for name in [
            "mpi_setup_",
            "mpi_init_halo_",
            "MPI_Exchange",
            "mpi",
            "mpé_send",
            "send",
        ] {
            assert!(!is_mpi_call(name), "{name}");
        }
        assert_eq!(mpi_phase("mpi_init_thread_"), Some(MpiPhase::Init));
        assert_eq!(
            mpi_phase("PMPI_Finalize [libmpi.so.12]"),
            Some(MpiPhase::Finalize)
        );
        assert_eq!(mpi_phase("MPI_Initialized"), None);
    }
}
