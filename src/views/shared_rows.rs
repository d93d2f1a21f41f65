//! The rows of one view, shared by all who look at it.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::{Rows, Shape};

/// Rows are only ever added, so a row's id means the same to every holder, for as long as one lives.
///
/// Reading takes `&self` and adding rows takes `&mut self`, so the compiler keeps the two apart for
/// one handle. Don't hold what one handle has lent while another adds rows.
#[derive(Clone)]
pub struct SharedRows {
    id: u32,
    shape: Shape,
    rows: Rc<RefCell<Rows>>,
}

impl SharedRows {
    pub fn new(rows: Rows) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self { id, shape: rows.shape(), rows: Rc::new(RefCell::new(rows)) }
    }

    /// The same for all handles to these rows, and for no others.
    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn get(&self) -> Ref<'_, Rows> {
        self.rows.borrow()
    }

    pub fn get_mut(&mut self) -> RefMut<'_, Rows> {
        self.rows.borrow_mut()
    }
}
