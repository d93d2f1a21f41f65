//! What each context's time is spent on. One table of rules says so, and the user's rules come before it.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::language::pattern::Name;
use crate::profile::{NameId, NodeId, Profile, Scope, Scopes, Tree, base_name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Category {
    #[default]
    Compute,
    Mpi,
    OpenMp,
    Gpu,
    Io,
    Memory,
    Idle,
}

impl Category {
    pub const ALL: [Self; 7] =
        [Self::Compute, Self::Mpi, Self::OpenMp, Self::Gpu, Self::Io, Self::Memory, Self::Idle];

    /// As rules, patterns and the JSON spell it.
    pub fn name(self) -> &'static str {
        ["compute", "mpi", "openmp", "gpu", "io", "memory", "idle"][self as usize]
    }

    /// The pattern of its frames.
    pub fn pattern(self) -> String {
        format!("* [category = {}]", self.name())
    }

    pub fn title(self) -> &'static str {
        ["compute", "MPI", "OpenMP waiting", "waiting for GPUs", "I/O", "memory management", "idle"]
            [self as usize]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Function,
    Module,
    File,
    /// A library that also calls the program's own code, so only its own frames count.
    Runtime,
    /// What Score-P states of a region. That counts only for its own cost too.
    Paradigm,
}

/// Blanks separate the globs. A function's name is without its arguments, its module, its version, and
/// the underscores at its ends.
#[rustfmt::skip]
const RULES: [(Category, Subject, &str); 14] = [
    (Category::Compute, Subject::Function, "gomp_barrier_handle_tasks kmp_invoke_task"),
    (Category::Mpi, Subject::Function,
     "MPI_* PMPI_* pmpi_* MPIX_* MPIR_* MPID_* MPIDI_* ompi_* opal_* mpi_*_f08 mpi_*_f08ts mpi_init mpi_init_thread \
      mpi_finalize mpi_wait mpi_waitall mpi_waitany mpi_barrier mpi_send mpi_isend mpi_recv mpi_irecv mpi_sendrecv \
      mpi_bcast mpi_reduce mpi_allreduce mpi_gather mpi_gatherv mpi_allgather mpi_allgatherv mpi_scatter \
      mpi_scatterv mpi_alltoall mpi_alltoallv"),
    (Category::Mpi, Subject::Module,
     "libmpi.* libmpi_* libmpich* libmpifort* libmpicxx* libopen-pal* libopen-rte* libpmix* mca_*.so"),
    (Category::Mpi, Subject::Paradigm, "mpi"),
    (Category::OpenMp, Subject::Function,
     "<omp?idle> <omp?*wait> GOMP_*barrier* gomp_*barrier* GOMP_taskwait* GOMP_critical* gomp_mutex_lock* gomp_sem_wait* \
      kmp_*barrier* kmpc_*barrier* kmp_wait* kmp_suspend* kmpc_omp_taskwait kmpc_critical* !$omp?barrier !$omp?implicit?barrier"),
    (Category::OpenMp, Subject::Runtime, "libgomp* libomp.* libiomp5*"),
    (Category::Gpu, Subject::Function,
     "cu*Synchronize cu*Synchronize_* hip*Synchronize ze*Synchronize cudaMemcpy cudaMemcpy2D cuMemcpy?to? cuMemcpy?to?_v2 \
      hipMemcpy hipMemcpy?to? hipMemcpyWithStream clFinish clWaitForEvents hsa_signal_wait* acc_wait* <gpu?sync>"),
    (Category::Io, Subject::Function,
     "read write pread pread64 pwrite pwrite64 readv writev open open64 openat close fsync fdatasync fopen fopen64 fclose \
      fread fwrite fflush fprintf fprintf_chk printf printf_chk fputs puts fgets fscanf IO_f* IO_new_f* IO_new_do_write IO_puts \
      ksys_read ksys_write gfortran_st_* gfortran_transfer_* for_write_* for_read_* H5D* H5F* nc_put_* nc_get_* ncmpi_*"),
    (Category::Io, Subject::Module, "libhdf5* libnetcdf* libpnetcdf* libadios2*"),
    (Category::Io, Subject::Paradigm, "io"),
    (Category::Memory, Subject::Function,
     "malloc calloc realloc free cfree int_malloc int_free memalign posix_memalign aligned_alloc operator?new operator?new[] \
      operator?delete operator?delete[] brk sbrk mmap mmap64 munmap mremap madvise page_fault do_page_fault asm_exc_page_fault \
      for_alloc_allocatable for_dealloc_allocatable cudaMalloc* cudaFree* cudaHostAlloc hipMalloc* hipFree* \
      runtime.mallocgc runtime.gcBgMarkWorker (garbage?collector)"),
    (Category::Memory, Subject::Module, "libjemalloc* libtcmalloc* libmimalloc*"),
    (Category::Memory, Subject::Paradigm, "memory"),
    (Category::Idle, Subject::Function,
     "<no?activity> (idle) do_idle cpu_idle sleep usleep nanosleep clock_nanosleep pthread_cond_wait pthread_cond_timedwait \
      pthread_join epoll_wait poll"),
];

