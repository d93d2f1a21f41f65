//! The calls of MPI and OpenMP that wait for others.

use crate::analysis::Category;

/// The categories whose calls may wait, and what a sentence calls them.
pub const FAMILIES: [(Category, &str); 2] = [(Category::Mpi, "MPI"), (Category::OpenMp, "OpenMP")];

/// MPI's other calls, such as `MPI_Init` and `MPI_Isend`, do work of their own.
pub const WAITS_OF_MPI: &str = r"/^(?i)p?mpi_(wait(all|any|some)?|test(all|any|some)?|barrier|[sr]?send|m?recv|sendrecv(_replace)?|[im]?probe|bcast|(all)?reduce(_scatter(_block)?)?|(ex)?scan|(neighbor_)?(all)?gatherv?|scatterv?|(neighbor_)?alltoall[vw]?|win_(fence|lock|wait|flush)(_all)?|finalize)_*(f08_*)?\b/";
