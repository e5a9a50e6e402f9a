//! The kinds of waiting, which are Scalasca's.

macro_rules! patterns {
    ($($variant:ident $name:literal $title:literal $family:ident $description:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum Pattern {
            $($variant,)*
        }

        impl Pattern {
            /// Each is followed by its parts.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The name of its metric.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)* }
            }

            pub fn family(self) -> Family {
                match self { $(Self::$variant => Family::$family,)* }
            }

            pub fn description(self) -> &'static str {
                match self { $(Self::$variant => $description,)* }
            }
        }
    };
}

patterns! {
    LateSender "late_sender" "Late sender" Messages "A receive waits for a send that has not started.",
    WrongOrder "late_sender_wrong_order" "Wrong order" Messages
        "A receive waits for one message while an older one is already on its way.",
    DifferentSource "wrong_order_different_source" "Wrong order, different sources" Messages
        "The older message comes from another sender.",
    SameSource "wrong_order_same_source" "Wrong order, same source" Messages
        "The older message comes from the same sender.",
    LateReceiver "late_receiver" "Late receiver" Messages "A send waits for a receive that has not been posted.",
    Barrier "wait_at_barrier" "Wait at barrier" Collectives "Ranks wait in a barrier for the last one to arrive.",
    BarrierCompletion "barrier_completion" "Barrier completion" Collectives
        "Ranks stay in a barrier after the first one has left.",
    AllToAll "wait_at_nxn" "Wait at N×N" Collectives
        "Ranks wait in an all-to-all operation, such as MPI_Allreduce, for the last one to arrive.",
    AllToAllCompletion "nxn_completion" "N×N completion" Collectives
        "Ranks stay in an all-to-all operation after the first one has left.",
    LateBroadcast "late_broadcast" "Late broadcast" Collectives "Ranks wait in a broadcast or scatter for the root.",
    EarlyReduce "early_reduce" "Early reduce" Collectives "The root of a reduction or gather waits for the last sender.",
    EarlyScan "early_scan" "Early scan" Collectives "A rank waits in a scan for the ranks below it.",
    InitCompletion "init_completion" "Init completion" Collectives
        "Ranks stay in MPI_Init after the first one has left.",
    Finalize "wait_at_finalize" "Wait at finalize" Collectives "Ranks wait in MPI_Finalize for the last one to arrive.",
    ExplicitTeamBarrier "omp_explicit_barrier_wait" "Wait at explicit OpenMP barrier" Threads
        "Threads wait at a barrier directive for the last one to arrive.",
    ImplicitTeamBarrier "omp_implicit_barrier_wait" "Wait at implicit OpenMP barrier" Threads
        "Threads wait at the end of a parallel or worksharing construct for the last one to arrive.",
    WindowCreate "wait_at_create" "Wait at window creation" OneSided "Ranks wait for the last one to create a window.",
    WindowFree "wait_at_free" "Wait at window release" OneSided "Ranks wait for the last one to free a window.",
    Fence "wait_at_fence" "Wait at fence" OneSided "Ranks wait in a fence for the last one to arrive.",
    EarlyFence "early_fence" "Early fence" OneSided "A target waits in a fence while it is still being accessed.",
    LatePost "late_post" "Late post" OneSided "An origin waits for its target to expose the window.",
    EarlyWait "early_wait" "Early wait" OneSided "A target waits for its origins to complete their epochs.",
    LateComplete "late_complete" "Late complete" OneSided
        "A target waits for an origin that has made its last access but not completed the epoch.",
    LockContention "lock_contention" "Lock contention" OneSided "An origin waits for a lock that another one holds.",
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Messages,
    Collectives,
    Threads,
    OneSided,
}

impl Family {
    pub fn title(self) -> &'static str {
        match self {
            Self::Messages => "Waiting for messages",
            Self::Collectives => "Waiting in collectives",
            Self::Threads => "Waiting for threads",
            Self::OneSided => "Waiting in one-sided access",
        }
    }
}

impl Pattern {
    /// The pattern whose time includes this one's.
    pub fn parent(self) -> Option<Self> {
        match self {
            Self::WrongOrder => Some(Self::LateSender),
            Self::DifferentSource | Self::SameSource => Some(Self::WrongOrder),
            Self::EarlyFence => Some(Self::Fence),
            Self::LateComplete => Some(Self::EarlyWait),
            _ => None,
        }
    }

    /// How many patterns it is a part of.
    pub fn depth(self) -> usize {
        std::iter::successors(self.parent(), |whole| whole.parent()).count()
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|pattern| pattern.name() == name)
    }
}