struct Rule {
    category: Category,
    subject: Subject,
    glob: Name,
    /// The first byte of all names that it matches, which spares most of the matching.
    first: Option<u8>,
}

impl Rule {
    fn new(category: Category, subject: Subject, glob: &str) -> Self {
        let first = glob.bytes().next().filter(|byte| !b"*?\\".contains(byte));
        Self { category, subject, glob: Name::glob(glob), first }
    }

    /// Reads `io=H5*`, `io=module:libhdf5*` or `io=file:output.c`.
    fn parse(text: &str) -> Result<Self> {
        let rule = text.split_once('=').and_then(|(name, glob)| {
            let category = Category::ALL.into_iter().find(|own| own.name() == name.trim())?;
            let (subject, glob) = match glob.trim().split_once(':') {
                Some(("module", glob)) => (Subject::Module, glob),
                Some(("file", glob)) => (Subject::File, glob),
                _ => (Subject::Function, glob.trim()),
            };
            (!glob.is_empty()).then(|| Self::new(category, subject, glob))
        });
        rule.ok_or_else(|| {
            let names = Category::ALL.map(Category::name).join(", ");
            Error::request(format!(
                "The rule {text} must be like io=save_* or io=module:libhdf5*. The categories are {names}."
            ))
        })
    }

    fn matches(&self, name: &str) -> bool {
        self.first.is_none_or(|first| name.as_bytes().first() == Some(&first))
            && self.glob.matches(name)
    }
}

/// A link may be written by anyone, and each rule is held against every name.
const MOST_RULES: usize = 200;

pub fn check_rules(texts: &[String]) -> Result<()> {
    if texts.len() > MOST_RULES {
        return Err(Error::request(format!("There may be {MOST_RULES} rules for categories.")));
    }
    texts.iter().try_for_each(|text| Rule::parse(text).map(drop))
}

/// `__GI___libc_read@GLIBC_2.2.5 [libc.so]` is `read`.
fn bare(name: &str) -> &str {
    let ends = [name.find(" ["), name.find('@'), name.find('(').filter(|&at| at > 0)];
    let name = name[..ends.into_iter().flatten().min().unwrap_or(name.len())].trim_end();
    let name = name.trim_matches('_').trim_start_matches("GI_").trim_start_matches('_');
    name.strip_prefix("libc_").unwrap_or(name)
}

struct Table<'a> {
    scopes: &'a Scopes,
    rules: Vec<Rule>,
    user_count: usize,
    /// For functions, files and modules: each name's first rule, once it has been looked up.
    found: [Vec<Option<Option<u16>>>; 3],
}

impl<'a> Table<'a> {
    fn new(profile: &'a Profile, user_rules: &[String]) -> Self {
        let of_user = user_rules.iter().filter_map(|text| Rule::parse(text).ok());
        let (mut rules, scopes) = (Vec::from_iter(of_user), profile.tree.scopes());
        let (user_count, has_paradigms) = (rules.len(), profile.has_paradigms());
        for (category, subject, globs) in RULES {
            let globs = globs.split_whitespace();
            let globs = globs.filter(|_| has_paradigms || subject != Subject::Paradigm);
            rules.extend(globs.map(|glob| Rule::new(category, subject, glob)));
        }
        Self { scopes, rules, user_count, found: [0; 3].map(|_| vec![None; scopes.names().len()]) }
    }

    fn first_rule(&mut self, place: usize, id: NameId) -> Option<u16> {
        let (whole, rules, user_count) = (self.scopes.name(id), &self.rules, self.user_count);
        *self.found[place][id.index()].get_or_insert_with(|| {
            let short =
                if place == 0 { bare(whole) } else { base_name(whole).trim_matches(['<', '>']) };
            let fits = |(position, rule): (usize, &Rule)| {
                let own = match rule.subject {
                    Subject::Function => 0,
                    Subject::File => 1,
                    _ => 2,
                };
                own == place
                    && (rule.matches(short) || (position < user_count && rule.matches(whole)))
            };
            rules
                .iter()
                .enumerate()
                .position(fits)
                .filter(|_| id != NameId::NONE)
                .map(|own| own as u16)
        })
    }

    fn rule_of(&mut self, scope: Scope) -> Option<u16> {
        let names = [scope.name, scope.file, scope.module].into_iter().enumerate();
        let names = names.filter(|_| !scope.kind.is_lexical());
        names.filter_map(|(place, id)| self.first_rule(place, id)).min()
    }
}

/// The category of each node's own cost.
pub struct Categories {
    by_node: Vec<Category>,
    /// The user's rules that decide about no function.
    pub unused_rules: Vec<String>,
}

impl Categories {
    /// What a call calls has its category, unless that is MPI or a rule says that it is compute. All below
    /// MPI is MPI.
    pub fn new(profile: &Profile, user_rules: &[String]) -> Self {
        let (tree, mut table) = (&*profile.tree, Table::new(profile, user_rules));
        let rules = Vec::from_iter(tree.scopes().iter().map(|scope| table.rule_of(scope)));
        let mut own = vec![Category::Compute; tree.len()];
        let mut passed_on = own.clone();
        for node in tree.descendants() {
            let (index, parent) = (node.index(), tree.parent(node).index());
            let rule = rules[tree.scope_id(node).index()].map(|own| &table.rules[usize::from(own)]);
            let above = passed_on[parent];
            (own[index], passed_on[index]) = match rule.map(|rule| (rule.category, rule.subject)) {
                _ if tree.kind(node).is_lexical() => (own[parent], above),
                Some((category, Subject::Runtime | Subject::Paradigm))
                    if above == Category::Compute =>
                {
                    (category, above)
                }
                Some((category, _)) if above == Category::Compute => (category, category),
                Some((category @ (Category::Mpi | Category::Compute), _))
                    if above != Category::Mpi =>
                {
                    (category, category)
                }
                _ => (above, above),
            };
        }
        let used = FxHashSet::from_iter(rules.into_iter().flatten());
        let unused = user_rules.iter().zip(0..).filter(|own| !used.contains(&own.1));
        Self { by_node: own, unused_rules: unused.map(|own| own.0.clone()).collect() }
    }

    /// All is compute.
    pub fn uniform(tree: &Tree) -> Self {
        Self { by_node: vec![Category::Compute; tree.len()], unused_rules: Vec::new() }
    }

    pub fn of(&self, node: NodeId) -> Category {
        self.by_node[node.index()]
    }

    /// That of a box as wide as the node's inclusive cost. A runtime that calls the program is compute.
    pub fn of_box(&self, tree: &Tree, node: NodeId) -> Category {
        let calls_program = tree.children(node).any(|child| self.of(child) == Category::Compute);
        if calls_program { Category::Compute } else { self.of(node) }
    }

    /// For each node, whether it is a call that isn't compute and has only its own category below it, or
    /// lies in one. The user can change such a call, but not its insides.
    pub fn in_opaque_calls(&self, tree: &Tree) -> Vec<bool> {
        let mut is_opaque =
            Vec::from_iter(self.by_node.iter().map(|&own| own != Category::Compute));
        for node in tree.descendants().rev() {
            let parent = tree.parent(node);
            is_opaque[parent.index()] &=
                is_opaque[node.index()] && self.of(node) == self.of(parent);
        }
        is_opaque
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_loses_what_linkers_and_tools_add() {
        let names =
            ["__GI___libc_read", "mpi_wait_", "free@GLIBC_2.2.5", "__brk [libc.so]", "(idle)"];
        assert_eq!(names.map(super::bare), ["read", "mpi_wait", "free", "brk", "(idle)"]);
    }
}
